import { knownMachine } from "../api.js";
import { h, put } from "../dom.js";
import { plural, t } from "../language.js";
import { action } from "../parts/controls.js";
import { askAboutHeadset } from "../parts/headset.js";
import { icon } from "../parts/icons.js";
import { titled } from "../parts/naming.js";
import { soundPicker } from "../parts/picking.js";
import { needsHealthyRecordings } from "../parts/progress.js";
import { spotCard, visitOf } from "../parts/takes.js";
import { nHealthyWaiting } from "../queue/healthy.js";
import { submit } from "../queue/submit.js";
import { recordSound } from "../sound/recorder.js";
import { createScope } from "../sound/scope.js";

const RECORDING_S = 10;
const ADVICE = t("Hold the phone still, with the machine at its usual speed. Do not talk.");

/** @type {Page} */
export async function recordPage({ id, signal }) {
  const [machine, nWaiting] = await Promise.all([knownMachine(id), nHealthyWaiting(id)]);
  const nHealthy = machine.n_healthy + nWaiting;
  const scope = createScope();
  const healthy = h("input", { type: "checkbox" }); // never ticked for the person: it is their word
  const progress = h("progress", {
    max: RECORDING_S,
    value: 0,
    hidden: true,
    "aria-label": t("Seconds recorded"),
  });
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
    progress.hidden = !isOn;
    cancel.hidden = !isOn;
    picker.hidden = isOn;
    put(words, isOn ? t("Recording. Hold still.") : ADVICE);
  }

  async function record() {
    const done = new AbortController();
    signal.addEventListener("abort", () => done.abort());
    showRecording(true);
    try {
      const { file, capture } = await recordSound(RECORDING_S, { scope, progress, signal: done.signal });
      done.abort();
      cancel.hidden = true; // the next page's Cancel can also take it back from the server
      await send(file, { recordedAt: Date.now(), capture });
    } catch (error) {
      done.abort();
      if (!signal.aborted) await askAboutHeadset(error);
    } finally {
      done.abort();
      scope.rest();
      showRecording(false);
    }
  }

  return {
    ...titled(machine),
    content: [
      spotCard(machine, nHealthy),
      scope.element,
      progress,
      words,
      needsHealthyRecordings(machine) && teachingCard(machine, nHealthy, healthy),
      action(
        "button.primary",
        [icon("microphone"), plural("Record {n} second", "Record {n} seconds", RECORDING_S)],
        record,
      ),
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
