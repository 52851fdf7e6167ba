// A recording's note. If a colleague changed it meanwhile, the person chooses what to keep.

import { changeRecording, getRecording, recalledMachines } from "../api.js";
import { h, put } from "../dom.js";
import { signed } from "../format.js";
import { t } from "../language.js";
import { codeOf, isFinal } from "../problem.js";
import { dropRemarks, keepRemark, remarkOn } from "../queue/remarks.js";
import { mayChange } from "../roles.js";
import { basisOf, drafted, field, forgetDraft, form, showSaved } from "./controls.js";
import { ask } from "./dialog.js";
import { notice } from "./status.js";

const KEPT = t("Saved on this phone. It is sent when the server is within reach and this app is open.");

/** @param {Recording} recording */
export function noteCard({ id, machine_id, note, signatures }) {
  const signature =
    note && signatures.note ? t("Written: {signed}", { signed: signed(signatures.note) }) : undefined;
  if (!mayChange())
    return note && h("section.card", h("h2", t("Note")), h("p.typed", note), h("small", signature));
  const key = `note ${id}`;
  const unsent = remarkOn(id, "note");
  const text = drafted(key, h("textarea", { name: "note", rows: 3, maxlength: 2000 }, unsent?.text ?? note));
  const status = h(
    "div",
    { role: "status", hidden: !unsent },
    unsent && notice("unchecked", unsent.problem ?? KEPT),
  );
  async function save() {
    const seen = remarkOn(id, "note")?.seen ?? basisOf(key) ?? note;
    const machineName = recalledMachines()?.find((one) => one.id === machine_id)?.name ?? t("A recording");
    // Store the note on the phone first, since the person may close the app while a slow request is running.
    const isKept = tryToKeep({ id, machineName, kind: "note", text: text.value, seen });
    try {
      if (!(await saveNote(id, text.value, seen))) return;
    } catch (error) {
      if (isFinal(error) || !isKept || !remarkOn(id, "note")) throw error;
      forgetDraft(key);
      status.hidden = false;
      return put(status, notice("unchecked", KEPT)); // out of reach, the page cannot be redrawn
    }
    await showSaved(key);
  }
  return h("section.card", form(field(t("Note"), text, signature), "button", t("Save note"), save), status);
}

/** @param {Remark} remark */
function tryToKeep(remark) {
  try {
    keepRemark(remark);
    return true;
  } catch {
    return false;
  }
}

/**
 * Returns whether the note was saved.
 * @param {string} id
 * @param {string} note
 * @param {string} seen
 * @returns {Promise<boolean>}
 */
async function saveNote(id, note, seen) {
  try {
    await changeRecording(id, { note, seen: { note: seen } });
    dropRemarks(id, "note");
    return true;
  } catch (error) {
    if (codeOf(error) !== "changed-meanwhile") throw error;
    const { note: theirs, signatures } = await getRecording(id);
    dropRemarks(id, "note"); // the person resolves this conflict, so the queue must not send the note
    const who = signatures.note?.by ?? t("Somebody else");
    const question = [h("p", t("{who} changed the note meanwhile:", { who })), h("blockquote.typed", theirs)];
    const answer = await ask(question, { both: t("Keep both"), mine: t("Keep only mine") });
    return answer !== null && saveNote(id, answer === "both" ? `${theirs}\n${note}` : note, theirs);
  }
}
