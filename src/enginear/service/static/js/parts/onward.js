// Where a person goes after a recording.

import { h } from "../dom.js";
import { t } from "../language.js";
import { isOnRound } from "../round.js";
import { icon } from "./icons.js";
import { needsHealthyRecordings } from "./progress.js";
import { secondTakeCard, wantsSecondTake } from "./takes.js";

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
