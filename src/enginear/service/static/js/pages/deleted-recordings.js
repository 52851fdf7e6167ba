import { getDeletedRecordings, undeleteRecording } from "../api.js";
import { h } from "../dom.js";
import { day, dotted, signed, when } from "../format.js";
import { t } from "../language.js";
import { action } from "../parts/controls.js";
import { STATE_WORDS } from "../parts/status.js";
import { mayChange } from "../roles.js";

/**
 * Of one machine, or without an id of the whole site.
 * @type {Page}
 */
export async function deletedRecordingsPage({ id }) {
  const deleted = await getDeletedRecordings(id);
  return {
    title: t("Deleted recordings"),
    back: id ? `#/machines/${id}` : "#/settings",
    content: deleted.length
      ? h("div.rows", deleted.map(deletedRow))
      : h("p.card", t("No recording is deleted.")),
  };
}

/** @param {DeletedRecording} recording */
function deletedRow({ id, machine_name, recorded_at, state, deleted_at, deleted_by, kept_until }) {
  const bringBack = () => undeleteRecording(id).then(() => location.replace(`#/recordings/${id}`));
  return h(
    "div.row",
    h(
      "div",
      h("strong", dotted(STATE_WORDS[state], machine_name)),
      h("small", t("Recorded: {time}", { time: when(recorded_at) })),
      h("small", t("Deleted: {signed}", { signed: signed({ by: deleted_by, at: deleted_at }) })),
      h("small", t("Kept until {day}", { day: day(kept_until) })),
    ),
    mayChange() && action("button", t("Bring back"), bringBack),
  );
}
