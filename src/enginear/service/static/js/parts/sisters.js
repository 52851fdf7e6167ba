// Where a fault was learnt, and its sound.

import { h } from "../dom.js";
import { t } from "../language.js";
import { soundButtons } from "./player.js";

/**
 * @param {Recording} recording
 * @param {AbortSignal} signal
 */
export function sisterCard({ learnt_on, named_fault }, signal) {
  return learnt_on && named_fault && faultSource(named_fault, learnt_on, signal);
}

/**
 * @param {string} fault
 * @param {LearntOn} source
 * @param {AbortSignal} signal
 */
export function faultSource(fault, { machine_id, machine_name, recording_id }, signal) {
  return h(
    "section.card",
    h("p", t("“{fault}” was learnt on {machine_name}.", { fault, machine_name })),
    recording_id && soundButtons([[recording_id, t("Hear that fault")]], signal),
    h("a.button", { href: `#/machines/${machine_id}` }, t("Open that machine")),
  );
}
