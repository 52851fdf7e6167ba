// The settings page.

import { getMachineList, knownSite, unpair } from "../api.js";
import { h } from "../dom.js";
import { day } from "../format.js";
import { connection } from "../http.js";
import { CHOSEN_LANGUAGE, chosenLanguage, LANGUAGES, t } from "../language.js";
import { action, field, form } from "../parts/controls.js";
import { downloadRow } from "../parts/files.js";
import { icon, linkRow, listItems } from "../parts/layout.js";
import { notice } from "../parts/status.js";
import { Problem } from "../problem.js";
import { isAdmin, mayChange, ROLES } from "../roles.js";
import { redraw } from "../router.js";
import { outputsCard } from "./alerts.js";

const TRUSTED = t(
  "Choose “Install” or “Add to Home Screen” in the browser's menu. " +
    "The app then opens even out of Wi-Fi reach.",
);
const UNTRUSTED = t(
  "This phone does not trust the server's certificate yet. " +
    "Until it does, open the app within Wi-Fi reach and keep it open on your round.",
);
const TRUSTING_STEPS = [
  t(
    "iPhone: install the downloaded profile under Settings › General › VPN & Device Management. " +
      "Then turn it on under General › About › Certificate Trust Settings.",
  ),
  t("Android: search Settings for “CA certificate”, and choose the downloaded file."),
];

/** @type {Page} */
export async function settingsPage() {
  const site = await knownSite();
  return {
    title: t("Settings"),
    back: "#/",
    follows: true,
    content: [
      site.warnings?.map((words) => notice("alarm", words)),
      links(site),
      languageCard(),
      await outputsCard(),
      await installCard(site),
      phoneCard(site),
    ],
  };
}

/** @param {Site} site */
function links({ n_undelivered }) {
  const count = n_undelivered || t("none");
  return h(
    "nav.rows",
    isAdmin() && linkRow("#/phones", "person", t("People and phones")),
    linkRow("#/sensors", "microphone", t("Sensors")),
    linkRow("#/stickers", "sticker", t("Stickers for all machines")),
    isAdmin() && linkRow("#/import", "upload", t("Import a list of machines")),
    downloadRow(t("List of machines as CSV"), getMachineList),
    linkRow("#/types", "sisters", t("Types of machine")),
    mayChange() && linkRow("#/faults", "edit", t("Names of faults")),
    linkRow("#/alerts", "bell", t("Undelivered alerts: {count}", { count })),
    linkRow("#/audit", "log", t("Audit log")),
    linkRow("#/deleted-recordings", "bin", t("Deleted recordings")),
    isAdmin() && linkRow("#/deleted", "bin", t("Deleted machines")),
  );
}

/** @param {Site} site */
function phoneCard({ person, role }) {
  const question = t("Unpair this phone? You will need a pairing code to use it again.");
  return h(
    "section.card",
    h("div", h("h2", t("This phone")), h("p", `${person ?? t("No name")} · ${ROLES[role].name}`)),
    !person && h("a.button", { href: "#/name" }, t("Give it your name")),
    action("button.danger", t("Unpair this phone"), () => unpair().then(redraw), { question }),
  );
}

/** @param {Site} site */
async function installCard({ certificate_sha256, certificate_expires_at }) {
  const isTrusted = await navigator.serviceWorker?.getRegistration().catch(() => null);
  return h(
    "section.card",
    h("h2", t("Install the app")),
    h("p", isTrusted ? TRUSTED : UNTRUSTED),
    !isTrusted && certificate_sha256 && certificateSteps(certificate_sha256),
    certificate_expires_at &&
      h("small", t("The server's certificate is valid until {day}.", { day: day(certificate_expires_at) })),
  );
}

/** @param {string} sha256 */
function certificateSteps(sha256) {
  return [
    h("a.button", { href: "/certificate.crt" }, icon("download"), t("Get the certificate")),
    h("ul", listItems(TRUSTING_STEPS)),
    h("small", t("Its SHA-256 must be the one on the server's screen: {sha256}", { sha256 })),
  ];
}

export function languageCard() {
  const names = Object.entries(LANGUAGES).map(([code, { name }]) => [code, name]);
  const options = [["", t("Same as the browser")], ...names].map(([value, name]) =>
    h("option", { value, lang: value || null, selected: value === chosenLanguage() }, name),
  );
  const choice = field(t("Language"), h("select", { name: "language" }, options));
  return h("section.card", form(choice, "button", t("Change language"), choose));
}

/**
 * The app is reloaded, since modules translate their constants when they load.
 * @param {Record<string, string>} chosen
 */
function choose({ language }) {
  if (!connection.isUp && !navigator.serviceWorker?.controller) {
    throw new Problem(t("The app cannot open again out of reach. Change the language within Wi-Fi range."));
  }
  localStorage.setItem(CHOSEN_LANGUAGE, language);
  history.replaceState(null, "", "#/"); // the home page fetches the stored answers again, in the new language
  location.reload();
}
