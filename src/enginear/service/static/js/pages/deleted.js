// Deleted machines and recordings, which can be restored for some days.

import { getDeletedMachines, getDeletedRecordings, undeleteMachine, undeleteRecording } from "../api.js";
import { h } from "../dom.js";
import { day, dotted, signed, when } from "../format.js";
import { t } from "../language.js";
import { action } from "../parts/controls.js";
import { STATE_WORDS } from "../parts/status.js";
import { mayChange } from "../roles.js";

/** @type {Page} */
export async function deletedPage() {
  const deleted = await getDeletedMachines();
  return {
    title: t("Deleted machines"),
    back: "#/",
    content: deleted.length
      ? h("div.rows", deleted.map(deletedMachineRow))
      : h("p.card", t("No machine is deleted.")),
  };
}

/** @param {DeletedMachine} machine */
function deletedMachineRow(machine) {
  const { id, name, place } = machine;
  const bringBack = () => undeleteMachine(id).then(() => location.replace(`#/machines/${id}`));
  return deletedRow(h("strong", dotted(name, place)), machine, bringBack);
}

/**
 * Lists those of one machine or, without an id, of the whole site.
 * @type {Page}
 */
export async function deletedRecordingsPage({ id }) {
  const deleted = await getDeletedRecordings(id);
  return {
    title: t("Deleted recordings"),
    back: id ? `#/machines/${id}` : "#/settings",
    content: deleted.length
      ? h("div.rows", deleted.map(deletedRecordingRow))
      : h("p.card", t("No recording is deleted.")),
  };
}

/** @param {DeletedRecording} recording */
function deletedRecordingRow(recording) {
  const { id, machine_name, recorded_at, state } = recording;
  const bringBack = () => undeleteRecording(id).then(() => location.replace(`#/recordings/${id}`));
  const title = [
    h("strong", dotted(STATE_WORDS[state], machine_name)),
    h("small", t("Recorded: {time}", { time: when(recorded_at) })),
  ];
  return deletedRow(title, recording, bringBack);
}

/** @type {(title: Content, deleted: DeletedMachine | DeletedRecording, bringBack: () => unknown) => HTMLElement} */
function deletedRow(title, { deleted_at, deleted_by, kept_until }, bringBack) {
  const deletion = h("small", t("Deleted: {signed}", { signed: signed({ by: deleted_by, at: deleted_at }) }));
  const kept = h("small", t("Kept until {day}", { day: day(kept_until) }));
  return h(
    "div.row",
    h("div", title, deletion, kept),
    mayChange() && action("button", t("Bring back"), bringBack),
  );
}
