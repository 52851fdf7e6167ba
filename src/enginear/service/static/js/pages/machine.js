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
import { ago, counted, dotted, relativeDay, whenRecorded } from "../format.js";
import { connection } from "../http.js";
import { URGENCY_WORDS } from "../parts/actions.js";
import { action, downloadRow, field, form } from "../parts/controls.js";
import { drafted } from "../parts/drafts.js";
import { leadWithFinding } from "../parts/finding.js";
import { icon } from "../parts/icons.js";
import { columns, linkRow } from "../parts/layout.js";
import { basisWords, titled } from "../parts/naming.js";
import { doubtLinks, modelProgress, wideBaseline, wideSensorBaseline } from "../parts/progress.js";
import { banner, notice, noticeLink, stateRow } from "../parts/status.js";
import { historyOf, visitOf } from "../parts/takes.js";
import { messageOf } from "../problem.js";
import { nHealthyWaiting } from "../queue/healthy.js";
import { mayChange } from "../roles.js";
import { isDue, isOnRound, noteRecorded } from "../round.js";
import { redraw } from "../router.js";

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
        // The server would still ask for the takes that wait on this phone.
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
        h("h2", "More"),
        moreLinks(machine),
        h("small", dotted(schedule(machine), basisWords(machine))),
      ],
    ),
  };
}

/**
 * The rest of the page works without it.
 * @param {Machine} machine
 * @param {AbortSignal} signal
 */
async function past({ id }, signal) {
  const nRows = rowsShown.get(id) ?? FIRST_ROWS;
  if (!connection.isUp) return { history: notice("unchecked", "The history shows within Wi-Fi range.") };
  try {
    const [trend, recordings] = await Promise.all([getTrend(id), latestRecordings(id, nRows + 1)]);
    return { trend: trendCard(id, trend, signal), history: historyList(id, recordings, nRows) };
  } catch (error) {
    const failure = notice("check", `The history did not load. ${messageOf(error)}`, { role: "alert" });
    return { history: [failure, action("button", "Try again", redraw)] };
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
    decided_at && !machine.wants_date && `Heard ${ago(decided_at)}`,
    last_recorded_at && last_recorded_at !== decided_at && `Last recorded ${ago(last_recorded_at)}`,
  );
  const link =
    decidingId && h("a", { href: `#/recordings/${decidingId}` }, "Open the recording", icon("next"));
  const element = banner(state, headline, h("p", next_step), times && h("small", times), link);
  if (decidingId && connection.isUp && (state === "alarm" || state === "check")) {
    // Without the finding, the banner is still right.
    getRecording(decidingId).then(
      (recording) => leadWithFinding(element, recording),
      () => {},
    );
  }
  return element;
}

/** @param {Machine} machine */
const actionLink = ({ action_id, urgency, state }) =>
  urgency && noticeLink(state, `#/actions/${action_id}`, `To do: ${URGENCY_WORDS[urgency].toLowerCase()}`);

/**
 * An Alarm or a Check would otherwise hide that nothing listens any more.
 * @param {Machine} machine
 */
const sensorTroubles = ({ sensors, headline }) =>
  sensors.map(
    ({ trouble }) => trouble && trouble !== headline && noticeLink("unchecked", "#/sensors", trouble),
  );

/** @param {Machine} machine */
function sensorLinks({ sensors }) {
  const rows = sensors.map(({ name }) => linkRow("#/sensors", "live", `Sensor: ${name}`));
  return rows.length > 0 && h("nav.rows", rows);
}

/** @param {Machine} machine */
function schedule(machine) {
  const due = isDue(machine) || !machine.due_at ? "now" : relativeDay(machine.due_at);
  return `Checked every ${counted(machine.interval_days, "day")}, due ${due}`;
}

/** @param {Machine} machine */
function microphoneLinks(machine) {
  const { id, model } = machine;
  const words = visitOf(machine)?.wants_second_take ? "Second take" : "Record";
  return h(
    "div.pair",
    h("a.button.primary", { href: `#/machines/${id}/record` }, icon("microphone"), words),
    model && h("a.button", { href: `#/machines/${id}/live` }, icon("live"), "Listen live"),
  );
}

/** @param {Machine} machine */
async function simulator(machine) {
  const { simulated_conditions } = await knownSite();
  const options = simulated_conditions.map((value) =>
    h("option", { value, selected: value === "bearing" }, value.replace("-", " ")),
  );
  /** @param {Record<string, string>} chosen */
  async function simulate({ condition }) {
    const recording = await addSimulatedRecording(machine.id, condition);
    noteRecorded();
    location.hash = `#/recordings/${recording.id}`;
  }
  const choice = field(
    "Simulate the motor as",
    drafted("condition", h("select", { name: "condition" }, options)),
  );
  return h("section.card", form(choice, "button.primary", "Record simulated sound", simulate));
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
    h("h2", "History"),
    h("nav.rows.history", historyOf(recordings.slice(0, nRows)).map(recordingRow)),
    recordings.length > nRows && action("button", "Show earlier recordings", showMore),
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
    other_take_id && "2 takes",
    before_baseline && "earlier baseline",
    caveat && "clears no alarm",
  );
  return stateRow({ href: `#/recordings/${id}`, state, title: headline, remark });
}

/** @param {Machine} machine */
function moreLinks({ id, type, type_id }) {
  const here = `#/machines/${id}`;
  return h(
    "nav.rows",
    type_id && linkRow(`#/types/${type_id}`, "sisters", `Its sisters: ${type}`),
    linkRow(`${here}/report`, "print", "Printable report"),
    linkRow(`${here}/sticker`, "sticker", "QR sticker"),
    linkRow(`${here}/model`, "learning", "Model and baseline"),
    mayChange() && linkRow(`${here}/edit`, "edit", "Machine details"),
    linkRow(`${here}/audit`, "log", "Audit log"),
    linkRow(`${here}/deleted`, "bin", "Deleted recordings"),
    downloadRow("History as CSV", () => getExport(id, "history.csv")),
    downloadRow("Labelled sound as ZIP", () => getExport(id, "labelled.zip")),
  );
}
