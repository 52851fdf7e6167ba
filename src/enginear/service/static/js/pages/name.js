import { getSite, knownSite, namePhone } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { field, form } from "../parts/controls.js";

/**
 * A phone that holds the site's own token trades it for one under a person's name.
 * @type {Page}
 */
export async function namePage() {
  const { person } = await getSite();
  /** @param {Record<string, string>} typed */
  async function save({ person }) {
    await namePhone(person);
    await knownSite();
    location.replace("#/");
  }
  const input = h("input", { name: "person", required: true, maxlength: 80, autocomplete: "name" });
  const hint = t(
    "It is shown beside your answers and notes. A named phone can be revoked alone if it is lost.",
  );
  const naming = [
    h("section.card", form(field(t("Your name"), input, hint), "button.primary", t("Save"), save)),
    h("a.button", { href: "#/" }, t("Not now")),
  ];
  return {
    title: t("Who uses this phone?"),
    back: "#/",
    content: person ? h("p.card", t("This phone is paired as {person}.", { person })) : naming,
  };
}
