import { getSite, renameFault } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { field, form } from "../parts/controls.js";
import { confirmed } from "../parts/dialog.js";
import { drafted, forgetDraft } from "../parts/drafts.js";
import { codeOf, messageOf } from "../problem.js";
import { redraw } from "../router.js";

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
    try {
      await renameFault(fault, name, false);
    } catch (error) {
      if (codeOf(error) !== "ambiguous-label") throw error;
      if (!(await confirmed(messageOf(error), t("It is a fault")))) return;
      await renameFault(fault, name, true);
    }
    forgetDraft(key);
    await redraw();
  }
  const input = h("input", {
    name: "name",
    value: fault,
    required: true,
    maxlength: 60,
    autocapitalize: "none",
  });
  return h("section.card", form(field(fault, drafted(key, input)), "button", t("Rename"), rename));
}

/** @type {(a: string, b: string) => boolean} */
const isSame = (a, b) =>
  a.localeCompare(b, undefined, { sensitivity: "accent", ignorePunctuation: true }) === 0;
