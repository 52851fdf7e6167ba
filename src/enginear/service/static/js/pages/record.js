// Records a machine, or makes a quick check of an engine.

import { knownMachine, quickCheck } from "../api.js";
import { pictureChart } from "../charts/picture.js";
import { h, put } from "../dom.js";
import { number, t } from "../language.js";
import { field, optionsOf } from "../parts/controls.js";
import { findingBlock, TONES } from "../parts/evidence.js";
import { soundPicker } from "../parts/files.js";
import { facts } from "../parts/layout.js";
import { needsHealthyRecordings } from "../parts/progress.js";
import { titled } from "../parts/status.js";
import { spotCard, visitOf } from "../parts/takes.js";
import { nHealthyWaiting } from "../queue/remarks.js";
import { submit } from "../queue/sending.js";
import { createRecorder } from "../sound/recorder.js";

const ADVICE = t("Hold the phone still, with the machine at its usual speed. Do not talk.");
const CYLINDERS = [1, 2, 3, 4, 5, 6, 8, 10, 12];
const ENGINE_ADVICE = t(
  "Let the warm engine idle, with the bonnet open. Hold the phone still, half a metre above it and clear " +
    "of the belt and the fan. Do not talk.",
);

/** @type {Page} */
export async function recordPage({ id, signal }) {
  const [machine, nWaiting] = await Promise.all([knownMachine(id), nHealthyWaiting(id)]);
  const nHealthy = machine.n_healthy + nWaiting;

  // Never pre-ticked: only a person can say that it is healthy.
  const healthy = h("input", { type: "checkbox" });
  const words = h("p", { role: "status" }, ADVICE);
  const cancel = h("a.button", { href: `#/machines/${id}`, hidden: true }, t("Cancel"));
  const picker = h("div.stack", soundPicker(t("Upload a voice memo or video"), send));

  /**
   * @param {File} file
   * @param {RecordingDetails} details
   */
  async function send(file, details) {
    const label = healthy.checked ? "healthy" : null;
    const secondTakeOf = visitOf(machine)?.recording_id ?? null;
    const page = await submit(machine, file, { ...details, label, secondTakeOf });
    if (!signal.aborted) location.replace(page);
  }

  /** @param {boolean} isOn */
  function showRecording(isOn) {
    cancel.hidden = !isOn;
    picker.hidden = isOn;
    put(words, isOn ? t("Recording. Hold still.") : ADVICE);
  }

  const recorder = createRecorder(signal, showRecording, (file, capture) => {
    cancel.hidden = true; // the next page has its own Cancel, which also deletes the server's copy
    return send(file, { recordedAt: Date.now(), capture });
  });

  return {
    ...titled(machine),
    content: [
      spotCard(machine, nHealthy),
      recorder.display,
      words,
      needsHealthyRecordings(machine) && teachingCard(machine, nHealthy, healthy),
      recorder.button,
      cancel,
      picker,
    ],
  };
}

/**
 * @param {Machine} machine
 * @param {number} nHealthy
 * @param {HTMLInputElement} checkbox
 */
function teachingCard({ n_healthy_needed }, nHealthy, checkbox) {
  const count =
    nHealthy < n_healthy_needed
      ? ` (${t("{part} of {total}", { part: nHealthy + 1, total: n_healthy_needed })})`
      : "";
  const words = t("The machine is running well: learn from this") + count;
  return h("div.card", h("label.tick", checkbox, words));
}

/**
 * Judges one recording of an engine by itself, with no machine or baseline. Nothing is stored.
 * @type {Page}
 */
export async function quickCheckPage({ signal }) {
  const counts = optionsOf(CYLINDERS.map((count) => [count, count]));
  const cylinders = h("select", optionsOf([["", t("Three or more")]]), counts);
  const result = h("div.stack", { role: "status" });

  /** @param {File} file */
  async function check(file) {
    put(result); // the previous engine's result must not be taken for this one's
    const evidence = await quickCheck(file, { engine: "true", cylinders: cylinders.value });
    put(result, resultCard(evidence, signal));
    result.scrollIntoView({ block: "start" });
  }

  const recorder = createRecorder(signal, (isOn) => isOn && put(result), check);

  return {
    title: t("Quick check"),
    subtitle: t("Of an engine. Nothing is kept."),
    back: "#/",
    content: [
      recorder.display,
      h("p", ENGINE_ADVICE),
      field(t("Cylinders"), cylinders),
      recorder.button,
      h("div.stack", soundPicker(t("Upload a voice memo or video"), check)),
      result,
    ],
  };
}

/**
 * The result is never green, since finding nothing does not show that the engine is healthy.
 * @param {Evidence} evidence
 * @param {AbortSignal} signal
 */
function resultCard({ headline, severity, findings, speed_hz, firing_hz, pictures, notes }, signal) {
  const isTitled = findings.some(({ title }) => headline.includes(title));
  return h(
    "section.card.evidence",
    !isTitled && h(`div.finding.${TONES[severity]}`, h("h3", headline)),
    findings.map(findingBlock),
    pictureChart(pictures[0], signal),
    facts({
      [t("Speed")]: speed_hz && t("{rpm} rpm", { rpm: Math.round(60 * speed_hz) }),
      [t("Firings")]: firing_hz && t("{hz} a second", { hz: number(firing_hz, 1) }),
    }),
    notes.map((note) => h("small", note)),
  );
}
