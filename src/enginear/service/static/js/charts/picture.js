// A recording's spectrum, beats, level or engine cycle, over those of its healthy baseline.
/** @import uPlot from "uplot" */

import { h } from "../dom.js";
import { number, t } from "../language.js";
import { axis, chart, colour, drawMarks, key, overlay } from "./chart.js";

const LOGARITHMIC = 3;
const ROUND_HZ = [20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000];
const MOST_TICKS = 6;
const LEAST_BAND_PX = 10;
const LEAST_CYCLE_DB = 8; // a minimum range, so that noise does not look like knocks
const WORDS = {
  spectrum: { title: t("Loudness at each pitch"), unit: " dB" },
  envelope: { title: t("Knocks per second, and how strong"), unit: "%" },
  level: { title: t("Loudness over time (1× is usual)"), unit: "×" },
  cycle: { title: t("One cycle of the engine: healthy firings are all about equally high"), unit: " dB" },
};

/** @param {number} hz */
const hertz = (hz) => (hz < 1000 ? `${number(hz)} Hz` : `${number(hz / 1000)} kHz`);

/**
 * @param {Picture} picture
 * @param {AbortSignal} signal
 */
export function pictureChart(picture, signal) {
  const { kind, band_hz, recording, baseline, markers, caption } = picture;
  const { title, unit } = WORDS[kind];
  const xs = picture.hz ?? picture.seconds ?? picture.firings ?? [];
  const isSpectrum = kind === "spectrum";
  const band = isSpectrum && band_hz;
  const marks = markers.map(({ name, hz }) => ({ x: hz, name, tone: "ink" }));
  const curves = [
    { tone: "healthy-sound", values: baseline ?? xs.map(() => null) },
    { tone: "this-sound", values: recording },
  ];
  // The curve with the higher peaks is drawn first, so that it cannot hide the other one.
  const rises = baseline?.map((before, index) => recording[index] - before) ?? [];
  if (caption && Math.max(...rises) > -Math.min(...rises)) curves.reverse();
  /** @type {Omit<uPlot.Options, "width">} */
  const options = {
    height: 210,
    padding: [20, 24, 0, 0],
    cursor: { show: false },
    scales: {
      x: { time: false, range: [xs[0], xs[xs.length - 1]], ...(isSpectrum && { distr: LOGARITHMIC }) },
      ...(kind === "level" && { y: { range: (_, _least, most) => [0, 1.05 * most] } }),
      ...(kind === "cycle" && {
        y: { range: (_, least, most) => [least - 1, Math.max(LEAST_CYCLE_DB, most + 1)] },
      }),
    },
    axes: [
      bottomAxis(kind, xs),
      axis({
        size: isSpectrum ? 62 : 48,
        values: (_, splits) => splits.map((value) => number(value) + unit),
      }),
    ],
    series: [
      {},
      ...curves.map(({ tone }) => ({
        stroke: () => colour(tone),
        width: kind === "level" ? 1 : 1.5,
        points: { show: false },
      })),
    ],
    hooks: { drawAxes: [(plot) => band && drawBand(plot, band), (plot) => drawMarks(plot, marks)] },
  };
  const marked = markers.map(({ name, hz }) => t("{name} at {hz} Hz", { name, hz: Math.round(hz) }));
  const summary = [caption, title, ...marked].filter(Boolean).join(". ");
  return h(
    "figure.picture",
    h("figcaption", caption && h("strong", caption), title),
    chart(summary, options, [xs, ...curves.map(({ values }) => values)], signal),
    h(
      "p.legend",
      key("this-sound", t("This recording")),
      baseline && key("healthy-sound", t("Healthy baseline")),
      band && key("changed-band", t("The change")),
    ),
  );
}

/**
 * @param {Picture["kind"]} kind
 * @param {number[]} xs
 */
function bottomAxis(kind, xs) {
  if (kind === "cycle") return axis({ size: 28, space: 20, incrs: [1] });
  const within = ROUND_HZ.filter((hz) => hz >= xs[0] && hz <= xs[xs.length - 1]);
  const ticks = within.filter((_, index) => within.length <= MOST_TICKS || index % 2 === 0);
  return axis({
    ...(kind === "spectrum" && { splits: () => ticks, filter: (_, splits) => splits }),
    size: 28,
    space: 60,
    values: (_, splits) => splits.map((x) => (kind === "level" ? `${number(x)} s` : hertz(x))),
  });
}

/**
 * Shades the band that changed. A single tone's band is widened so that it can be seen.
 * @param {uPlot} plot
 * @param {[number, number]} bandHz
 */
function drawBand(plot, bandHz) {
  const { left, top, width, height } = plot.bbox;
  const [from, to] = bandHz.map((hz) =>
    Math.max(left, Math.min(left + width, plot.valToPos(Math.max(hz, 1), "x", true))),
  );
  overlay(plot, (pen, px) => {
    const wide = Math.max(to - from, LEAST_BAND_PX * px);
    pen.fillStyle = colour("changed-band");
    pen.fillRect((from + to - wide) / 2, top, wide, height);
  });
}
