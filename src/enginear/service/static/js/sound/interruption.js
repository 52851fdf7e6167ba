// A call, an alarm or a locked screen takes the microphone away, and each browser shows it in its own way.
import { t } from "../language.js";
import { Problem } from "../problem.js";

const MOST_SILENT_S = 0.5;
const MOST_STALLED_S = 8;

/**
 * Gives a function to pass each block to.
 * @param {MediaStreamTrack} track
 * @param {AudioContext} context
 * @param {(problem: Problem) => void} onLost
 * @param {AbortSignal} signal
 */
export function interruptionCheck(track, context, onLost, signal) {
  const lose = () =>
    onLost(new Problem(t("The microphone was interrupted, perhaps by a call. Start again.")));
  let hasHeard = false;
  let nSilent = 0;
  let stalledS = 0;
  for (const event of ["ended", "mute"]) track.addEventListener(event, lose, { signal });
  context.addEventListener("statechange", () => hasHeard && context.state !== "running" && lose(), {
    signal,
  });
  const watch = setInterval(() => ++stalledS > MOST_STALLED_S && lose(), 1000);
  signal.addEventListener("abort", () => clearInterval(watch));

  return (/** @type {Samples} */ samples) => {
    const isSilent = samples.every((sample) => sample === 0); // no working microphone gives only zeros
    stalledS = 0;
    nSilent = isSilent ? nSilent + samples.length : 0;
    hasHeard ||= !isSilent;
    if (hasHeard && nSilent > MOST_SILENT_S * context.sampleRate) lose();
  };
}
