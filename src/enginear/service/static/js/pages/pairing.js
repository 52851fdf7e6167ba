// Pairs this phone with the server, and asks for the name of the person who uses it.

import { getSite, knownMachines, knownSite, namePhone, pair } from "../api.js";
import { h } from "../dom.js";
import { connection } from "../http.js";
import { t } from "../language.js";
import { forgetAll } from "../memory.js";
import { field, form } from "../parts/controls.js";
import { tell } from "../parts/dialog.js";
import { icon } from "../parts/layout.js";
import { scanner } from "../parts/scanner.js";
import { notice } from "../parts/status.js";
import { messageOf, Problem } from "../problem.js";
import { sendAll } from "../queue/sending.js";
import { show } from "../router.js";
import { languageCard } from "./settings.js";

const PRINTABLE_ASCII = /^[!-~]+$/;

/** @param {string} linkOrToken */
function tokenOf(linkOrToken) {
  const [text, linked] = linkOrToken.trim().split("#token=");
  try {
    const token = linked === undefined ? text : decodeURIComponent(linked);
    if (PRINTABLE_ASCII.test(token)) return token;
  } catch {
    // decodeURIComponent throws on a link that was cut off in the middle of a character.
  }
  throw new Problem(t("That is not a pairing link. Copy it again, or scan the code."));
}

/**
 * The server answers with a cookie, so the app stores neither the link nor the token.
 * @param {string} linkOrToken
 */
async function pairWith(linkOrToken) {
  await pair(tokenOf(linkOrToken));
  const [{ person }] = await Promise.all([knownSite(), knownMachines()]);
  if (!person) history.replaceState(null, "", "#/name");
  sendAll();
}

export async function pairFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  const link = location.href;
  history.replaceState(null, "", "#/");
  await pairWith(link).catch((error) => {
    tell(messageOf(error));
  });
}

/** @type {Page} */
export async function pairPage({ signal }) {
  forgetAll(); // an unpaired phone forgets the machines; its unsent recordings stay
  /** @param {string} link */
  const pairAndShow = (link) => pairWith(link).then(() => show());
  const onclick = () => scan.replaceWith(scanner(pairAndShow, signal));
  const scan = h("button.primary", { onclick }, icon("scan"), t("Open the camera"));
  const input = h("input", { name: "link", type: "password", required: true, autocomplete: "off" });
  const pasting = form(field(t("Or paste the pairing link"), input), "button", t("Pair"), ({ link }) =>
    pairAndShow(link),
  );
  const words = t(
    "An admin makes your code under Settings › People and phones. The first is on the server's screen.",
  );
  return {
    title: t("Pair this phone"),
    content: [
      connection.onHold && notice("check", connection.onHold),
      h("section.card", h("h2", t("Scan the pairing code")), h("p", words), scan),
      h("section.card", pasting),
      languageCard(),
    ],
  };
}

/**
 * Exchanges the site's own token for a token in a person's name.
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
