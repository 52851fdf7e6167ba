// The evidence for a verdict: a chart against the baseline, both sounds, and the measured lines.
// It takes longer than the verdict, so it loads afterwards.

import { getEvidence, reportAddress } from "../api.js";
import { key } from "../charts/chart.js";
import { pictureChart } from "../charts/picture.js";
import { h, put } from "../dom.js";
import { figure } from "../format.js";
import { t } from "../language.js";
import { messageOf } from "../problem.js";
import { redraw } from "../router.js";
import { more, table } from "./layout.js";
import { mayHear, player } from "./player.js";
import { isTroubled, notice } from "./status.js";

const RETRY_MS = 20_000;
export const TONES = { fault: "alarm", watch: "check", note: "unchecked" };
const DRIVERS_SHOWN = 3;

/** @type {{ key: string, evidence: Promise<Evidence> } | undefined} */
let last;

/**
 * The evidence must use the same model and baseline as the verdict that is shown.
 * @param {Recording} recording
 * @returns {Basis}
 */
const evidenceBasis = (recording) => (recording.judged_again ? "latest" : "first");

/**
 * Caches the last evidence, so that a redraw fetches it again only if the recording was judged again.
 * @param {Recording} recording
 */
function evidenceOf(recording) {
  const { id, machine_id, judged_again } = recording;
  const { model_version, baseline_recording_id, together_with } = judged_again ?? recording;
  const key = JSON.stringify([id, machine_id, model_version, baseline_recording_id, together_with]);
  if (last?.key !== key) {
    last = { key, evidence: getEvidence(id, evidenceBasis(recording)) };
    last.evidence.catch(() => setTimeout(forgetEvidence, RETRY_MS));
  }
  return last.evidence;
}

function forgetEvidence() {
  last = undefined;
}

/** @param {Recording} recording */
const needsAnswer = (recording) => !recording.label && isTroubled(recording);

/** @param {Evidence} evidence */
const faultOf = ({ findings }) => findings.find(({ severity }) => severity === "fault");

/**
 * Whether a measured fault replaces the model's verdict as the banner's headline.
 * @param {Recording} recording
 * @param {Evidence} evidence
 */
function findingLeads(recording, evidence) {
  const { verdict } = recording.judged_again ?? recording;
  return faultOf(evidence) !== undefined && needsAnswer(recording) && verdict.status !== "match";
}

/**
 * Adds a measured fault to the banner. A fault that a person named or taught stays the headline.
 * @param {HTMLElement} banner
 * @param {Recording} recording
 */
export async function leadWithFinding(banner, recording) {
  const evidence = await evidenceOf(recording).catch(() => null); // the evidence card shows the error
  const finding = evidence && faultOf(evidence);
  const heading = banner.querySelector("h2");
  if (!finding || !heading) return;
  const { measured_fault } = recording.judged_again ?? recording;
  const remedy = h("p.remedy", finding.remedy);
  if (findingLeads(recording, evidence)) {
    // The specific finding replaces the model's general advice, which the evidence card shows instead.
    heading.nextElementSibling?.replaceWith(remedy, h("small", `${heading.textContent}.`));
    heading.textContent = finding.title;
  } else if (needsAnswer(recording) && measured_fault) heading.after(remedy);
  else heading.after(h("p", h("b", t("Measured:")), ` ${finding.title}.`), remedy);
}

/**
 * @param {Recording} recording
 * @param {AbortSignal} signal
 * @param {{ isOpen?: boolean }} [options] With `isOpen`, the details start open, as in a printed report.
 */
export function evidenceCard(recording, signal, { isOpen = false } = {}) {
  const { difference } = recording.judged_again ?? recording;
  const picture = h(
    "div.stack",
    h(difference ? "p.placeholder.captioned" : "p.placeholder", t("Looking at the sound…")),
  );
  const body = h("div.stack");
  const sounds = h("div.stack", player(recording, signal));
  const details = Object.assign(more("evidence", t("Details of the evidence"), body), { open: isOpen });
  evidenceOf(recording).then(
    (evidence) => {
      const [first, ...others] = evidence.pictures.map((one) => pictureChart(one, signal));
      const [{ caption, baseline_recording_id }] = evidence.pictures;
      const reason = caption && evidence.verdict?.reason;
      const isInBanner = !isOpen && reason === recording.advice && !findingLeads(recording, evidence);
      // If the banner names a measured fault, the chart of its lines is shown outside the folded details.
      const lines = caption && evidence.severity === "fault" && others.shift();
      put(picture, first, reason && !isInBanner && h("p.reason", reason), lines);
      if (baseline_recording_id) put(sounds, player(recording, signal, baseline_recording_id));
      put(body, describe(evidence, recording), others, mayHear(recording) && reportLinks(recording));
    },
    (error) => {
      details.remove();
      put(picture, notice("check", messageOf(error)), h("button", { onclick: tryAgain }, t("Try again")));
    },
  );
  return h("section.card.evidence", h("h2", t("Evidence")), picture, sounds, details);
}

function tryAgain() {
  forgetEvidence();
  redraw();
}

/** @param {Recording} recording */
function reportLinks(recording) {
  /** @type {(basis: Basis, words: string) => HTMLElement} */
  const link = (basis, words) =>
    h("a.button", { href: reportAddress(recording.id, basis), target: "_blank" }, words);
  return [
    link(evidenceBasis(recording), t("Report with spectra")),
    recording.judged_again && link("first", t("Report of the first verdict")),
    link("today", t("Report with today's machine details")),
  ];
}

/**
 * @param {Evidence} evidence
 * @param {Recording} recording
 */
function describe(evidence, recording) {
  const { headline, severity, findings, notes } = evidence;
  const { heard_as, measured_fault } = recording.judged_again ?? recording;
  const headlineRepeatsFindings = severity !== "note";
  const modelObjects = heard_as !== "ok" && !measured_fault;
  return [
    !headlineRepeatsFindings &&
      h(
        "p",
        evidence.firing_hz
          ? t("The engine: {headline}.", { headline })
          : t("Measured lines: {headline}.", { headline }),
      ),
    findings.map(findingBlock),
    modelObjects && driverList(evidence),
    lineTable(evidence),
    notes.map((note) => h("small", note)),
  ];
}

/** @param {Finding} finding */
export function findingBlock({ severity, title, detail }) {
  return h(`div.finding.${TONES[severity]}`, h("h3", title), h("p", detail));
}

/** @param {Evidence} evidence */
function driverList({ why }) {
  if (!why?.drivers.length) return null;
  const items = why.drivers.slice(0, DRIVERS_SHOWN).map((driver) => h("li", driver.sentence));
  return [h("h3", why.question), h("ul", items)];
}

/** @param {Evidence} evidence */
function lineTable({ lines, speed_hz, speed_confirmed }) {
  if (!lines.length) return null;
  const rpm = Math.round(60 * (speed_hz ?? 0));
  const rows = lines.map((line) => [
    line.shown_name,
    figure(line.expected_hz, 1, " Hz"),
    line.shown_state,
    change(line),
  ]);
  return [
    h(
      "h3",
      speed_confirmed
        ? t("Lines at {rpm} rpm, measured", { rpm })
        : t("Lines at {rpm} rpm, assumed", { rpm }),
    ),
    table([t("Line"), t("Expected"), t("Heard"), t("Change")], rows),
  ];
}

/** @param {Line} line */
function change({ change_db }) {
  if (change_db == null) return "";
  return `${change_db >= 0.5 ? "+" : ""}${Math.round(change_db)} dB`;
}
