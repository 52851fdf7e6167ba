import { getTypes } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { linkRow } from "../parts/layout.js";

const ADVICE = t(
  "Give machines of one make and size the same type, under “Machine details”. " +
    "They then share its nameplate, and a fault that is taught on one is named on all.",
);

/** @type {Page} */
export async function typesPage() {
  const rows = (await getTypes()).map(({ id, name }) => linkRow(`#/types/${id}`, "sisters", name));
  return {
    title: t("Types of machine"),
    back: "#/settings",
    content: [h("p", ADVICE), rows.length > 0 && h("nav.rows", rows)],
  };
}
