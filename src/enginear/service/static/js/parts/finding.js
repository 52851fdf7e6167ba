// What the measured lines point to, and what to do about it. It loads after the verdict, as it takes longer.

import { getEvidence } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";

const RETRY_MS = 20_000;

/** @type {{ key: string, evidence: Promise<Evidence> } | undefined} */
let last;

/**
 * That of the verdict which is shown.
 * @param {Recording} recording
 * @returns {Basis}
 */
export const basisOf = (recording) => (recording.judged_again ? "latest" : "first");

/**
 * A redraw asks again only if the recording was judged anew.
 * @param {Recording} recording
 */
export function evidenceOf(recording) {
  const { id, machine_id, judged_again } = recording;
  const { model_version, baseline_recording_id, together_with } = judged_again ?? recording;
  const key = JSON.stringify([id, machine_id, model_version, baseline_recording_id, together_with]);
  if (last?.key !== key) {
    last = { key, evidence: getEvidence(id, basisOf(recording)) };
    last.evidence.catch(() => setTimeout(forgetEvidence, RETRY_MS));
  }
  return last.evidence;
}

export function forgetEvidence() {
  last = undefined;
}

/** @param {Recording} recording */
const isTroubled = ({ label, state }) => !label && (state === "alarm" || state === "check");

/** @param {Evidence} evidence */
const faultOf = ({ findings }) => findings.find(({ severity }) => severity === "fault");

/**
 * Whether a measured fault takes the place of the model's words in the banner.
 * @param {Recording} recording
 * @param {Evidence} evidence
 */
export function findingLeads(recording, evidence) {
  const { verdict } = recording.judged_again ?? recording;
  return faultOf(evidence) !== undefined && isTroubled(recording) && verdict.status !== "match";
}

/**
 * Once the lines name a fault, a banner says so. A fault that a person named or taught keeps the headline.
 * @param {HTMLElement} banner
 * @param {Recording} recording
 */
export async function leadWithFinding(banner, recording) {
  const evidence = await evidenceOf(recording).catch(() => null); // the evidence card tells of a failure
  const finding = evidence && faultOf(evidence);
  const heading = banner.querySelector("h2");
  if (!finding || !heading) return;
  const { measured_fault } = recording.judged_again ?? recording;
  const remedy = h("p.remedy", finding.remedy);
  if (findingLeads(recording, evidence)) {
    // The model's general words give way to the particular ones. Its reason moves to the picture.
    heading.nextElementSibling?.replaceWith(remedy, h("small", `${heading.textContent}.`));
    heading.textContent = finding.title;
  } else if (isTroubled(recording) && measured_fault) heading.after(remedy);
  else heading.after(h("p", h("b", t("Measured:")), ` ${finding.title}.`), remedy);
}
