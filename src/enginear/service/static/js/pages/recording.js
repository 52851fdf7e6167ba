// A recording's page: its verdict, its evidence, and the person's answer.

import { getMachine, getOriginal, getRecording, knownMachines, knownSite } from "../api.js";
import { h } from "../dom.js";
import { dotted, figure, signed, whenRecorded } from "../format.js";
import { t } from "../language.js";
import { labellingCard } from "../parts/answers.js";
import { dateForm, deleteButton, moveForm } from "../parts/corrections.js";
import { evidenceCard, leadWithFinding } from "../parts/evidence.js";
import { downloadRow } from "../parts/files.js";
import { columns, facts, more } from "../parts/layout.js";
import { noteCard } from "../parts/note.js";
import { noteSeen } from "../parts/notices.js";
import { mayHear, player, sisterCard } from "../parts/player.js";
import { modelProgress, wideBaseline, wideSensorBaseline } from "../parts/progress.js";
import { banner, isTroubled, notice, noticeLink, STAGE_WORDS, titled } from "../parts/status.js";
import { onwardLinks, takesLink } from "../parts/takes.js";
import { waiting } from "../queue/storage.js";
import { mayChange } from "../roles.js";
import { unsentView } from "./unsent.js";

/** @type {Page} */
export async function recordingPage({ id, signal }) {
  const unsent = (await waiting()).find((unsent) => unsent.id === id);
  if (unsent) return unsentView(unsent);

  const [recording, machines, site] = await Promise.all([getRecording(id), knownMachines(), knownSite()]);
  const machine = await getMachine(recording.machine_id);
  noteSeen(id);
  if (recording.other_take_id) noteSeen(recording.other_take_id);
  const isUsable = (recording.judged_again ?? recording).heard_as !== "retake";
  const isUndated =
    recording.time_source === "unknown" || (machine.wants_date && machine.deciding_recording_id === id);
  const verdict = verdictBanner(recording);
  if (isUsable && recording.take !== "first") leadWithFinding(verdict, recording);
  const others = machines.filter((other) => other.id !== machine.id && other.simulated === machine.simulated);
  const corrections = [
    !isUndated && dateForm(recording),
    moveForm(recording, others),
    deleteButton(recording, site),
  ];
  return {
    ...titled(machine),
    follows: true,
    isWide: true,
    content: columns(
      [
        verdict,
        warnings(recording, machine),
        sisterCard(recording, signal),
        mayChange() && isUndated && h("section.card", dateForm(recording)),
        mayChange() && onwardLinks(recording, machine),
        isUsable ? evidenceCard(recording, signal) : h("section.card", player(recording, signal)),
      ],
      [
        modelProgress(machine, signal),
        mayChange() && isUsable && labellingCard(recording, machine),
        recording.take === "second" && takesLink(recording),
        noteCard(recording),
        h(
          "section.card.folds",
          more("about", t("About this recording"), details(recording)),
          mayChange() && more("correct", t("Correct or delete it"), corrections),
        ),
        mayHear(recording) &&
          h(
            "div.rows",
            downloadRow(t("Download the sound"), () => getOriginal(id)),
          ),
      ],
    ),
  };
}

/** @param {Recording} recording */
function verdictBanner(recording) {
  const { state, headline, advice, signatures, judged_again } = recording;
  const { model_version } = judged_again ?? recording;
  const source = dotted(
    whenRecorded(recording),
    signatures.sound?.by,
    recording.other_take_id && t("2 takes"),
    model_version !== null && t("Model version {version}", { version: model_version }),
  );
  const stayed =
    recording.take === "second" &&
    state === "check" &&
    h("p.remedy", t("The second take differed too. Inspect the machine."));
  const answer =
    recording.label && signatures.label && t("Answered: {signed}", { signed: signed(signatures.label) });
  return banner(
    state,
    headline,
    h("p", advice),
    stayed,
    h("small", source),
    !mayChange() && h("small", answer),
  );
}

/**
 * @param {Recording} recording
 * @param {Machine} machine
 */
function warnings(recording, machine) {
  const { doubt, caveat, reading_notes, capture, judged_again, heard_headline, model_version } = recording;
  const isProcessed = capture.echoCancellation || capture.noiseSuppression || capture.autoGainControl;
  const sensor = machine.sensors.find(({ id, model }) => id === recording.sensor_id && model);
  const wasSaidOtherwise =
    judged_again &&
    !judged_again.together_with &&
    model_version &&
    model_version !== judged_again.model_version &&
    judged_again.heard_headline !== heard_headline;
  return [
    [doubt, caveat].map((warning) => warning && notice("check", warning)),
    recording.take === "first" ? takesLink(recording) : machineNotice(recording, machine),
    recording.state === "ok" &&
      !recording.label &&
      (sensor ? wideSensorBaseline(sensor) : wideBaseline(machine.id, machine.model)),
    wasSaidOtherwise &&
      notice(
        "unchecked",
        t("Model version {model_version} first said: {heard_headline}.", { model_version, heard_headline }),
      ),
    reading_notes.map((note) => notice("unchecked", note)),
    isProcessed &&
      notice("unchecked", t("This phone kept its speech processing on, which can hide a fault.")),
  ];
}

/**
 * Explains why this recording's state may differ from the machine's current state.
 * @param {Recording} recording
 * @param {Machine} machine
 */
function machineNotice({ id, before_baseline, recorded_at, state }, machine) {
  /** @param {string} words */
  const link = (words) =>
    noticeLink(
      machine.state,
      `#/machines/${machine.id}`,
      `${words} ${t("The machine now: {headline}.", { headline: machine.headline })}`,
    );
  if (machine.wants_date && machine.deciding_recording_id === id) {
    return notice(
      "check",
      t("Its date is in doubt, so the machine is at Check. Say below when it was recorded."),
    );
  }
  if (before_baseline) return link(t("This is from before the new baseline."));
  const isDeciding = machine.deciding_recording_id === id;
  if (recorded_at !== machine.last_recorded_at && !isDeciding)
    return link(t("This is not the latest recording."));
  if (!isTroubled(machine) || machine.state === state) return null;
  if (!isDeciding) return link(t("This recording does not end the machine's Alarm or Check."));
  return notice(
    "check",
    t("{headline}. If it is repaired, answer “It is healthy”.", { headline: machine.headline }),
  );
}

/** @param {Recording} recording */
function details(recording) {
  const { name, stage, wear, capture, signatures } = recording;
  const { verdict } = recording.judged_again ?? recording;
  return [
    facts({
      [t("Length")]: figure(recording.verdict.duration_s, 1, " s"),
      [t("Level")]: figure(recording.verdict.level_db, 0, " dB"),
      [t("Change")]: verdict.change != null && t("{value} × limit", { value: figure(verdict.change, 2) }),
      [t("Wear")]: stage && STAGE_WORDS[stage],
    }),
    wear && h("p", wear),
    facts({
      [t("Microphone")]: capture.microphone,
      [t("File")]: !capture.microphone && name,
      [t("Date given")]: signatures.recorded_at && signed(signatures.recorded_at),
    }),
  ];
}
