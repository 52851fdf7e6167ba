// Prints and scans the machines' QR stickers.

import { getMachine, getMachines, getSite, knownMachines } from "../api.js";
import { h } from "../dom.js";
import { byPlace } from "../format.js";
import { API } from "../http.js";
import { t } from "../language.js";
import { printButton } from "../parts/layout.js";
import { scanner } from "../parts/scanner.js";
import { about, notice } from "../parts/status.js";
import { Problem } from "../problem.js";

const NOT_SHARED = t(
  "The server does not let phones in, so these stickers will not work on one. " +
    "Ask for it to be opened to the network first.",
);

/**
 * Shows one machine's sticker or, without an id, a sheet of all stickers.
 * @type {Page}
 */
export async function stickersPage({ id }) {
  const [site, found] = await Promise.all([getSite(), id ? getMachine(id) : getMachines()]);
  const machines = [found].flat().sort(byPlace);
  return {
    title: id ? t("QR sticker") : t("QR stickers"),
    back: id ? `#/machines/${id}` : "#/settings",
    content: [
      !site.is_shared && notice("check", NOT_SHARED, { className: "screen-only" }),
      h("div.stickers", machines.map(sticker)),
      h(
        "p.screen-only",
        t("Stick it where the phone should be held."),
        " ",
        t("It opens the machine at {url}, on paired phones only.", { url: site.url }),
      ),
      printButton(),
    ],
  };
}

/** @param {Machine} machine */
function sticker(machine) {
  const { id, name } = machine;
  return h(
    "figure.sticker",
    h("img", { src: `${API}/machines/${id}/sticker.svg`, alt: t("QR code of {name}", { name }) }),
    h("strong", name),
    h("small", about(machine) || t("Scan to record")),
  );
}

/** @type {Page} */
export async function scanPage({ signal }) {
  /** @param {string} text Only the id is used, so stickers survive a change of the server's address. */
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
