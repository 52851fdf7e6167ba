// Renames faults, or joins two of them.

import { getSite, renameFault } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { FAULT_NAME } from "../parts/answers.js";
import { drafted, field, form, showSaved } from "../parts/controls.js";
import { confirmed, withConfirmation } from "../parts/dialog.js";

/** @type {Page} */
export async function faultsPage() {
  const { faults } = await getSite();
  const advice = h("p", t("A new name applies to every machine, and to its history."));
  const cards = faults.map((fault) => faultCard(fault, faults));
  return {
    title: t("Names of faults"),
    back: "#/settings",
    content: faults.length ? [advice, cards] : h("p.card", t("Nobody has named a fault yet.")),
  };
}

/**
 * @param {string} fault
 * @param {string[]} faults
 */
function faultCard(fault, faults) {
  const key = `rename ${fault}`;
  /** @param {Record<string, string>} typed */
  async function rename({ name }) {
    const twin = faults.find((other) => other !== fault && isSame(other, name));
    const question = t("Join “{fault}” with “{twin}”? They cannot be separated again.", { fault, twin });
    if (twin && !(await confirmed(question, t("Join them")))) return;
    /** @param {boolean} isConfirmed */
    const change = (isConfirmed) => renameFault(fault, name, isConfirmed);
    if (await withConfirmation(change, "ambiguous-label", t("It is a fault"))) await showSaved(key);
  }
  const input = h("input", { name: "name", value: fault, required: true, ...FAULT_NAME });
  return h("section.card", form(field(fault, drafted(key, input)), "button", t("Rename"), rename));
}

/** @type {(a: string, b: string) => boolean} */
const isSame = (a, b) =>
  a.localeCompare(b, undefined, { sensitivity: "accent", ignorePunctuation: true }) === 0;
