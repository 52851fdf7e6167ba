import { changeAction, closeAction, getRecording, knownActions, knownSite } from "../api.js";
import { h } from "../dom.js";
import { day, dotted, figure } from "../format.js";
import { connection } from "../http.js";
import { takerWords, URGENCY_WORDS } from "../parts/actions.js";
import { faultInput, sayFault, sayHealthy } from "../parts/answers.js";
import { action, field, form } from "../parts/controls.js";
import { confirmed } from "../parts/dialog.js";
import { drafted, forgetDraft } from "../parts/drafts.js";
import { facts, linkRow } from "../parts/layout.js";
import { about } from "../parts/naming.js";
import { player } from "../parts/player.js";
import { sisterCard } from "../parts/sisters.js";
import { banner } from "../parts/status.js";
import { mayChange } from "../roles.js";
import { redraw } from "../router.js";

/** @type {Page} */
export async function actionPage({ id, signal }) {
  const [actions, site] = await Promise.all([knownActions(), knownSite()]);
  const open = actions.find((one) => one.id === id);
  if (!open) {
    const content = [
      h("p.card", "This action is over."),
      h("a.button.primary", { href: "#/" }, "All machines"),
    ];
    return { title: "Action", back: "#/", content };
  }
  const recording = open.recording_id && connection.isUp ? await getRecording(open.recording_id) : null;
  return {
    title: open.machine_name,
    subtitle: about(open),
    back: "#/",
    follows: true,
    content: [
      banner(open.state, open.headline, h("p.remedy", open.first_check)),
      h(
        "section.card",
        facts({
          When: URGENCY_WORDS[open.urgency],
          "First heard": day(open.since),
          Change: open.change !== null && figure(open.change, 1, " × limit"),
        }),
        recording && player(recording, signal),
      ),
      recording && sisterCard(recording, signal),
      mayChange()
        ? [assignment(open, site), closing(open, site, recording)]
        : h("small", dotted(takerWords(open), open.work_order)),
      h(
        "nav.rows",
        open.recording_id && linkRow(`#/recordings/${open.recording_id}`, "microphone", "Open the recording"),
        linkRow(`#/machines/${open.machine_id}`, "round", "Open the machine"),
      ),
    ],
  };
}

/**
 * @param {OpenAction} open
 * @param {Site} site
 */
function assignment(open, { person }) {
  const { id, taken_at, taken_by, work_order } = open;
  const isMine = taken_at !== null && taken_by === person;
  const key = `work order ${id}`;
  const input = h("input", { name: "work_order", value: work_order, maxlength: 80, autocomplete: "off" });
  /** @param {Record<string, string>} typed */
  async function save({ work_order }) {
    await changeAction(id, { work_order });
    forgetDraft(key);
    await redraw();
  }
  const take = () => changeAction(id, { taken: !isMine }).then(redraw);
  return h(
    "section.card",
    h("h2", dotted(takerWords(open) ?? "Nobody has taken it", work_order)),
    action("button", isMine ? "Give it back" : "Take it", take),
    form(field("Work order number", drafted(key, input)), "button", "Save number", save),
  );
}

/**
 * @param {OpenAction} open
 * @param {Site} site
 * @param {Recording | null} recording
 */
function closing({ id, recording_id }, site, recording) {
  const note = drafted(`closing ${id}`, h("textarea", { name: "note", rows: 2, maxlength: 2000 }));
  /** @param {Answer} answer */
  async function close(answer) {
    await closeAction(id, { ...answer, note: note.value, recording_id });
    location.replace("#/");
  }
  async function closeUnanswered() {
    const question = "Close it without an answer? The machine keeps its state, and the model learns nothing.";
    if (await confirmed(question, "Close it")) await close({});
  }
  const heard = recording && (recording.label ?? recording.named_fault);
  const known = heard !== "healthy" && heard;
  return h(
    "section.card",
    h("h2", "Close it with what you found"),
    h("small", "Answer only if you know. The model learns from your answer."),
    field("Note", note),
    h(
      "div.pair",
      known && action("button", `Fault: ${known}`, () => close({ fault: known, confirm: true })),
      !recording?.label && action("button", "Nothing was wrong", () => sayHealthy(close, true)),
    ),
    form(faultInput(`fault ${id}`, site), "button", "Close with this fault", ({ fault }) =>
      sayFault(close, fault, true),
    ),
    action("button", "Close without an answer", closeUnanswered),
  );
}
