import { getSensors, getSite, removeSensor, renewSensor, startBaseline } from "../api.js";
import { h } from "../dom.js";
import { ago, dotted, figure, when } from "../format.js";
import { action } from "../parts/controls.js";
import { linkRow, more } from "../parts/layout.js";
import { badge, notice } from "../parts/status.js";
import { isAdmin, mayChange } from "../roles.js";
import { redraw } from "../router.js";
import { showCommand } from "./add-sensor.js";

const STRETCH_MS = 600_000;
const N_STRETCHES = 72;
/** @type {Record<SensorStretch["heard"] | "silent", string>} */
const HEARD_WORDS = {
  ok: "OK",
  stopped: "stopped",
  learning: "learning",
  deaf: "deaf",
  silent: "no report",
  check: "check",
  alarm: "alarm",
};

/** @type {Page} */
export async function sensorsPage() {
  const [sensors, site] = await Promise.all([getSensors(), getSite()]);
  const about = "A sensor is a small computer with a microphone. It listens to a machine day and night.";
  return {
    title: "Sensors",
    back: "#/settings",
    follows: true,
    content: [
      isAdmin() && h("nav.rows", linkRow("#/sensors/add", "add", "Add a sensor")),
      sensors.length ? sensors.map((sensor) => sensorCard(sensor, site)) : h("p.card", about),
    ],
  };
}

/**
 * @param {Sensor} sensor
 * @param {Site} site
 */
function sensorCard({ id, name, points }, site) {
  const renew = action("button", "New command", () => renewSensor(id).then(showCommand), {
    question: `Replace the token of ${name}? It cannot report until you start it with the new command.`,
  });
  const remove = action("button.danger", "Remove", () => removeSensor(id).then(redraw), {
    question: `Remove ${name}? Its recordings stay.`,
  });
  return h(
    "section.card",
    h("h2", name),
    points.map((point) => pointPart(point, site)),
    mayChange() &&
      more(`manage-${id}`, "Manage it", points.map(relearning), isAdmin() && h("div.pair", renew, remove)),
  );
}

/** @param {SensorPoint} point */
function relearning({ id, machine_name }) {
  const question = `Is ${machine_name} healthy now? The sensor forgets its sound, and any alarm.`;
  return action("button", `Learn anew: ${machine_name}`, () => startBaseline(id, "").then(redraw), {
    question,
  });
}

/**
 * @param {SensorPoint} point
 * @param {Site} site
 */
function pointPart(point, site) {
  const { id, machine_id, machine_name, state, headline, next_step, heard_at, level_db, training } = point;
  const recordingId = point.deciding_recording_id;
  const isGathering = point.hearing === "learning" && !point.uses_own_baseline && !training;
  const isSharing = state === "ok" && !point.uses_own_baseline && !training;
  const details = dotted(
    heard_at && `Reported ${ago(heard_at)}`,
    point.source,
    level_db !== null && figure(level_db, 0, " dB"),
    point.uses_own_baseline && "own baseline",
    point.knows_stop && "knows its stops",
    `machine id ${machine_id}`,
  );
  return h(
    "div.stack",
    h("div", badge(state), h("h3", machine_name), h("p", headline)),
    state !== "ok" && h("p.muted", training ? "Its model is being trained." : next_step),
    point.trouble && point.trouble !== headline && notice("unchecked", point.trouble),
    point.training_error && notice("check", point.training_error),
    lastHours(point.hours, Date.parse(site.now)),
    h("small", details),
    isGathering && mayChange() && h("a.button.primary", { href: `#/gathered/${id}` }, "Confirm its baseline"),
    isSharing &&
      mayChange() && [
        h("small", "It uses the phones' model, which is not made for a fixed microphone."),
        h("a.button", { href: `#/gathered/${id}` }, "Give it its own baseline"),
      ],
    h(
      "div.pair",
      h("a.button", { href: `#/machines/${machine_id}` }, "Open the machine"),
      recordingId && h("a.button", { href: `#/recordings/${recordingId}` }, "Hear why"),
    ),
  );
}

/**
 * The worse a stretch, the taller its bar, so that colour is not needed.
 * @param {SensorStretch[]} stretches
 * @param {number} nowMs
 */
function lastHours(stretches, nowMs) {
  const heardAt = new Map(stretches.map(({ starts_at, heard }) => [Date.parse(starts_at), heard]));
  const firstMs = (Math.floor(nowMs / STRETCH_MS) - N_STRETCHES + 1) * STRETCH_MS;
  const times = Array.from({ length: N_STRETCHES }, (_, n) => firstMs + n * STRETCH_MS);
  /** @param {number} ms */
  const heard = (ms) => heardAt.get(ms) ?? "silent";
  const bars = times.map((ms) => h(`span.${heard(ms)}`, { title: `${when(ms)}: ${HEARD_WORDS[heard(ms)]}` }));
  const words = [...new Set(times.map((ms) => HEARD_WORDS[heard(ms)]))].join(", ");
  return h("figure", h("div.hours", { "aria-hidden": "true" }, bars), h("small", `Last 12 hours: ${words}`));
}
