// The level meter and the live spectrogram. They are only displayed, and no verdict depends on them.

import { h } from "../dom.js";
import { t } from "../language.js";

const COLUMNS = 120;
const ROWS = 128;
const LOW_HZ = 50;
const HIGH_HZ = 8000;
const AXIS_LABELS = ["8 kHz", "630 Hz", "50 Hz"];
const FLOOR_DB = -80;
const RANGE_DB = 55;
const CLIPPED_PEAK = 0.99;
const METER = { min: FLOOR_DB, max: 0, low: -70, high: -8, optimum: -30, value: FLOOR_DB };
const OFF = t("The microphone is off");

/** @returns {Scope} */
export function createScope() {
  const canvas = h("canvas", { width: COLUMNS, height: ROWS, role: "img", "aria-label": t("Spectrogram") });
  const meter = h("meter", { ...METER, "aria-label": t("Level") });
  const words = h("span", OFF);
  const name = h("span.microphone");
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  let topDb = -70;

  /** @param {Samples} samples */
  function showLevel(samples) {
    const levelDb = 10 * Math.log10(samples.reduce((sum, x) => sum + x * x, 1e-12) / samples.length);
    meter.value = levelDb;
    words.textContent = levelWords(samples, levelDb);
  }

  /** @param {AnalyserNode} analyser */
  function showSpectrum(analyser) {
    const column = rowLevelsDb(analyser);
    topDb = Math.max(topDb - 0.1, ...column);
    pen.drawImage(canvas, -1, 0);
    for (const [row, levelDb] of column.entries()) {
      const heat = Math.max(0, 1 + (levelDb - topDb) / RANGE_DB) ** 2;
      pen.fillStyle = `hsl(${225 - 175 * heat} 75% ${13 + 55 * heat}%)`;
      pen.fillRect(COLUMNS - 1, ROWS - 1 - row, 1, 1);
    }
  }

  const labels = AXIS_LABELS.map((text) => h("span", text));
  const axis = h("div.axis", { "aria-hidden": "true" }, labels);
  return {
    element: h("div.scope", h("div.plot", canvas, axis), meter, words, name),
    show(samples, { analyser, capture }) {
      const named = capture.microphone || t("no name");
      name.textContent = t("Microphone: {name}", { name: named });
      showLevel(samples);
      showSpectrum(analyser);
    },
    rest() {
      meter.value = FLOOR_DB;
      words.textContent = OFF;
    },
  };
}

/**
 * @param {Samples} samples
 * @param {number} levelDb
 */
function levelWords(samples, levelDb) {
  if (samples.some((x) => Math.abs(x) >= CLIPPED_PEAK)) return t("Too loud: move further away");
  if (levelDb < FLOOR_DB) return t("Nothing is heard: uncover the microphone, or go closer");
  return t("Level {value} dB", { value: Math.round(levelDb) });
}

/**
 * Returns the level of the loudest bin in each row of a logarithmic frequency axis, lowest row first.
 * @param {AnalyserNode} analyser
 */
function rowLevelsDb(analyser) {
  const levelsDb = new Float32Array(analyser.frequencyBinCount);
  analyser.getFloatFrequencyData(levelsDb);
  const binHz = analyser.context.sampleRate / analyser.fftSize;
  /** @param {number} row */
  const binOf = (row) => Math.round((LOW_HZ * (HIGH_HZ / LOW_HZ) ** (row / ROWS)) / binHz);
  return Array.from({ length: ROWS }, (_, row) =>
    Math.max(...levelsDb.subarray(binOf(row), binOf(row + 1) + 1)),
  );
}
