// What all charts share. Each is a uPlot that fills its container's width and uses the page's colours.
/** @import uPlot from "uplot" */

import { h, put } from "../dom.js";
import { t } from "../language.js";

/** The app must also work without uPlot, which fails to load under an unusual system language. */
export const loadCharts = () => import("../../vendor/uplot/uPlot.esm.js").catch(() => null);

const DARK = matchMedia("screen and (prefers-color-scheme: dark)"); // a printed page is always light
const FONT_PX = 12;
const FONT = "system-ui, sans-serif";

/**
 * Returns a colour from colours.css. It is read at each drawing, since the phone may switch to dark mode.
 * @param {string} name
 */
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/**
 * @param {uPlot.Axis} particulars
 * @returns {uPlot.Axis}
 */
export const axis = (particulars) => ({
  stroke: () => colour("muted"),
  font: `${FONT_PX}px ${FONT}`,
  grid: { stroke: () => colour("rule"), width: 1 },
  ticks: { show: false },
  ...particulars,
});

/**
 * @param {string} summary The text for screen readers.
 * @param {Omit<uPlot.Options, "width">} options
 * @param {uPlot.AlignedData} data
 * @param {AbortSignal} signal
 */
export function chart(summary, options, data, signal) {
  const element = h("div.chart", { role: "img", "aria-label": summary });
  const { height } = options;
  element.style.height = `${height}px`;
  /** @type {uPlot | undefined} */
  let plot;
  const sizes = new ResizeObserver(async ([{ contentRect }]) => {
    const width = Math.floor(contentRect.width);
    const Plot = (await loadCharts())?.default;
    if (!width || signal.aborted) return; // it is in a closed section, or the page was left
    if (!Plot) put(element, h("p.muted", `${t("The chart did not load.")} ${summary}.`));
    else if (plot) plot.setSize({ width, height });
    else plot = new Plot({ legend: { show: false }, ...options, width }, data, element);
  });
  if (!signal.aborted) sizes.observe(element);
  DARK.addEventListener("change", () => plot?.redraw(false), { signal });
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    plot?.destroy();
  });
  return element;
}

/**
 * Draws over a plot. `px` is the number of canvas pixels in one CSS pixel.
 * @param {uPlot} plot
 * @param {(pen: CanvasRenderingContext2D, px: number) => void} draw
 */
export function overlay({ ctx: pen }, draw) {
  const px = devicePixelRatio;
  pen.save();
  Object.assign(pen, { font: `600 ${FONT_PX * px}px ${FONT}`, lineWidth: px, textBaseline: "bottom" });
  draw(pen, px);
  pen.restore();
}

/**
 * Draws vertical dashed lines, each with its name above it if there is room.
 * @param {uPlot} plot
 * @param {{ x: number, name: string, tone: string }[]} marks
 */
export function drawMarks(plot, marks) {
  const { left, top, width, height } = plot.bbox;
  overlay(plot, (pen, px) => {
    let freeFrom = 0;
    pen.textAlign = "left";
    pen.setLineDash([3 * px, 3 * px]);
    for (const { x, name, tone } of [...marks].sort((a, b) => a.x - b.x)) {
      const at = plot.valToPos(x, "x", true);
      if (at < left || at > left + width) continue;
      pen.strokeStyle = pen.fillStyle = colour(tone);
      pen.stroke(new Path2D(`M${at} ${top}v${height}`));
      const textWidth = pen.measureText(name).width;
      const from = Math.min(at - textWidth / 2, left + width - textWidth);
      if (from < freeFrom) continue;
      pen.fillText(name, from, top - 2 * px);
      freeFrom = from + textWidth + 6 * px;
    }
  });
}

/** @type {(kind: string, words: string) => HTMLElement} */
export const key = (kind, words) => h("span", h(`i.${kind}`), words);
