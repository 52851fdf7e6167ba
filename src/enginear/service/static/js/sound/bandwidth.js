// Detects a Bluetooth headset, which passes nothing above 4 or 8 kHz. The browser may report a higher sample
// rate, so the sound itself is measured.

import { t } from "../language.js";
import { recall, remember } from "../memory.js";
import { ask } from "../parts/dialog.js";
import { messageOf, Problem } from "../problem.js";

const N_SPECTRA = 12;
// This test runs before the upload, so it also protects a machine's first healthy recordings. It compares two
// bands on either side of the edge, and the limit must allow for the slope of the machine's own spectrum. The
// server's test in diagnosis/bandwidth.py measures something else: a sharp step that the baseline does not
// have.
const CLIFF_DB = 30;
const EDGES_HZ = [4000, 8000];
const ACCEPTED_KEY = "accepted microphone";

class NarrowSound extends Problem {
  /**
   * @param {string} name The microphone's name.
   * @param {number} topHz
   */
  constructor(name, topHz) {
    super(
      t(
        "“{name}” hears only up to {khz} kHz, as a headset does. That can hide a fault. " +
          "Disconnect the headset, and start again.",
        { name, khz: topHz / 1000 },
      ),
    );
    /**
     * Some built-in microphones stop at 8 kHz. The server can judge that sound, so the person may allow it.
     */
    this.accept = topHz >= 8000 ? () => remember(ACCEPTED_KEY, name) : undefined;
  }
}

/**
 * Returns a function to call after each block of samples.
 * @param {Microphone} microphone
 * @param {(problem: Problem) => void} onLost
 */
export function bandwidthCheck({ analyser, rateHz, capture }, onLost) {
  const name = capture.microphone || t("This microphone");
  const power = new Float64Array(analyser.frequencyBinCount);
  const levelsDb = new Float32Array(analyser.frequencyBinCount);
  let nSpectra = 0;
  return () => {
    if (nSpectra === N_SPECTRA) return;
    analyser.getFloatFrequencyData(levelsDb);
    for (const [bin, levelDb] of levelsDb.entries()) power[bin] += 10 ** (levelDb / 10);
    if (++nSpectra < N_SPECTRA) return;
    const statedHz = Math.min(rateHz, capture.sampleRate || rateHz) / 2;
    const topHz = EDGES_HZ.find((hz) => statedHz <= hz || hasCliff(power, rateHz, hz));
    const narrow = topHz && new NarrowSound(name, topHz);
    if (narrow && !(narrow.accept && recall(ACCEPTED_KEY) === name)) onLost(narrow);
  };
}

/**
 * @param {Float64Array} power The spectrum, from 0 Hz to half the sample rate.
 * @param {number} rateHz
 * @param {number} edgeHz
 */
function hasCliff(power, rateHz, edgeHz) {
  const edgeBin = (2 * edgeHz * power.length) / rateHz;
  /** @type {(from: number, to: number) => number} */
  const median = (from, to) => {
    const band = power.slice(from * edgeBin, to * edgeBin).sort();
    return band[band.length >> 1];
  };
  return median(0.7, 0.85) > median(1.15, 1.4) * 10 ** (CLIFF_DB / 10);
}

/**
 * Lets the person allow a narrow microphone that is not a headset. Any other error is thrown again.
 * @param {unknown} error
 */
export async function askAboutHeadset(error) {
  if (!(error instanceof NarrowSound && error.accept)) throw error;
  if (await ask(messageOf(error), { accept: t("There is no headset: allow it") }, t("Close"))) error.accept();
}
