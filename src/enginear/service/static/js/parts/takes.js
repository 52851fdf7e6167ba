// Tells the person what to record next, and where to hold the phone for it.

import { h } from "../dom.js";
import { connection } from "../http.js";
import { t } from "../language.js";
import { isOnRound } from "../round.js";
import { icon, linkRow } from "./layout.js";
import { needsHealthyRecordings } from "./progress.js";

const LEARNING_SPOTS = [
  t("Hold the phone at the sticker, or at the spot that you will use on each round."),
  t("Hold the phone a hand's width to the left of the first spot."),
  t("Hold the phone a hand's width to the right of the first spot."),
];
const SECOND_SPOT = t("Hold the phone a hand's width from where it was. The two takes are judged together.");

/**
 * Returns the visit in progress. Out of reach the stored list may be old, so the visit's end is checked too.
 * @param {Machine} machine
 */
export const visitOf = ({ visit }) =>
  visit && (connection.isUp || Date.now() <= Date.parse(visit.ends_at)) ? visit : null;

/**
 * This is also true on the page of a second take that could not be judged.
 * @param {Machine} machine
 * @param {Recording} recording
 */
function wantsSecondTake(machine, { id, second_take_of }) {
  const visit = visitOf(machine);
  return visit?.wants_second_take && [id, second_take_of].includes(visit.recording_id);
}

/**
 * @param {Machine} machine
 * @param {number} nHealthy The number of healthy recordings so far.
 */
export function spotCard(machine, nHealthy) {
  /** @type {(title: string, words: string) => HTMLElement} */
  const card = (title, words) => h("section.card", h("div", h("h2", title), h("p", words)));
  if (visitOf(machine)?.wants_second_take) return card(t("Second take"), SECOND_SPOT);
  const spot = needsHealthyRecordings(machine) && LEARNING_SPOTS[nHealthy];
  if (spot)
    return card(t("Take {part} of {total}", { part: nHealthy + 1, total: LEARNING_SPOTS.length }), spot);
  return h("p", t("Hold the phone within a hand's width of the usual spot."));
}

/** @param {Machine} machine */
function secondTakeCard({ id, simulated }) {
  const page = `#/machines/${id}`;
  return h(
    "section.card",
    h(
      "p",
      h("b", t("One more take, a hand's width away.")),
      " ",
      t("If only the phone's position caused the Check, it goes away."),
    ),
    h(
      "div.pair",
      h("a.button.primary", { href: simulated ? page : `${page}/record` }, t("Second take")),
      h("a.button", { href: isOnRound(id) ? "#/round" : "#/" }, t("Skip")),
    ),
  );
}

/** @param {Recording} recording */
export function takesLink({ take, other_take_id }) {
  const words = take === "first" ? t("Judged together with its second take") : t("Open the first take");
  return h("nav.rows", linkRow(`#/recordings/${other_take_id}`, "microphone", words));
}

/**
 * Two takes that were judged together make one entry in the history.
 * @param {Recording[]} recordings
 */
export const historyOf = (recordings) => recordings.filter(({ take }) => take !== "first");

/** @param {string} machineId */
export const nextMachineLink = (machineId) =>
  isOnRound(machineId) ? h("a.button.primary", { href: "#/round" }, icon("round"), t("Next machine")) : null;

/**
 * @param {Recording} recording
 * @param {Machine} machine
 */
export function onwardLinks(recording, machine) {
  if (recording.sensor_id) return null;
  if (wantsSecondTake(machine, recording)) return secondTakeCard(machine);
  const next = nextMachineLink(machine.id);
  const isUnusable = recording.state === "retake";
  if (machine.simulated || !(isUnusable || needsHealthyRecordings(machine))) return next;
  const href = `#/machines/${machine.id}/record`;
  if (isUnusable) return h("a.button.primary", { href }, icon("microphone"), t("Record again"));
  return [
    h(next ? "a.button" : "a.button.primary", { href }, icon("microphone"), t("Record the next")),
    next,
  ];
}
