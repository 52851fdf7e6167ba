// Questions that need an answer before anything else happens.

import { h } from "../dom.js";
import { t } from "../language.js";

/**
 * Gives the key of the chosen answer, or null.
 * @template {string} Key
 * @param {Content} question
 * @param {Record<Key, string>} answers
 * @param {string} [refusal] The words of the way out.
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
