// A note or a fault's name while it waits on the phone.

import { recalledSite } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { dropRemarks, keepRemark, remarkOn } from "../queue/remarks.js";
import { sendAll } from "../queue/sending.js";
import { redraw } from "../router.js";
import { action, field, form } from "./controls.js";
import { drafted, forgetDraft } from "./drafts.js";
import { notice } from "./status.js";

const KINDS = { fault: t("Fault"), note: t("Note") };

/**
 * For a recording that waits too. Its drafts have the keys of the recording's own page, which follows.
 * @param {UnsentRecording} unsent
 */
export function remarksForm({ id, machineName, label }) {
  const saved = { fault: remarkOn(id, "fault")?.text ?? "", note: remarkOn(id, "note")?.text ?? "" };
  const attributes = { maxlength: 60, list: "faults", autocomplete: "off", autocapitalize: "none" };
  const fault = h("input", { name: "fault", value: saved.fault, ...attributes });
  const note = h("textarea", { name: "note", rows: 3, maxlength: 2000 }, saved.note);
  const known = recalledSite()?.faults.map((value) => h("option", { value }));

  /** @param {Record<string, string>} typed */
  function save(typed) {
    for (const kind of /** @type {Remark["kind"][]} */ (Object.keys(KINDS))) {
      const text = typed[kind].trim();
      if (text) keepRemark({ id, machineName, kind, text, seen: kind === "note" ? "" : label });
      else dropRemarks(id, kind);
      forgetDraft(`${kind} ${id}`);
    }
    sendAll();
    return redraw();
  }
  const fields = [
    field(
      t("Fault"),
      drafted(`fault ${id}`, fault),
      t("Name one only if you know. The model learns from it."),
    ),
    h("datalist", { id: "faults" }, known),
    field(t("Note"), drafted(`note ${id}`, note)),
  ];
  return h(
    "section.card",
    h("h2", t("What did you find?")),
    form(fields, "button", t("Save on this phone"), save),
    (saved.fault || saved.note) && notice("unchecked", t("Saved. It is sent with the recording.")),
  );
}

/** @param {string} id */
export const remarkLines = (id) =>
  [remarkOn(id, "fault"), remarkOn(id, "note")].map((remark) => remark && remarkLine(remark));

/** @param {Remark} remark */
const remarkLine = ({ kind, text }) => h("p.typed", h("b", `${KINDS[kind]}: `), text);

/**
 * One whose recording the server has already.
 * @param {Remark} remark
 */
export function remarkCard(remark) {
  const { id, kind, machineName, problem, refusal } = remark;
  function sendAgain() {
    keepRemark({ ...remark, problem: undefined, refusal: undefined, isConfirmed: isAmbiguous });
    return sendAll().then(redraw);
  }
  function discard() {
    dropRemarks(id, kind);
    return redraw();
  }
  const isAmbiguous = refusal === "ambiguous-label";
  const question = t("Discard these words? They are not kept anywhere.");
  return h(
    "section.card",
    h("h2", machineName),
    remarkLine(remark),
    problem && notice("alarm", problem),
    h(
      "div.pair",
      action("button", isAmbiguous ? t("It is a fault") : t("Send now"), sendAgain),
      h("a.button", { href: `#/recordings/${id}` }, t("Open the recording")),
    ),
    action("button.danger", t("Discard"), discard, { question }),
  );
}
