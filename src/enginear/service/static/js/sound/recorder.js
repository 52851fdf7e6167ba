// Records ten seconds from the microphone as a WAV file.

import { h } from "../dom.js";
import { plural, t } from "../language.js";
import { action } from "../parts/controls.js";
import { icon } from "../parts/layout.js";
import { askAboutHeadset } from "./bandwidth.js";
import { openMicrophone } from "./microphone.js";
import { createScope } from "./scope.js";

const RECORDING_S = 10;
const HEADER_BYTES = 44;
const IEEE_FLOAT = 3;

/**
 * The scope, the progress bar and the button that starts a recording.
 * @param {AbortSignal} signal
 * @param {(isOn: boolean) => void} onBusy It is called at the start, and again when `onSound` has finished.
 * @param {(file: File, capture: Capture) => Promise<void>} onSound
 */
export function createRecorder(signal, onBusy, onSound) {
  const scope = createScope();
  const progress = h("progress", {
    max: RECORDING_S,
    value: 0,
    hidden: true,
    "aria-label": t("Seconds recorded"),
  });
  async function record() {
    const done = new AbortController();
    const stop = () => done.abort();
    signal.addEventListener("abort", stop, { signal: done.signal });
    progress.hidden = false;
    onBusy(true);
    try {
      const { file, capture } = await recordSound(scope, progress, done.signal).finally(stop);
      await onSound(file, capture);
    } catch (error) {
      if (!signal.aborted) await askAboutHeadset(error);
    } finally {
      scope.rest();
      progress.hidden = true;
      onBusy(false);
    }
  }
  const words = plural("Record {n} second", "Record {n} seconds", RECORDING_S);
  return {
    display: [scope.element, progress],
    button: action("button.primary", [icon("microphone"), words], record),
  };
}

/**
 * The microphone stays open until `signal` aborts.
 * @param {Scope} scope
 * @param {HTMLProgressElement} progress
 * @param {AbortSignal} signal
 * @returns {Promise<{ file: File, capture: Capture }>}
 */
function recordSound(scope, progress, signal) {
  return new Promise((resolve, reject) => {
    /** @type {Samples[]} */
    const blocks = [];
    let nSamples = 0;
    /**
     * @param {Samples} samples
     * @param {Microphone} microphone
     */
    function onSamples(samples, microphone) {
      const { rateHz, capture } = microphone;
      const nWanted = RECORDING_S * rateHz;
      const block = samples.subarray(0, nWanted - nSamples);
      blocks.push(block);
      nSamples += block.length;
      progress.value = nSamples / rateHz;
      scope.show(samples, microphone);
      if (nSamples === nWanted) resolve({ file: wavFile(blocks, rateHz), capture });
    }
    signal.addEventListener("abort", () => reject(signal.reason));
    openMicrophone({ onSamples, onLost: reject, signal }).catch(reject);
  });
}

/**
 * Writes mono 32-bit floats, which are exactly the samples that the browser delivered.
 * @param {Samples[]} blocks
 * @param {number} rateHz
 */
function wavFile(blocks, rateHz) {
  const nBytes = blocks.reduce((sum, block) => sum + block.byteLength, 0);
  const riff = ["RIFF", Uint32Array.of(HEADER_BYTES - 8 + nBytes), "WAVE"];
  const format = [
    "fmt ",
    Uint32Array.of(16), // bytes that follow
    Uint16Array.of(IEEE_FLOAT, 1), // encoding, channels
    Uint32Array.of(rateHz, 4 * rateHz), // samples and bytes a second
    Uint16Array.of(4, 32), // bytes and bits a sample
  ];
  const data = ["data", Uint32Array.of(nBytes), ...blocks];
  return new File([...riff, ...format, ...data], "recording.wav", { type: "audio/wav" });
}
