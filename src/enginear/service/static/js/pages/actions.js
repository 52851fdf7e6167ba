import { knownActions } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { actionCard } from "../parts/actions.js";

/** @type {Page} */
export async function actionsPage() {
  const actions = await knownActions();
  const caveat = t("The most urgent comes first. The list does not say how long a machine will last.");
  return {
    title: t("What to do"),
    back: "#/",
    follows: true,
    keepsScroll: true,
    content: actions.length
      ? [actions.map(actionCard), h("small", caveat)]
      : h("p.card", t("There is nothing to do.")),
  };
}
