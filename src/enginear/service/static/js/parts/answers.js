// A person's word on a sound, with the questions that the server wants asked first.

import { h } from "../dom.js";
import { t } from "../language.js";
import { codeOf, messageOf } from "../problem.js";
import { field } from "./controls.js";
import { ask, confirmed } from "./dialog.js";
import { drafted } from "./drafts.js";

const DOUBT = t("Is the machine really healthy? Sounds like this one will no longer raise an alarm.");
export const HEALTHY = t("It is healthy");

/**
 * @param {(answer: Answer) => Promise<unknown>} say
 * @param {boolean} isInDoubt
 */
export async function sayHealthy(say, isInDoubt) {
  if (isInDoubt && !(await confirmed(DOUBT, HEALTHY))) return;
  try {
    await say({ label: "healthy" });
  } catch (error) {
    if (codeOf(error) !== "may-be-faulty") throw error;
    if (await confirmed(messageOf(error), HEALTHY)) await say({ label: "healthy", confirm: true });
  }
}

/**
 * A name that only means healthy cannot be saved as a fault.
 * @param {(answer: Answer) => Promise<unknown>} say
 * @param {string} fault As typed, so it may be "OK" or "kein Fehler".
 * @param {boolean} isInDoubt
 */
export async function sayFault(say, fault, isInDoubt) {
  try {
    await say({ fault });
  } catch (error) {
    const code = codeOf(error);
    if (code !== "means-healthy" && code !== "ambiguous-label") throw error;
    /** @type {Record<string, string>} */
    const answers = { healthy: HEALTHY };
    if (code === "ambiguous-label") answers.fault = t("It is a fault");
    const answer = await ask(messageOf(error), answers);
    if (answer === "healthy") await sayHealthy(say, isInDoubt);
    if (answer === "fault") await say({ fault, confirm: true });
  }
}

/**
 * A field named "fault", which suggests the names that the site has.
 * @param {string} draftKey
 * @param {Site} site
 */
export function faultInput(draftKey, { faults }) {
  const attributes = { required: true, maxlength: 60, autocomplete: "off", autocapitalize: "none" };
  const input = h("input", { name: "fault", list: "faults", ...attributes });
  const options = faults.map((value) => h("option", { value }));
  return [field(t("Fault"), drafted(draftKey, input)), h("datalist", { id: "faults" }, options)];
}
