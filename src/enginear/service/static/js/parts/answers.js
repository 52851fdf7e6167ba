// Lets a person say what the machine's condition really was. The model learns only from these answers.

import { changeRecording, getRecording, recalledSite } from "../api.js";
import { h } from "../dom.js";
import { signed } from "../format.js";
import { t } from "../language.js";
import { codeOf, messageOf } from "../problem.js";
import { redraw } from "../router.js";
import { action, datalist, drafted, field, forgetDraft, form } from "./controls.js";
import { ask, confirmed, mindingModel, tell, withConfirmation } from "./dialog.js";
import { icon, more } from "./layout.js";
import { isTroubled, labelWords } from "./status.js";

const DOUBT = t("Is the machine really healthy? Sounds like this one will no longer raise an alarm.");
export const FAULT_NAME = { maxlength: 60, autocapitalize: "none" };
const HEALTHY = t("It is healthy");

/**
 * @param {(answer: Answer) => Promise<unknown>} say
 * @param {boolean} isInDoubt
 */
export async function sayHealthy(say, isInDoubt) {
  if (isInDoubt && !(await confirmed(DOUBT, HEALTHY))) return;
  await withConfirmation((confirm) => say({ label: "healthy", confirm }), "may-be-faulty", HEALTHY);
}

/**
 * Saves a fault. If its name means healthy, or may do so, the person is asked what they meant.
 * @param {(answer: Answer) => Promise<unknown>} say
 * @param {string} fault As typed, so it may be "OK" or "kein Fehler".
 * @param {boolean} isInDoubt
 */
export async function sayFault(say, fault, isInDoubt) {
  try {
    await say({ fault });
  } catch (error) {
    const code = codeOf(error);
    if (code !== "means-healthy" && code !== "ambiguous-label") throw error;
    /** @type {Record<string, string>} */
    const answers = { healthy: HEALTHY };
    if (code === "ambiguous-label") answers.fault = t("It is a fault");
    const answer = await ask(messageOf(error), answers);
    if (answer === "healthy") await sayHealthy(say, isInDoubt);
    if (answer === "fault") await say({ fault, confirm: true });
  }
}

/**
 * A field named "fault", which suggests the fault names that the site already uses.
 * @param {string} id The id of the recording or the action, which names the draft.
 * @param {Attributes} attributes
 * @param {string} [hint]
 */
export function faultField(id, attributes, hint) {
  const input = h("input", {
    name: "fault",
    list: "faults",
    autocomplete: "off",
    ...FAULT_NAME,
    ...attributes,
  });
  return [
    field(t("Fault"), drafted(`fault ${id}`, input), hint),
    datalist("faults", recalledSite()?.faults ?? []),
  ];
}

/**
 * @param {Recording} recording
 * @param {Machine} machine
 */
export function labellingCard(recording, machine) {
  const { signatures, state } = recording;
  const label = recording.stopped ? "stopped" : recording.label;
  /** @type {(value: string, words: string, work: () => unknown) => HTMLElement} */
  const choice = (value, words, work) =>
    action("button", [label === value && icon("ok"), words], work, { isPressed: label === value });
  /** @param {Answer} answer */
  const answering = (answer) => say(recording, answer);
  const newFault = form(
    faultField(recording.id, { required: true }),
    "button",
    t("Save fault"),
    ({ fault }) => sayFault(answering, fault, state === "alarm"),
  );
  const hasFault = recording.label !== null && label !== "healthy";
  return h(
    "section.card",
    h("h2", t("What did you find?")),
    label && signatures.label
      ? h("small", t("Answered: {signed}", { signed: signed(signatures.label) }))
      : h("small", t("Answer only if you know. The model learns from your answer.")),
    h(
      "div.pair",
      choice("healthy", HEALTHY, () => sayHealthy(answering, isTroubled(recording))),
      recording.sensor_id &&
        choice("stopped", t("It stood still"), () => say(recording, { label: "stopped" })),
      knownFaults(recording, machine).map((fault) =>
        choice(fault, t("Fault: {fault}", { fault }), () => say(recording, { fault, confirm: true })),
      ),
    ),
    more("new-fault", t("Name a new fault"), newFault),
    label &&
      h(
        "div.pair",
        action("button", t("Take the answer back"), () => say(recording, { label: null })),
        hasFault && h("a.button", { href: "#/faults" }, t("Rename the fault")),
      ),
  );
}

/**
 * @param {Recording} recording
 * @param {RecordingChanges} answer
 */
async function say({ id, label }, answer) {
  try {
    await mindingModel((keepModel) => changeRecording(id, { ...answer, seen: { label } }, keepModel));
    forgetDraft(`fault ${id}`);
  } catch (error) {
    if (codeOf(error) !== "changed-meanwhile") throw error;
    const now = await getRecording(id);
    const who = now.signatures.label?.by ?? t("Somebody else");
    const what = now.label
      ? t("{who} answered “{label}” meanwhile.", { who, label: labelWords(now.label) })
      : t("{who} took the answer back meanwhile.", { who });
    await tell(`${what} ${t("Your answer is not saved. Give it again if you are sure.")}`);
  }
  await redraw();
}

/**
 * @param {Recording} recording
 * @param {Machine} machine
 */
function knownFaults(recording, { model, sensors }) {
  const models = [model, ...sensors.map((sensor) => sensor.model)].filter((one) => one !== null);
  const healthy = ["healthy", ...models.flatMap((one) => one.healthy_labels)];
  const taught = models.flatMap((one) => one.conditions.map((condition) => condition.label));
  const labels = [recording.label, recording.named_fault, ...taught].filter((label) => label != null);
  return [...new Set(labels)].filter((label) => !healthy.includes(label));
}
