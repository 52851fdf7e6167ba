import { knownActions } from "../api.js";
import { h } from "../dom.js";
import { actionCard } from "../parts/actions.js";

/** @type {Page} */
export async function actionsPage() {
  const actions = await knownActions();
  const caveat = "This is an order of work. It does not say how long a machine will last.";
  return {
    title: "What to do",
    back: "#/",
    follows: true,
    keepsScroll: true,
    content: actions.length
      ? [actions.map(actionCard), h("small", caveat)]
      : h("p.card", "There is nothing to do."),
  };
}
