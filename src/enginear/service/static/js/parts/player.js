// Plays a recording, and another one to compare by ear: the healthy baseline, or a sister's fault.

import { getSound } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { mayChange } from "../roles.js";
import { action } from "./controls.js";
import { icon } from "./layout.js";

/** @param {{ has_talk?: boolean }} recording */
export const mayHear = ({ has_talk }) => !has_talk || mayChange();

/**
 * @param {Pick<Recording, "id" | "baseline_recording_id" | "judged_again"> & { has_talk?: boolean }} recording
 * @param {AbortSignal} signal
 * @param {string} [healthyId] The healthy recording to play. By default, the one that the verdict used.
 */
export function player(recording, signal, healthyId) {
  if (!mayHear(recording)) return h("small", t("People may be talking in it, so a viewer cannot hear it."));
  const baselineId = healthyId ?? (recording.judged_again ?? recording).baseline_recording_id;
  /** @type {[string, string][]} */
  const sounds = [[recording.id, t("Hear this")]];
  if (baselineId !== null && baselineId !== recording.id) sounds.push([baselineId, t("Hear healthy")]);
  return soundButtons(sounds, signal);
}

/**
 * @param {[id: string, words: string][]} sounds
 * @param {AbortSignal} signal
 */
function soundButtons(sounds, signal) {
  const audio = h("audio", { controls: true, hidden: true });
  signal.addEventListener("abort", () => URL.revokeObjectURL(audio.src));

  /** @type {(id: string, words: string) => HTMLElement} */
  function choice(id, words) {
    const button = action("button", [icon("play"), words], play, { isPressed: false });
    async function play() {
      const sound = await getSound(id);
      URL.revokeObjectURL(audio.src);
      Object.assign(audio, { src: URL.createObjectURL(sound), hidden: false });
      for (const other of buttons.children) other.setAttribute("aria-pressed", `${other === button}`);
      audio.play().catch(() => {}); // if the browser blocks autoplay, the person can use the controls
    }
    return button;
  }
  const choices = sounds.map(([id, words]) => choice(id, words));
  const buttons = h("div.pair", choices);
  return h("div.stack.screen-only", buttons, audio);
}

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
