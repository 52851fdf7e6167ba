// A trend as small as a word. It is plain SVG, since a table holds hundreds.

import { svg } from "../dom.js";
import { number, t } from "../language.js";

const [WIDTH, HEIGHT, MARGIN] = [110, 32, 4];

/** @param {number[]} changes Oldest first, where 1 is the alarm. */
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
