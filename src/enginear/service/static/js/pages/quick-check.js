// One recording of an engine, judged by itself: no machine, baseline or nameplate, and nothing is kept.

import { quickCheck } from "../api.js";
import { pictureChart } from "../charts/picture.js";
import { h, put } from "../dom.js";
import { number, plural, t } from "../language.js";
import { action, field } from "../parts/controls.js";
import { findingBlock, TONES } from "../parts/evidence.js";
import { askAboutHeadset } from "../parts/headset.js";
import { icon } from "../parts/icons.js";
import { facts } from "../parts/layout.js";
import { soundPicker } from "../parts/picking.js";
import { recordSound } from "../sound/recorder.js";
import { createScope } from "../sound/scope.js";

const RECORDING_S = 10;
const CYLINDERS = [1, 2, 3, 4, 5, 6, 8, 10, 12];
const ADVICE = t(
  "Let the warm engine idle, with the bonnet open. Hold the phone still, half a metre above it and clear " +
    "of the belt and the fan. Do not talk.",
);

/** @type {Page} */
export async function quickCheckPage({ signal }) {
  const scope = createScope();
  const progress = h("progress", {
    max: RECORDING_S,
    value: 0,
    hidden: true,
    "aria-label": t("Seconds recorded"),
  });
  const counts = CYLINDERS.map((count) => h("option", { value: count }, `${count}`));
  const cylinders = h("select", h("option", { value: "" }, t("Three or more")), counts);
  const result = h("div.stack", { role: "status" });

  /** @param {File} file */
  async function check(file) {
    put(result); // the last engine's result must not stand for this one
    const evidence = await quickCheck(file, { engine: "true", cylinders: cylinders.value });
    put(result, resultCard(evidence, signal));
    result.scrollIntoView({ block: "start" });
  }

  async function record() {
    const done = new AbortController();
    const stop = () => done.abort();
    signal.addEventListener("abort", stop, { signal: done.signal });
    put(result);
    progress.hidden = false;
    try {
      const { file } = await recordSound(RECORDING_S, { scope, progress, signal: done.signal });
      stop();
      await check(file);
    } catch (error) {
      stop();
      if (!signal.aborted) await askAboutHeadset(error);
    } finally {
      scope.rest();
      progress.hidden = true;
    }
  }

  return {
    title: t("Quick check"),
    subtitle: t("Of an engine. Nothing is kept."),
    back: "#/",
    content: [
      scope.element,
      progress,
      h("p", ADVICE),
      field(t("Cylinders"), cylinders),
      action(
        "button.primary",
        [icon("microphone"), plural("Record {n} second", "Record {n} seconds", RECORDING_S)],
        record,
      ),
      h("div.stack", soundPicker(t("Upload a voice memo or video"), check)),
      result,
    ],
  };
}

/**
 * It is never green: finding nothing does not show that the engine is healthy.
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
