// Controls that correct a recording's date, move it to another machine, or delete it.

import { changeRecording, deleteRecording, moveRecording } from "../api.js";
import { h } from "../dom.js";
import { plural, t } from "../language.js";
import { redraw } from "../router.js";
import { action, destinationField, drafted, field, form, showSaved } from "./controls.js";
import { mindingModel } from "./dialog.js";

/**
 * Formats a date as the value of a datetime-local input.
 * @param {Date} date
 */
const localTime = (date) =>
  new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 16);

/** @param {Recording} recording */
export function dateForm({ id, recorded_at, time_source }) {
  const key = `date ${id}`;
  // A guessed date is not filled in, since one tap could then confirm an old file as today's.
  const value = time_source === "unknown" ? "" : localTime(new Date(recorded_at));
  const input = drafted(key, h("input", { type: "datetime-local", name: "time", required: true, value }));
  async function save() {
    const time = new Date(input.value === value ? recorded_at : input.value);
    const changes = { recorded_at: time.toISOString(), seen: { recorded_at } };
    if (!(await mindingModel((keepModel) => changeRecording(id, changes, keepModel)))) return;
    await showSaved(key);
  }
  return form(field(t("When was it recorded?"), input), "button", t("Save date"), save);
}

/**
 * @param {Recording} recording
 * @param {Machine[]} others
 */
export function moveForm({ id }, others) {
  /** @param {Record<string, string>} chosen */
  const move = ({ machine }) =>
    mindingModel((keepModel) => moveRecording(id, machine, keepModel)).then(redraw);
  return others.length > 0 && form(destinationField(others), "button", t("Move"), move);
}

/**
 * @param {Recording} recording
 * @param {Site} site
 */
export function deleteButton({ id, machine_id }, { undelete_days }) {
  async function remove() {
    const isDeleted = await mindingModel((keepModel) => deleteRecording(id, keepModel));
    if (isDeleted) location.replace(`#/machines/${machine_id}`);
  }
  const question = plural(
    "Delete this recording? It can be brought back for {n} day, and the audit log names you.",
    "Delete this recording? It can be brought back for {n} days, and the audit log names you.",
    undelete_days,
  );
  return action("button.danger", t("Delete this recording"), remove, { question });
}
