// The list of what to do, most urgent first, and the page on which one action is taken and closed.

import { changeAction, closeAction, getRecording, knownActions, knownSite } from "../api.js";
import { h } from "../dom.js";
import { ago, day, dotted, figure } from "../format.js";
import { connection } from "../http.js";
import { t } from "../language.js";
import { faultField, sayFault, sayHealthy } from "../parts/answers.js";
import { action, drafted, field, form, showSaved } from "../parts/controls.js";
import { confirmed } from "../parts/dialog.js";
import { facts, linkRow } from "../parts/layout.js";
import { player, sisterCard } from "../parts/player.js";
import { about, badge, banner } from "../parts/status.js";
import { mayChange } from "../roles.js";
import { redraw } from "../router.js";

/** @type {Record<Urgency, string>} */
const URGENCY_WORDS = {
  now: t("Now"),
  today: t("Today"),
  "this-week": t("This week"),
  "next-round": t("Next round"),
};

/** @param {OpenAction} action */
const takerWords = ({ taken_at, taken_by }) =>
  taken_at && (taken_by ? t("Taken by {taken_by}", { taken_by }) : t("Taken"));

/** @param {OpenAction} action */
export function actionCard(action) {
  const { id, state, urgency, machine_name, headline, first_check, since, work_order } = action;
  const remark = dotted(
    t("First heard {ago}", { ago: ago(since) }),
    about(action),
    takerWords(action),
    work_order,
  );
  return h(
    `a.card.action.${state}`,
    { href: `#/actions/${id}` },
    badge(state, URGENCY_WORDS[urgency]),
    h("div", h("h3", machine_name), h("p", headline)),
    h("p.muted", first_check),
    h("small", remark),
  );
}

/** @type {Page} */
export async function actionsPage() {
  const actions = await knownActions();
  const caveat = t("The most urgent comes first. The list does not say how long a machine will last.");
  return {
    title: t("What to do"),
    back: "#/",
    follows: true,
    keepsScroll: true,
    content: actions.length
      ? [actions.map(actionCard), h("small", caveat)]
      : h("p.card", t("There is nothing to do.")),
  };
}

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
        ? [assignment(open, site), closing(open, recording)]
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
    await showSaved(key);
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
 * @param {Recording | null} recording
 */
function closing({ id, recording_id }, recording) {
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
    form(faultField(id, { required: true }), "button", t("Close with this fault"), ({ fault }) =>
      sayFault(close, fault, true),
    ),
    action("button", t("Close without an answer"), closeUnanswered),
  );
}
