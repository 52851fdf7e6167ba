import { getMachineList, knownSite, unpair } from "../api.js";
import { h } from "../dom.js";
import { day } from "../format.js";
import { action, downloadRow } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { linkRow, listItems } from "../parts/layout.js";
import { outputsCard } from "../parts/outputs.js";
import { notice } from "../parts/status.js";
import { isAdmin, mayChange, ROLES } from "../roles.js";
import { redraw } from "../router.js";

const TRUSTED =
  "Choose “Install” or “Add to Home Screen” in the browser's menu. " +
  "The app then opens even out of Wi-Fi reach.";
const UNTRUSTED =
  "This phone does not trust the server's certificate yet. " +
  "Until it does, open the app within Wi-Fi reach and keep it open on your round.";
const TRUSTING_STEPS = [
  "iPhone: install the downloaded profile under Settings › General › VPN & Device Management. " +
    "Then turn it on under General › About › Certificate Trust Settings.",
  "Android: search Settings for “CA certificate”, and choose the downloaded file.",
];

/** @type {Page} */
export async function settingsPage() {
  const site = await knownSite();
  return {
    title: "Settings",
    back: "#/",
    follows: true,
    content: [
      site.warnings?.map((words) => notice("alarm", words)),
      links(site),
      await outputsCard(),
      await installCard(site),
      phoneCard(site),
    ],
  };
}

/** @param {Site} site */
function links({ n_undelivered }) {
  return h(
    "nav.rows",
    isAdmin() && linkRow("#/phones", "person", "People and phones"),
    linkRow("#/sensors", "microphone", "Sensors"),
    linkRow("#/stickers", "sticker", "Stickers for all machines"),
    isAdmin() && linkRow("#/import", "upload", "Import a list of machines"),
    downloadRow("List of machines as CSV", getMachineList),
    linkRow("#/types", "sisters", "Types of machine"),
    mayChange() && linkRow("#/faults", "edit", "Names of faults"),
    linkRow("#/alerts", "bell", `Undelivered alerts: ${n_undelivered || "none"}`),
    linkRow("#/audit", "log", "Audit log"),
    linkRow("#/deleted-recordings", "bin", "Deleted recordings"),
    isAdmin() && linkRow("#/deleted", "bin", "Deleted machines"),
  );
}

/** @param {Site} site */
function phoneCard({ person, role }) {
  const question = "Unpair this phone? You will need a pairing code to use it again.";
  return h(
    "section.card",
    h("div", h("h2", "This phone"), h("p", `${person ?? "No name"} · ${ROLES[role].name}`)),
    !person && h("a.button", { href: "#/name" }, "Give it your name"),
    action("button.danger", "Unpair this phone", () => unpair().then(redraw), { question }),
  );
}

/** @param {Site} site */
async function installCard({ certificate_sha256, certificate_expires_at }) {
  const isTrusted = await navigator.serviceWorker?.getRegistration().catch(() => null);
  return h(
    "section.card",
    h("h2", "Install the app"),
    h("p", isTrusted ? TRUSTED : UNTRUSTED),
    !isTrusted && certificate_sha256 && certificateSteps(certificate_sha256),
    certificate_expires_at &&
      h("small", `The server's certificate is valid until ${day(certificate_expires_at)}.`),
  );
}

/** @param {string} sha256 */
function certificateSteps(sha256) {
  return [
    h("a.button", { href: "/certificate.crt" }, icon("download"), "Get the certificate"),
    h("ul", listItems(TRUSTING_STEPS)),
    h("small", `Its SHA-256 must be the one on the server's screen: ${sha256}`),
  ];
}
