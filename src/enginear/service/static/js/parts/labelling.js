// Where a person says what the machine's condition really was. Nothing else teaches the model.

import { changeRecording, getRecording } from "../api.js";
import { h } from "../dom.js";
import { signed } from "../format.js";
import { t } from "../language.js";
import { codeOf } from "../problem.js";
import { redraw } from "../router.js";
import { faultInput, HEALTHY, sayFault, sayHealthy } from "./answers.js";
import { mindingModel } from "./asking.js";
import { action, form } from "./controls.js";
import { tell } from "./dialog.js";
import { forgetDraft } from "./drafts.js";
import { icon } from "./icons.js";
import { more } from "./layout.js";
import { labelWords } from "./naming.js";

/**
 * @param {Recording} recording
 * @param {Machine} machine
 * @param {Site} site
 */
export function labellingCard(recording, machine, site) {
  const { signatures, state } = recording;
  const label = recording.stopped ? "stopped" : recording.label;
  /** @type {(value: string, words: string, work: () => unknown) => HTMLElement} */
  const choice = (value, words, work) =>
    action("button", [label === value && icon("ok"), words], work, { isPressed: label === value });
  /** @param {Answer} answer */
  const answering = (answer) => say(recording, answer);
  const newFault = form(faultInput(`fault ${recording.id}`, site), "button", t("Save fault"), ({ fault }) =>
    sayFault(answering, fault, state === "alarm"),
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
      choice("healthy", HEALTHY, () => sayHealthy(answering, state === "alarm" || state === "check")),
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
