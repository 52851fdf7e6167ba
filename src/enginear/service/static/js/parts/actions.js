// What to do today: one card for each machine in trouble, most urgent first.

import { h } from "../dom.js";
import { ago, dotted } from "../format.js";
import { t } from "../language.js";
import { about } from "./naming.js";
import { badge } from "./status.js";

/** @type {Record<Urgency, string>} */
export const URGENCY_WORDS = {
  now: t("Now"),
  today: t("Today"),
  "this-week": t("This week"),
  "next-round": t("Next round"),
};

/** @param {OpenAction} action */
export const takerWords = ({ taken_at, taken_by }) =>
  taken_at && (taken_by ? t("Taken by {taken_by}", { taken_by }) : t("Taken"));

/** @param {OpenAction} action */
export function actionCard(action) {
  const { id, state, urgency, machine_name, headline, first_check, since, work_order } = action;
  const remark = dotted(
    t("First heard {ago}", { ago: ago(since) }),
    about(action),
    takerWords(action),
    work_order,
  );
  return h(
    `a.card.action.${state}`,
    { href: `#/actions/${id}` },
    badge(state, URGENCY_WORDS[urgency]),
    h("div", h("h3", machine_name), h("p", headline)),
    h("p.muted", first_check),
    h("small", remark),
  );
}
