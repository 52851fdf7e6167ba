// A machine's history on one time axis: its change, its stage of wear, and what people did.

/** @import uPlot from "uplot" */

import { h, put, svg } from "../dom.js";
import { DAY_MS, day, dotted, figure, signed, whenRecorded } from "../format.js";
import { LOCALE, number, plural, t } from "../language.js";
import { more } from "../parts/layout.js";
import { STAGE_WORDS, STATE_WORDS } from "../parts/status.js";
import { axis, chart, colour, drawMarks, key, overlay } from "./chart.js";

const ALARM_LIMIT = 1;
const STRIP_PX = 8;
const DAY_S = DAY_MS / 1000;
const SPANS = [
  { days: Infinity, words: t("All") },
  { days: 365, words: t("Year") },
  { days: 30, words: t("30 days") },
];
/** @type {Record<Stage, string>} */
const STAGE_TONES = { baseline: "learning", steady: "ok", worsening: "check-mark", severe: "alarm" };
/** @type {Record<TrendMark["kind"], { name: string, tone: string }>} */
const MARKS = {
  baseline: { name: t("New baseline"), tone: "learning" },
  fault: { name: t("Fault"), tone: "alarm" },
  repair: { name: t("Repair"), tone: "ok" },
};
/** @type {Partial<Record<State, { path: string, tone: string }>>} */
const DOTS = {
  alarm: { path: "M0-6 6 4H-6z", tone: "alarm" },
  check: { path: "M0-5.5 5.5 0 0 5.5-5.5 0z", tone: "check-mark" },
  ok: { path: "M-3.5 0a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0", tone: "ok" },
};
const OTHER_DOT = { path: "M-3-3h6v6h-6z", tone: "muted" };

/**
 * The time span that the person last chose for each machine, in days.
 * @type {Map<string, number>}
 */
const chosenDays = new Map();

/** @param {string} time */
const seconds = (time) => Date.parse(time) / 1000;

/**
 * @param {string} machineId
 * @param {Trend} trend
 * @param {AbortSignal} signal
 * @param {{ isOpen?: boolean }} [options] With `isOpen`, the list of marks starts open.
 */
export function trendCard(machineId, { points, marks }, signal, { isOpen = false } = {}) {
  const usable = points.filter(({ state }) => state !== "retake");
  if (usable.length < 2) return null;
  const newestS = seconds(usable[usable.length - 1].recorded_at);
  /** @param {number} days */
  const within = (days) => usable.filter(({ recorded_at }) => newestS - seconds(recorded_at) <= days * DAY_S);
  const spans = SPANS.filter(({ days }) => days === Infinity || within(days).length < usable.length);
  const [buttons, changes, levels] = [h("div.chips.screen-only"), h("div.stack"), h("div.stack")];
  const caption = h("small");
  const picked = h("div.stack.screen-only");

  /** @param {TrendPoint} point */
  function pick(point) {
    const { id, state, stage } = point;
    const words = dotted(whenRecorded(point), STATE_WORDS[state], stage && STAGE_WORDS[stage]);
    put(picked, h("a.button", { href: `#/recordings/${id}` }, words));
  }

  /** @param {number} days */
  function draw(days) {
    chosenDays.set(machineId, days);
    const shown =
      days === Infinity
        ? t("All recordings")
        : plural("The {n} day up to {day}", "The {n} days up to {day}", days, { day: day(1000 * newestS) });
    const nUndated = within(days).filter(({ time_source }) => time_source === "unknown").length;
    const undated = nUndated > 0 && plural("{n} date only guessed", "{n} dates only guessed", nUndated);
    put(caption, dotted(t("How far the sound is from healthy"), shown, undated));
    const choices = spans.map((span) =>
      h("button", { onclick: () => draw(span.days), "aria-pressed": `${span.days === days}` }, span.words),
    );
    put(buttons, spans.length > 1 && choices);
    put(changes, timeChart("change", within(days), marks, pick, signal));
    put(levels, timeChart("level_db", within(days), marks, pick, signal));
  }
  const listed = more("marks", t("Faults, repairs and baselines"), h("ul", marks.map(markItem)));
  draw(spans.find(({ days }) => days === chosenDays.get(machineId))?.days ?? Infinity);
  return h(
    "section.card.trend",
    h("div", h("h2", t("Trend")), caption),
    buttons,
    changes,
    legend(usable),
    picked,
    marks.length > 0 && Object.assign(listed, { open: isOpen }),
    more("levels", t("Loudness"), h("small", t("In dB. Compare only the same spot and phone.")), levels),
  );
}

/** @param {TrendPoint[]} points */
function legend(points) {
  const stages = /** @type {Stage[]} */ (Object.keys(STAGE_WORDS));
  const found = stages.filter((stage) => points.some((point) => point.stage === stage));
  const wear = found.map((stage) => key(`strip-key.${STAGE_TONES[stage]}`, STAGE_WORDS[stage]));
  return h(
    "div",
    h(
      "p.legend",
      h("span.ok", `● ${STATE_WORDS.ok}`),
      h("span.check", `◆ ${STATE_WORDS.check}`),
      h("span.alarm", `▲ ${STATE_WORDS.alarm}`),
    ),
    wear.length > 0 && h("p.legend", t("Wear:"), wear),
  );
}

/** @param {TrendMark} mark */
const markItem = ({ kind, text, at, by, set_aside }) =>
  h(
    "li",
    h("b", MARKS[kind].name),
    text && `: ${text}`,
    " ",
    h("small", dotted(signed({ by, at }), set_aside && t("undone when an older model was restored"))),
  );

/**
 * @param {"change" | "level_db"} measure
 * @param {TrendPoint[]} points Oldest first.
 * @param {TrendMark[]} marks
 * @param {(point: TrendPoint) => void} onPick
 * @param {AbortSignal} signal
 */
function timeChart(measure, points, marks, onPick, signal) {
  const isChange = measure === "change";
  const times = points.map(({ recorded_at }) => seconds(recorded_at));
  const values = points.map((point) => point[measure]);
  const lines = marks.map(({ kind, at }) => ({ x: seconds(at), ...MARKS[kind] }));
  const lastS = Math.max(times[times.length - 1], ...lines.map(({ x }) => x));
  const marginS = Math.max(0.03 * (lastS - times[0]), 60);
  /** @param {uPlot} plot */
  function annotate(plot) {
    drawMarks(plot, lines);
    if (isChange) drawLimit(plot);
    if (isChange) drawStages(plot, points);
    drawDots(plot, points, values);
  }
  /** @type {Omit<uPlot.Options, "width">} */
  const options = {
    height: isChange ? 240 : 180,
    padding: [20, 22, 0, 0],
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: {
      x: { range: [times[0] - marginS, lastS + marginS] },
      y: isChange ? { range: (_plot, _low, high) => [0, 1.1 * Math.max(1.4, high)] } : {},
    },
    axes: [
      axis({ size: 52, gap: STRIP_PX + 8, space: 64, values: dates }),
      axis({ size: 38, values: (_plot, splits) => splits.map((value) => number(value)) }),
    ],
    series: [{}, { stroke: () => colour("edge"), width: 1.5, spanGaps: true, points: { show: false } }],
    hooks: {
      draw: [annotate],
      ready: [
        (plot) =>
          plot.over.addEventListener("click", ({ offsetX }) => onPick(points[plot.posToIdx(offsetX)])),
      ],
    },
  };
  const summary = plural(
    "{measure} of {n} recording from {first} to {last}. The latest is {latest}",
    "{measure} of {n} recordings from {first} to {last}. The latest is {latest}",
    points.length,
    {
      measure: isChange ? t("Change") : t("Loudness"),
      first: day(1000 * times[0]),
      last: day(1000 * times[times.length - 1]),
      latest: figure(values[values.length - 1], 1),
    },
  );
  return chart(summary, options, [times, values], signal);
}

/**
 * Labels each tick on two lines. The second line is left out if it is the same as at the previous tick.
 * @type {uPlot.Axis.DynamicValues}
 */
function dates(_plot, splits, _axis, _space, stepS) {
  const isByDay = stepS >= DAY_S;
  /** @type {Intl.DateTimeFormatOptions} */
  const byDay = stepS >= 28 * DAY_S ? { month: "short" } : { day: "numeric", month: "short" };
  let previous = "";
  return splits.map((atS) => {
    const date = new Date(1000 * atS);
    const wider = isByDay ? `${date.getFullYear()}` : day(date.getTime());
    const second = wider === previous ? "" : wider;
    previous = wider;
    return `${date.toLocaleString(LOCALE, isByDay ? byDay : { timeStyle: "short" })}\n${second}`;
  });
}

/** @param {uPlot} plot */
function drawLimit(plot) {
  const { left, width } = plot.bbox;
  const y = plot.valToPos(ALARM_LIMIT, "y", true);
  overlay(plot, (pen, px) => {
    pen.strokeStyle = pen.fillStyle = colour("alarm");
    pen.textAlign = "left";
    pen.setLineDash([6 * px, 4 * px]);
    pen.stroke(new Path2D(`M${left} ${y}h${width}`));
    pen.fillText(t("alarm limit"), left + 4 * px, y - 2 * px);
  });
}

/**
 * Draws the stages of wear as a strip under the plot. Each stage lasts until the next recording.
 * @param {uPlot} plot
 * @param {TrendPoint[]} points
 */
function drawStages(plot, points) {
  const { top, height } = plot.bbox;
  const edges = Array.from(plot.data[0], (atS) => plot.valToPos(atS, "x", true));
  const fills = new Map(Object.values(STAGE_TONES).map((tone) => [tone, colour(tone)]));
  overlay(plot, (pen, px) => {
    for (const [at, { stage }] of points.entries()) {
      if (!stage) continue;
      pen.fillStyle = fills.get(STAGE_TONES[stage]) ?? "";
      const length = (edges[at + 1] ?? edges[at] + STRIP_PX * px) - edges[at];
      pen.fillRect(edges[at], top + height + 4 * px, Math.ceil(length), STRIP_PX * px);
    }
  });
}

/**
 * The worst states are drawn last, so that healthy dots cannot hide them.
 * @param {uPlot} plot
 * @param {TrendPoint[]} points
 * @param {(number | null)[]} values
 */
function drawDots(plot, points, values) {
  overlay(plot, (pen, px) => {
    for (const state of /** @type {const} */ (["unchecked", "ok", "check", "alarm"])) {
      const { path, tone } = DOTS[state] ?? OTHER_DOT;
      const shape = new Path2D(path);
      pen.fillStyle = colour(tone);
      for (const [at, value] of values.entries()) {
        if (value === null || points[at].state !== state) continue;
        const [x, y] = [plot.valToPos(plot.data[0][at], "x", true), plot.valToPos(value, "y", true)];
        pen.setTransform(px, 0, 0, px, x, y);
        pen.fill(shape);
      }
    }
  });
}

const [WIDTH, HEIGHT, MARGIN] = [110, 32, 4];

/**
 * Oldest first, with the alarm limit at 1. It is plain SVG, since a table may hold hundreds.
 * @param {number[]} changes
 */
export function sparkline(changes) {
  if (changes.length < 2) return null;
  const top = Math.max(1.3, ...changes);
  /** @param {number} at */
  const x = (at) => MARGIN + ((WIDTH - 2 * MARGIN) * at) / (changes.length - 1);
  /** @param {number} change */
  const y = (change) => HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * Math.max(change, 0)) / top;
  const latest = changes[changes.length - 1];
  const summary = t("Change from {first} to {latest}, where 1 is the alarm", {
    first: number(changes[0], 1),
    latest: number(latest, 1),
  });
  return svg(
    "svg.sparkline",
    { width: WIDTH, height: HEIGHT, role: "img", "aria-label": summary },
    svg("line", { x1: 0, x2: WIDTH, y1: y(1), y2: y(1) }),
    svg("polyline", { points: changes.map((change, at) => `${x(at)},${y(change)}`).join(" ") }),
    svg("circle", { cx: x(changes.length - 1), cy: y(latest), r: 3 }),
  );
}
