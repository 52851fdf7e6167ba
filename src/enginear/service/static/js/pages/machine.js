// A machine's page: its state, its trend and its history.

import {
  addSimulatedRecording,
  getExport,
  getRecording,
  getRecordings,
  getTrend,
  knownMachine,
  knownSite,
} from "../api.js";
import { trendCard } from "../charts/trend.js";
import { h } from "../dom.js";
import { ago, dotted, relativeDay, whenRecorded } from "../format.js";
import { connection } from "../http.js";
import { plural, t } from "../language.js";
import { action, drafted, field, form, optionsOf } from "../parts/controls.js";
import { leadWithFinding } from "../parts/evidence.js";
import { downloadRow } from "../parts/files.js";
import { columns, icon, linkRow } from "../parts/layout.js";
import { doubtLinks, modelProgress, wideBaseline, wideSensorBaseline } from "../parts/progress.js";
import { banner, basisWords, isTroubled, notice, noticeLink, stateRow, titled } from "../parts/status.js";
import { historyOf, visitOf } from "../parts/takes.js";
import { messageOf } from "../problem.js";
import { nHealthyWaiting } from "../queue/remarks.js";
import { mayChange } from "../roles.js";
import { isDue, isOnRound, noteRecorded } from "../round.js";
import { redraw } from "../router.js";

const TO_DO = {
  now: t("To do: now"),
  today: t("To do: today"),
  "this-week": t("To do: this week"),
  "next-round": t("To do: next round"),
};
/** @type {Partial<Record<string, string>>} */
const CONDITION_WORDS = {
  healthy: t("healthy"),
  "angular-misalignment": t("angular misalignment"),
  "parallel-misalignment": t("parallel misalignment"),
  "bowed-rotor": t("bowed rotor"),
  "broken-bars": t("broken bars"),
  bearing: t("bearing damage"),
  "rotor-unbalance": t("rotor unbalance"),
  "phase-unbalance": t("phase unbalance"),
};
const FIRST_ROWS = 5;
const MORE_ROWS = 25;
const MOST_AT_ONCE = 1000;

/** @type {Map<string, number>} */
const rowsShown = new Map();

/** @type {Page} */
export async function machinePage({ id, signal }) {
  const machine = await knownMachine(id);
  const { trend, history } = await past(machine, signal);
  const nWaiting = await nHealthyWaiting(id);
  const recorder = machine.simulated ? await simulator(machine) : microphoneLinks(machine);
  return {
    ...titled(machine),
    back: isOnRound(id) ? "#/round" : "#/",
    follows: true,
    isWide: true,
    content: columns(
      [
        // Hide the server's request for healthy recordings while some are waiting on this phone.
        machineBanner(nWaiting && machine.state === "learning" ? { ...machine, next_step: "" } : machine),
        actionLink(machine),
        sensorTroubles(machine),
        wideBaseline(id, machine.model),
        machine.sensors.map(wideSensorBaseline),
        doubtLinks(machine),
        modelProgress(machine, signal, nWaiting),
        mayChange() && recorder,
        sensorLinks(machine),
        trend,
      ],
      [
        history,
        h("h2", t("More")),
        moreLinks(machine),
        h("small", dotted(schedule(machine), basisWords(machine))),
      ],
    ),
  };
}

/**
 * Loads the trend and the history. The rest of the page works even if this fails.
 * @param {Machine} machine
 * @param {AbortSignal} signal
 */
async function past({ id }, signal) {
  const nRows = rowsShown.get(id) ?? FIRST_ROWS;
  if (!connection.isUp) return { history: notice("unchecked", t("The history shows within Wi-Fi range.")) };
  try {
    const [trend, recordings] = await Promise.all([getTrend(id), latestRecordings(id, nRows + 1)]);
    return { trend: trendCard(id, trend, signal), history: historyList(id, recordings, nRows) };
  } catch (error) {
    const failure = notice("check", t("The history did not load. {cause}", { cause: messageOf(error) }), {
      role: "alert",
    });
    return { history: [failure, action("button", t("Try again"), redraw)] };
  }
}

/**
 * @param {string} machineId
 * @param {number} nWanted
 */
async function latestRecordings(machineId, nWanted) {
  /** @type {Recording[]} */
  const recordings = [];
  for (let offset = 0; offset < nWanted && offset === recordings.length; offset += MOST_AT_ONCE) {
    recordings.push(...(await getRecordings(machineId, Math.min(nWanted - offset, MOST_AT_ONCE), offset)));
  }
  return recordings;
}

/** @param {Machine} machine */
function machineBanner(machine) {
  const { state, headline, next_step, decided_at, last_recorded_at, deciding_recording_id } = machine;
  const decidingId = state !== "ok" && deciding_recording_id;
  const times = dotted(
    decided_at && !machine.wants_date && t("Heard {ago}", { ago: ago(decided_at) }),
    last_recorded_at &&
      last_recorded_at !== decided_at &&
      t("Last recorded {ago}", { ago: ago(last_recorded_at) }),
  );
  const link =
    decidingId && h("a", { href: `#/recordings/${decidingId}` }, t("Open the recording"), icon("next"));
  const element = banner(state, headline, h("p", next_step), times && h("small", times), link);
  if (decidingId && connection.isUp && isTroubled(machine)) {
    // A failure is ignored, since the banner is correct without the finding.
    getRecording(decidingId).then(
      (recording) => leadWithFinding(element, recording),
      () => {},
    );
  }
  return element;
}

/** @param {Machine} machine */
const actionLink = ({ action_id, urgency, state }) =>
  urgency && noticeLink(state, `#/actions/${action_id}`, TO_DO[urgency]);

/**
 * Shows sensor troubles that the headline does not, since an Alarm or a Check takes their place there.
 * @param {Machine} machine
 */
const sensorTroubles = ({ sensors, headline }) =>
  sensors.map(
    ({ trouble }) => trouble && trouble !== headline && noticeLink("unchecked", "#/sensors", trouble),
  );

/** @param {Machine} machine */
function sensorLinks({ sensors }) {
  const rows = sensors.map(({ name }) => linkRow("#/sensors", "live", t("Sensor: {name}", { name })));
  return rows.length > 0 && h("nav.rows", rows);
}

/** @param {Machine} machine */
function schedule(machine) {
  const due = isDue(machine) || !machine.due_at ? t("now") : relativeDay(machine.due_at);
  return plural(
    "Checked every {n} day, due {due}",
    "Checked every {n} days, due {due}",
    machine.interval_days,
    { due },
  );
}

/** @param {Machine} machine */
function microphoneLinks(machine) {
  const { id, model } = machine;
  const words = visitOf(machine)?.wants_second_take ? t("Second take") : t("Record");
  return h(
    "div.pair",
    h("a.button.primary", { href: `#/machines/${id}/record` }, icon("microphone"), words),
    model && h("a.button", { href: `#/machines/${id}/live` }, icon("live"), t("Listen live")),
  );
}

/** @param {Machine} machine */
async function simulator(machine) {
  const { simulated_conditions } = await knownSite();
  const options = optionsOf(
    simulated_conditions.map((one) => [one, CONDITION_WORDS[one] ?? one]),
    "bearing",
  );
  /** @param {Record<string, string>} chosen */
  async function simulate({ condition }) {
    const recording = await addSimulatedRecording(machine.id, condition);
    noteRecorded();
    location.hash = `#/recordings/${recording.id}`;
  }
  const choice = field(
    t("Simulate the motor as"),
    drafted("condition", h("select", { name: "condition" }, options)),
  );
  return h("section.card", form(choice, "button.primary", t("Record simulated sound"), simulate));
}

/**
 * @param {string} machineId
 * @param {Recording[]} recordings
 * @param {number} nRows
 */
function historyList(machineId, recordings, nRows) {
  if (!recordings.length) return null;
  function showMore() {
    rowsShown.set(machineId, nRows + MORE_ROWS);
    return redraw();
  }
  return [
    h("h2", t("History")),
    h("nav.rows.history", historyOf(recordings.slice(0, nRows)).map(recordingRow)),
    recordings.length > nRows && action("button", t("Show earlier recordings"), showMore),
  ];
}

/** @param {Recording} recording */
function recordingRow({
  id,
  state,
  headline,
  recorded_at,
  time_source,
  signatures,
  before_baseline,
  caveat,
  other_take_id,
}) {
  const remark = dotted(
    whenRecorded({ recorded_at, time_source }),
    signatures.sound?.by,
    other_take_id && t("2 takes"),
    before_baseline && t("earlier baseline"),
    caveat && t("clears no alarm"),
  );
  return stateRow({ href: `#/recordings/${id}`, state, title: headline, remark });
}

/** @param {Machine} machine */
function moreLinks({ id, type, type_id }) {
  const here = `#/machines/${id}`;
  return h(
    "nav.rows",
    type_id && linkRow(`#/types/${type_id}`, "sisters", t("Its sisters: {type}", { type })),
    linkRow(`${here}/report`, "print", t("Printable report")),
    linkRow(`${here}/sticker`, "sticker", t("QR sticker")),
    linkRow(`${here}/model`, "learning", t("Model and baseline")),
    mayChange() && linkRow(`${here}/edit`, "edit", t("Machine details")),
    linkRow(`${here}/audit`, "log", t("Audit log")),
    linkRow(`${here}/deleted`, "bin", t("Deleted recordings")),
    downloadRow(t("History as CSV"), () => getExport(id, "history.csv")),
    downloadRow(t("Labelled sound as ZIP"), () => getExport(id, "labelled.zip")),
  );
}
