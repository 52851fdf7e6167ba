// Modal dialogs, which must be answered before anything else can happen.

import { h } from "../dom.js";
import { t } from "../language.js";
import { codeOf, messageOf } from "../problem.js";

/**
 * Returns the key of the chosen answer, or null if the person cancels.
 * @template {string} Key
 * @param {Content} question
 * @param {Record<Key, string>} answers
 * @param {string} [refusal] The words of the button that cancels.
 * @returns {Promise<Key | null>}
 */
export function ask(question, answers, refusal = t("Cancel")) {
  const keys = /** @type {Key[]} */ (Object.keys(answers));
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question" },
    h("div.stack", { id: "question" }, typeof question === "string" ? h("p", question) : question),
    keys.map((key) => h("button.strong", { onclick: () => dialog.close(key) }, answers[key])),
    h("button", { onclick: () => dialog.close(), autofocus: true }, refusal),
  );
  const answered = new AbortController();
  addEventListener("hashchange", () => dialog.close(), { signal: answered.signal });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      answered.abort();
      dialog.remove();
      resolve(keys.find((key) => key === dialog.returnValue) ?? null);
    };
  });
}

/** @type {(question: Content, yes: string) => Promise<boolean>} */
export const confirmed = async (question, yes) => (await ask(question, { yes })) !== null;

/** @type {(news: Content) => Promise<unknown>} */
export const tell = (news) => ask(news, {}, t("Close"));

/**
 * Makes a change that the server may refuse with `code` until the person has confirmed it.
 * Returns false if the person declines.
 * @param {(isConfirmed: boolean) => Promise<unknown>} change
 * @param {string} code
 * @param {string} yes The words of the button that confirms.
 */
export async function withConfirmation(change, code, yes) {
  try {
    await change(false);
  } catch (error) {
    if (codeOf(error) !== code) throw error;
    if (!(await confirmed(messageOf(error), yes))) return false;
    await change(true);
  }
  return true;
}

/**
 * Asks first if the change would cost the machine its model. Returns false if the person declines.
 * @param {(keepModel: boolean) => Promise<unknown>} change
 */
export const mindingModel = (change) =>
  withConfirmation((isConfirmed) => change(!isConfirmed), "would-lose-model", t("Do it anyway"));
