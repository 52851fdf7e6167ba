import { knownMachines } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { scanner } from "../parts/scanner.js";
import { Problem } from "../problem.js";

/** @type {Page} */
export async function scanPage({ signal }) {
  /** @param {string} text Only its id is used, so a sticker outlasts a change of the server's address. */
  async function open(text) {
    const id = /#\/machines\/([\w-]+)$/.exec(text)?.[1];
    if (!id) throw new Problem(t("That is not a machine's sticker."));
    if (!(await knownMachines()).some((machine) => machine.id === id)) {
      throw new Problem(t("That sticker's machine is not in the list. It may have been deleted."));
    }
    if (!signal.aborted) location.replace(`#/machines/${id}`);
  }
  return {
    title: t("Scan a sticker"),
    back: "#/",
    content: [scanner(open, signal), h("p", t("Point the camera at the machine's sticker."))],
  };
}
