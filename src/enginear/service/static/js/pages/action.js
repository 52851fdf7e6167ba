import { changeAction, closeAction, getRecording, knownActions, knownSite } from "../api.js";
import { h } from "../dom.js";
import { day, dotted, figure } from "../format.js";
import { connection } from "../http.js";
import { t } from "../language.js";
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
      h("p.card", t("This action is closed.")),
      h("a.button.primary", { href: "#/" }, t("All machines")),
    ];
    return { title: t("Action"), back: "#/", content };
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
          [t("When")]: URGENCY_WORDS[open.urgency],
          [t("First heard")]: day(open.since),
          [t("Change")]: open.change !== null && t("{value} × limit", { value: figure(open.change, 1) }),
        }),
        recording && player(recording, signal),
      ),
      recording && sisterCard(recording, signal),
      mayChange()
        ? [assignment(open, site), closing(open, site, recording)]
        : h("small", dotted(takerWords(open), open.work_order)),
      h(
        "nav.rows",
        open.recording_id &&
          linkRow(`#/recordings/${open.recording_id}`, "microphone", t("Open the recording")),
        linkRow(`#/machines/${open.machine_id}`, "round", t("Open the machine")),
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
    h("h2", dotted(takerWords(open) ?? t("Nobody has taken it"), work_order)),
    action("button", isMine ? t("Give it back") : t("Take it"), take),
    form(field(t("Work order number"), drafted(key, input)), "button", t("Save number"), save),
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
    const question = t(
      "Close it without an answer? The machine keeps its state, and the model learns nothing.",
    );
    if (await confirmed(question, t("Close it"))) await close({});
  }
  const heard = recording && (recording.label ?? recording.named_fault);
  const known = heard !== "healthy" && heard;
  return h(
    "section.card",
    h("h2", t("Close it with what you found")),
    h("small", t("Answer only if you know. The model learns from your answer.")),
    field(t("Note"), note),
    h(
      "div.pair",
      known &&
        action("button", t("Fault: {fault}", { fault: known }), () => close({ fault: known, confirm: true })),
      !recording?.label && action("button", t("Nothing was wrong"), () => sayHealthy(close, true)),
    ),
    form(faultInput(`fault ${id}`, site), "button", t("Close with this fault"), ({ fault }) =>
      sayFault(close, fault, true),
    ),
    action("button", t("Close without an answer"), closeUnanswered),
  );
}
