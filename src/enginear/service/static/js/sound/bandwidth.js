// A Bluetooth headset hears up to 4 or 8 kHz, whatever rate the browser states. So the sound itself is measured.
import { t } from "../language.js";
import { recall, remember } from "../memory.js";
import { Problem } from "../problem.js";

const N_SPECTRA = 12;
// Higher than the 20 dB of diagnosis/bandwidth.py, which is another test. That one measures a narrow step and
// subtracts the step in the machine's healthy recordings. This one has no such recordings, and compares bands
// that are two thirds of an octave apart, so it must also allow for the slope of the machine's own sound.
const CLIFF_DB = 30;
const EDGES_HZ = [4000, 8000];
const ACCEPTED_KEY = "accepted microphone";

export class NarrowSound extends Problem {
  /**
   * @param {string} name The microphone's.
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
    /** Some devices' own microphones stop at 8 kHz, which the server can still judge. */
    this.accept = topHz >= 8000 ? () => remember(ACCEPTED_KEY, name) : undefined;
  }
}

/**
 * Gives a function to call at each block.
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
 * @param {Float64Array} power From 0 Hz to half the rate.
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
