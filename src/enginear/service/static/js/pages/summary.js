// A printable summary of the site's faults and alarms in one month.

import { getSummary } from "../api.js";
import { h } from "../dom.js";
import { day, dotted, firstOf } from "../format.js";
import { LOCALE, plural, t } from "../language.js";
import { field, optionsOf } from "../parts/controls.js";
import { facts, printHeader, table } from "../parts/layout.js";
import { notice } from "../parts/status.js";

const N_MONTHS = 24;
const MOST_NAMED = 100;
/** @type {Record<MonthSummary["alarms"][number]["outcome"], string>} */
const OUTCOME_WORDS = { fault: t("Fault found"), false: t("False alarm"), unanswered: t("No answer") };

/**
 * The id is a month, such as 2026-03. Without an id, the page shows the current month.
 * @type {Page}
 */
export async function summaryPage({ id }) {
  const summary = await getSummary(id);
  const title = t("Site summary: {monthName}", { monthName: monthName(summary.month) });
  const { n_covered, n_machines, faults, alarms } = summary;
  return {
    title: t("Site summary"),
    back: "#/",
    content: [
      h("div.screen-only", field(t("Month"), monthChoice(summary.month))),
      printHeader(title),
      summary.simulated && notice("learning", t("These machines and their sound are simulated.")),
      h(
        "section.card",
        facts({
          [t("Machines covered")]: t("{part} of {total}", { part: n_covered, total: n_machines }),
          [t("Faults found")]: `${faults.length}`,
          [t("Alarms")]: `${alarms.length}`,
        }),
      ),
      trustCard(summary),
      listCard(
        t("Faults found"),
        [t("Recorded"), t("Machine"), t("Fault")],
        faults.map((fault) => [day(fault.at), named(fault), fault.name]),
      ),
      listCard(
        t("Alarms"),
        [t("Raised"), t("Machine"), t("Outcome")],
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
  new Date(`${month}-15T12:00`).toLocaleDateString(LOCALE, { month: "long", year: "numeric" });

/** @param {string} shown */
function monthChoice(shown) {
  const now = new Date();
  const recent = Array.from({ length: N_MONTHS }, (_, back) =>
    new Date(Date.UTC(now.getFullYear(), now.getMonth() - back, 15)).toISOString().slice(0, 7),
  );
  const options = optionsOf(
    [...new Set([...recent, shown])].map((month) => [month, monthName(month)]),
    shown,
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
      ? t("No alarm has an answer")
      : t("{percent}% of answered alarms were false", { percent: Math.round(100 * false_share) });
  return h(
    "section.card",
    h("h2", heading),
    h(
      "p",
      t("{n_false} false, {n_true} with a fault found, and {n_unanswered} with no answer.", {
        n_false,
        n_true,
        n_unanswered,
      }),
    ),
    h(
      "small",
      t(
        "This is your site's own measure of how far to trust an alarm. It says nothing of faults that raised none.",
      ),
    ),
  );
}

/** @type {(title: string, headers: string[], rows: Content[][]) => Content} */
const listCard = (title, headers, rows) =>
  rows.length > 0 && h("section.card", h("h2", title), table(headers, rows));

/** @param {NamedMachine[]} machines */
function uncoveredCard(machines) {
  return (
    machines.length > 0 &&
    h(
      "section.card",
      h("h2", plural("Not covered: {n} machine", "Not covered: {n} machines", machines.length)),
      h("p", firstOf(machines.map(named), MOST_NAMED, "; ")),
    )
  );
}
