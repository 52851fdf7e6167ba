// The choice of language, which this phone keeps.
import { h } from "../dom.js";
import { connection } from "../http.js";
import { CHOSEN_LANGUAGE, chosenLanguage, LANGUAGES, t } from "../language.js";
import { Problem } from "../problem.js";
import { field, form } from "./controls.js";

export function languageCard() {
  const names = Object.entries(LANGUAGES).map(([code, { name }]) => [code, name]);
  const options = [["", t("Same as the browser")], ...names].map(([value, name]) =>
    h("option", { value, lang: value || null, selected: value === chosenLanguage() }, name),
  );
  const choice = field(t("Language"), h("select", { name: "language" }, options));
  return h("section.card", form(choice, "button", t("Change language"), choose));
}

/**
 * Modules take their words when they load, so the app loads again.
 * @param {Record<string, string>} chosen
 */
function choose({ language }) {
  if (!connection.isUp && !navigator.serviceWorker?.controller) {
    throw new Problem(t("The app cannot open again out of reach. Change the language within Wi-Fi range."));
  }
  localStorage.setItem(CHOSEN_LANGUAGE, language);
  history.replaceState(null, "", "#/"); // this page renews the answers that the phone remembers
  location.reload();
}
