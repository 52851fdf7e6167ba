import { getMachine, getMachines, getSite } from "../api.js";
import { h } from "../dom.js";
import { inOrder } from "../format.js";
import { API } from "../http.js";
import { t } from "../language.js";
import { icon } from "../parts/icons.js";
import { about } from "../parts/naming.js";
import { notice } from "../parts/status.js";

const NOT_SHARED = t(
  "The server does not let phones in, so these stickers will not work on one. " +
    "Ask for it to be opened to the network first.",
);

/**
 * One machine's sticker, or without an id a sheet of all.
 * @type {Page}
 */
export async function stickersPage({ id }) {
  const [site, found] = await Promise.all([getSite(), id ? getMachine(id) : getMachines()]);
  const machines = [found].flat().sort((a, b) => inOrder(a.place, b.place) || inOrder(a.name, b.name));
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
      h("button.primary", { onclick: () => print() }, icon("print"), t("Print")),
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
