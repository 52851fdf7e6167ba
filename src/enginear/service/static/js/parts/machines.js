// The list of machines: rows on a phone, and a table that sorts on a desktop.

import { sparkline } from "../charts/trend.js";
import { h } from "../dom.js";
import { dotted, inOrder, relativeDay } from "../format.js";
import { t } from "../language.js";
import { isDue } from "../round.js";
import { about, badge, STATES, stateAge, stateRow, stateTime } from "./status.js";

/** @typedef {{ column: string, isReversed: boolean }} Order */

/** @type {Record<string, { heading: string, compare: (a: Machine, b: Machine) => number }>} */
const COLUMNS = {
  state: { heading: t("State"), compare: by(({ state }) => STATES.indexOf(state)) },
  name: { heading: t("Machine"), compare: (a, b) => inOrder(a.name, b.name) },
  place: { heading: t("Place"), compare: (a, b) => inOrder(a.place, b.place) },
  finding: { heading: t("Finding"), compare: (a, b) => inOrder(a.headline, b.headline) },
  trend: { heading: t("Trend"), compare: by(({ changes }) => -(changes.at(-1) ?? 0)) },
  heard: { heading: t("Heard"), compare: by((machine) => Date.parse(stateTime(machine) ?? "") || 0) },
  due: {
    heading: t("Due"),
    compare: by((machine) => (isDue(machine) ? 0 : Date.parse(machine.due_at ?? ""))),
  },
};

/** @param {(machine: Machine) => number} rank */
function by(rank) {
  return (/** @type {Machine} */ a, /** @type {Machine} */ b) => rank(a) - rank(b);
}

/**
 * @param {Machine} machine
 * @param {UnsentRecording[]} unsent
 */
const remarks = ({ id, model, doubts }, unsent) =>
  dotted(
    model?.provisional && t("provisional"),
    doubts.length > 0 && t("an answer looks wrong"),
    unsent.some((recording) => recording.machineId === id) && t("a recording is waiting"),
  );

/**
 * @param {Machine[]} machines
 * @param {UnsentRecording[]} unsent
 */
export function machineRows(machines, unsent) {
  const rows = machines.map((machine) => {
    const { id, name, state, headline } = machine;
    const remark = dotted(
      stateAge(machine),
      about(machine),
      machine.last_recorded_at && isDue(machine) && t("due"),
      remarks(machine, unsent),
    );
    return stateRow({ href: `#/machines/${id}`, state, title: name, detail: headline, remark });
  });
  return h("nav.rows", { "aria-label": t("Machines, worst first") }, rows);
}

/**
 * @param {Machine[]} machines
 * @param {UnsentRecording[]} unsent
 * @param {Order} order
 * @param {(order: Order) => void} onSort
 */
export function machineTable(machines, unsent, order, onSort) {
  const direction = order.isReversed ? "descending" : "ascending";
  const headers = Object.entries(COLUMNS).map(([column, { heading }]) => {
    const isSorted = column === order.column;
    const onclick = () => onSort({ column, isReversed: isSorted && !order.isReversed });
    const button = h("button", { id: `sort-${column}`, onclick }, heading);
    return h("th", { scope: "col", "aria-sort": isSorted && direction }, button);
  });
  const sorted = [...machines].sort(COLUMNS[order.column].compare);
  if (order.isReversed) sorted.reverse();
  const rows = sorted.map((machine) => tableRow(machine, unsent));
  return h("table.machines", h("thead", h("tr", headers)), h("tbody", rows));
}

/**
 * @param {Machine} machine
 * @param {UnsentRecording[]} unsent
 */
function tableRow(machine, unsent) {
  const { id, name, state, headline, changes, due_at } = machine;
  const cells = [
    badge(state),
    h("a", { href: `#/machines/${id}` }, name),
    about(machine),
    [headline, h("small", remarks(machine, unsent))],
    sparkline(changes),
    stateAge(machine),
    isDue(machine) || !due_at ? h("b", t("now")) : relativeDay(due_at),
  ].map((content) => h("td", content));
  return h(`tr.${state}`, cells);
}
