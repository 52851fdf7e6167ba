// Streams the microphone's sound to the server for live verdicts. It resumes after a cut in the network.

import { endLive, sendLiveSound, startLive } from "../api.js";
import { newId } from "../http.js";
import { pause } from "../pause.js";
import { codeOf, isOutOfReach } from "../problem.js";
import { openMicrophone } from "./microphone.js";

const SEND_EVERY_MS = 400;
const MOST_BEHIND_MS = 4000; // a verdict that is any later must not be shown as current
const MOST_BLOCKS = 50; // about 4 s of sound, which is within the server's limit on a request

// The app reuses one session, so that this phone never takes more than one of the server's live sessions.
const session = { id: newId(), offset: 0 };

/**
 * Runs until `signal` aborts.
 * @param {string} machineId
 * @param {object} listener
 * @param {Scope} listener.scope
 * @param {(verdict: LiveVerdict) => void} listener.onVerdict
 * @param {() => void} listener.onCut
 * @param {AbortSignal} listener.signal
 */
export async function streamSound(machineId, { scope, onVerdict, onCut, signal }) {
  /** @type {Samples[]} */
  const blocks = [];
  /** @type {Error | undefined} */
  let lost;
  const { rateHz } = await openMicrophone({
    onSamples(samples, microphone) {
      blocks.push(samples);
      scope.show(samples, microphone);
    },
    onLost(problem) {
      lost = problem;
    },
    signal,
  });

  /** @param {number} nBlocks */
  function pass(nBlocks) {
    for (const block of blocks.splice(0, nBlocks)) session.offset += block.length;
  }

  async function sendWaiting() {
    pass(blocks.length - MOST_BLOCKS);
    const nBlocks = blocks.length;
    if (!nBlocks) return;
    const verdicts = await sendLiveSound(session.id, session.offset, blocks, MOST_BEHIND_MS);
    pass(nBlocks);
    if (!signal.aborted) verdicts.forEach(onVerdict);
  }

  await startLive(machineId, session.id, rateHz);
  try {
    for (let isStarted = true; !signal.aborted; await pause(SEND_EVERY_MS, signal)) {
      if (lost) throw lost;
      try {
        if (!isStarted) await startLive(machineId, session.id, rateHz);
        isStarted = true;
        await sendWaiting();
      } catch (error) {
        if (codeOf(error) === "live-ended") isStarted = false;
        else if (!isOutOfReach(error)) throw error;
        pass(blocks.length - MOST_BLOCKS);
        onCut();
      }
    }
  } finally {
    pass(blocks.length);
    endLive(session.id).catch(() => {});
  }
}
