import { h } from "../dom.js";
import { when } from "../format.js";
import { t } from "../language.js";
import { stateRow } from "../parts/status.js";
import { dismissLate, lateVerdicts } from "../queue/late.js";

/** @type {Page} */
export async function verdictsPage() {
  const rows = lateVerdicts().map(({ id, state, machineName, headline, recorded_at }) =>
    stateRow({
      href: `#/recordings/${id}`,
      state,
      title: machineName,
      detail: headline,
      remark: when(recorded_at),
    }),
  );
  const dismiss = h("a.button", { href: "#/", onclick: dismissLate }, t("Dismiss all"));
  return {
    title: t("New verdicts"),
    back: "#/",
    follows: true,
    content: rows.length ? [h("nav.rows", rows), dismiss] : h("p.card", t("There is no new verdict.")),
  };
}
