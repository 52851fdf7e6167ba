// Why a recording was judged so: a picture against its baseline, both sounds, and the details behind a tap.

import { reportAddress } from "../api.js";
import { pictureChart } from "../charts/picture.js";
import { h, put } from "../dom.js";
import { figure } from "../format.js";
import { t } from "../language.js";
import { messageOf } from "../problem.js";
import { redraw } from "../router.js";
import { basisOf, evidenceOf, findingLeads, forgetEvidence } from "./finding.js";
import { more, table } from "./layout.js";
import { mayHear, player } from "./player.js";
import { notice } from "./status.js";

export const TONES = { fault: "alarm", watch: "check", note: "unchecked" };
const DRIVERS_SHOWN = 3;

/**
 * @param {Recording} recording
 * @param {AbortSignal} signal
 * @param {{ isOpen?: boolean }} [options] Open, it is part of a machine's report.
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
      // The banner names a measured fault, so its lines are not folded away behind the model's picture.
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
    link(basisOf(recording), t("Report with spectra")),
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
