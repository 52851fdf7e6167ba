// Gives the microphone's raw samples. Speech processing would remove the tones that reveal a fault.

import { t } from "../language.js";
import { Problem } from "../problem.js";
import { bandwidthCheck } from "./bandwidth.js";

const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 1 };
const SETTLING_S = 0.4; // skips the sound of the tap on the screen, and the microphone's start
/** @type {Partial<Record<string, string>>} */
const REFUSALS = {
  NotAllowedError: t("The microphone is blocked. Allow it for this page in the browser's settings."),
  NotFoundError: t("This device has no microphone. Upload a recording instead."),
  NotReadableError: t("Another app is using the microphone. Close it and try again."),
};
const MOST_SILENT_S = 0.5;
const MOST_STALLED_S = 8;

// The worklet is fetched now, since the network may be gone when it is needed.
const fetchTap = async () => URL.createObjectURL(await (await fetch("/js/sound/tap.js")).blob());
const tapAddress = fetchTap().catch(() => null);

/**
 * Calls `onSamples` with each block until `signal` aborts, and `onLost` if the sound is interrupted
 * or too narrow. Browsers allow this only directly after a tap.
 * @param {object} listener
 * @param {(samples: Samples, microphone: Microphone) => void} listener.onSamples
 * @param {(problem: Problem) => void} listener.onLost
 * @param {AbortSignal} listener.signal
 */
export async function openMicrophone({ onSamples, onLost, signal }) {
  stayAwake(signal); // Safari allows this only just after the tap, so it comes before the permission prompt
  const stream = await askForStream();
  const [track] = stream.getAudioTracks();
  const context = new AudioContext({ latencyHint: "playback" }); // a longer buffer has fewer dropouts
  function close() {
    track.stop();
    if (context.state !== "closed") context.close().catch(() => {});
  }
  signal.addEventListener("abort", close);
  try {
    await context.audioWorklet.addModule((await tapAddress) ?? (await fetchTap()));
    signal.throwIfAborted();
  } catch (error) {
    close();
    throw error;
  }

  const source = context.createMediaStreamSource(stream);
  const tap = new AudioWorkletNode(context, "tap");
  const analyser = new AnalyserNode(context, { fftSize: 4096, smoothingTimeConstant: 0 });
  source.connect(analyser);
  // It outputs silence, but some browsers run only connected nodes.
  source.connect(tap).connect(context.destination);
  /** @type {Microphone} */
  const microphone = { rateHz: context.sampleRate, analyser, capture: captureOf(track) };
  const checks = [interruptionCheck(track, context, onLost, signal), bandwidthCheck(microphone, onLost)];
  let nUnsettled = SETTLING_S * context.sampleRate;
  tap.port.onmessage = (/** @type {MessageEvent<Samples>} */ { data: samples }) => {
    nUnsettled -= samples.length;
    if (signal.aborted || nUnsettled > 0) return;
    for (const check of checks) check(samples);
    onSamples(samples, microphone);
  };
  context.resume();
  return microphone;
}

/** @param {AbortSignal} signal */
function stayAwake(signal) {
  const awake = navigator.wakeLock?.request("screen").catch(() => null);
  signal.addEventListener("abort", () => awake?.then((lock) => lock?.release()));
}

async function askForStream() {
  if (!navigator.mediaDevices) {
    throw new Problem(t("Browsers open the microphone only over HTTPS. Upload a recording instead."));
  }
  return navigator.mediaDevices.getUserMedia({ audio: RAW }).catch((/** @type {Error} */ error) => {
    throw new Problem(
      REFUSALS[error.name] ?? t("The microphone did not open. Try again, or upload a recording."),
    );
  });
}

/** @param {MediaStreamTrack} track */
function captureOf(track) {
  const { deviceId, groupId, ...settings } = track.getSettings();
  return { ...settings, microphone: track.label, browser: navigator.userAgent };
}

/**
 * Detects that a call or a locked screen took the microphone away, which each browser signals differently.
 * Returns a function to call with each block of samples.
 * @param {MediaStreamTrack} track
 * @param {AudioContext} context
 * @param {(problem: Problem) => void} onLost
 * @param {AbortSignal} signal
 */
function interruptionCheck(track, context, onLost, signal) {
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
