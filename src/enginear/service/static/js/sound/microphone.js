// The microphone's raw samples. Speech processing would remove the very tones that tell of a fault.
import { t } from "../language.js";
import { Problem } from "../problem.js";
import { bandwidthCheck } from "./bandwidth.js";
import { interruptionCheck } from "./interruption.js";

const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 1 };
const SETTLING_S = 0.4; // the tap on the screen, and the microphone's start
/** @type {Partial<Record<string, string>>} */
const REFUSALS = {
  NotAllowedError: t("The microphone is blocked. Allow it for this page in the browser's settings."),
  NotFoundError: t("This device has no microphone. Upload a recording instead."),
  NotReadableError: t("Another app is using the microphone. Close it and try again."),
};

// Fetched now, as the network may be gone when it is needed.
const fetchTap = async () => URL.createObjectURL(await (await fetch("/js/sound/tap.js")).blob());
const tapAddress = fetchTap().catch(() => null);

/**
 * Calls `onSamples` with each block until `signal` aborts, and `onLost` if the sound is interrupted
 * or too narrow. Call it straight from a tap.
 * @param {object} listener
 * @param {(samples: Samples, microphone: Microphone) => void} listener.onSamples
 * @param {(problem: Problem) => void} listener.onLost
 * @param {AbortSignal} listener.signal
 */
export async function openMicrophone({ onSamples, onLost, signal }) {
  stayAwake(signal); // first, as Safari allows it only just after the tap, and a permission may take longer
  const stream = await askForStream();
  const [track] = stream.getAudioTracks();
  const context = new AudioContext({ latencyHint: "playback" }); // a longer buffer drops out less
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
  source.connect(tap).connect(context.destination); // silent, but some browsers run only what is connected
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
