import { getSummary } from "../api.js";
import { h } from "../dom.js";
import { counted, day, dotted, TIME_ZONE, when } from "../format.js";
import { field } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { facts, table } from "../parts/layout.js";
import { notice } from "../parts/status.js";

const N_MONTHS = 24;
const MOST_NAMED = 100;
/** @type {Record<MonthSummary["alarms"][number]["outcome"], string>} */
const OUTCOME_WORDS = { fault: "Fault found", false: "False alarm", unanswered: "No answer" };

/**
 * Its id is a month such as 2026-03, and without one it is this month.
 * @type {Page}
 */
export async function summaryPage({ id }) {
  const summary = await getSummary(id);
  const title = `Site summary: ${monthName(summary.month)}`;
  const { n_covered, n_machines, faults, alarms } = summary;
  return {
    title: "Site summary",
    back: "#/",
    content: [
      h("div.screen-only", field("Month", monthChoice(summary.month))),
      h("button.primary", { onclick: () => print() }, icon("print"), "Print"),
      h(
        "header",
        h("h1.paper-only", title),
        h("small", dotted(`enginear, ${when(Date.now())}`, `Times are in ${TIME_ZONE}`)),
      ),
      summary.simulated && notice("learning", "These machines and their sound are simulated."),
      h(
        "section.card",
        facts({
          "Machines covered": `${n_covered} of ${n_machines}`,
          "Faults found": `${faults.length}`,
          Alarms: `${alarms.length}`,
        }),
      ),
      trustCard(summary),
      listCard(
        "Faults found",
        ["Recorded", "Machine", "Fault"],
        faults.map((fault) => [day(fault.at), named(fault), fault.name]),
      ),
      listCard(
        "Alarms",
        ["Raised", "Machine", "Outcome"],
        alarms.map((alarm) => [
          day(alarm.at),
          named(alarm),
          [h("b", OUTCOME_WORDS[alarm.outcome]), h("p.muted", dotted(alarm.work_order, alarm.note))],
        ]),
      ),
      uncoveredCard(summary.uncovered),
    ],
  };
}

/** @param {string} month */
const monthName = (month) =>
  new Date(`${month}-15T12:00`).toLocaleDateString([], { month: "long", year: "numeric" });

/** @param {string} shown */
function monthChoice(shown) {
  const now = new Date();
  const recent = Array.from({ length: N_MONTHS }, (_, back) =>
    new Date(Date.UTC(now.getFullYear(), now.getMonth() - back, 15)).toISOString().slice(0, 7),
  );
  const options = [...new Set([...recent, shown])].map((value) =>
    h("option", { value, selected: value === shown }, monthName(value)),
  );
  const select = h("select", { onchange: () => location.replace(`#/summary/${select.value}`) }, options);
  return select;
}

/** @param {NamedMachine} machine */
const named = ({ machine_name, place, asset_id }) => dotted(machine_name, place, asset_id);

/** @param {MonthSummary} summary */
function trustCard({ false_share, n_false, n_true, n_unanswered }) {
  const heading =
    false_share === null
      ? "No alarm has an answer"
      : `${Math.round(100 * false_share)}% of answered alarms were false`;
  return h(
    "section.card",
    h("h2", heading),
    h("p", `${n_false} false, ${n_true} with a fault found, and ${n_unanswered} with no answer.`),
    h(
      "small",
      "This is your site's own measure of how far to trust an alarm. It says nothing of faults that raised none.",
    ),
  );
}

/** @type {(title: string, headers: string[], rows: Content[][]) => Content} */
const listCard = (title, headers, rows) =>
  rows.length > 0 && h("section.card", h("h2", title), table(headers, rows));

/** @param {NamedMachine[]} machines */
function uncoveredCard(machines) {
  const names = machines.slice(0, MOST_NAMED).map(named).join("; ");
  const rest = machines.length > MOST_NAMED ? `; and ${machines.length - MOST_NAMED} more` : "";
  return (
    machines.length > 0 &&
    h("section.card", h("h2", `Not covered: ${counted(machines.length, "machine")}`), h("p", names + rest))
  );
}
