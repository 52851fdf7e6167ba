// Lists and adds sensors.

import {
  addSensor,
  getMachines,
  getSensors,
  getSite,
  removeSensor,
  renewSensor,
  startBaseline,
} from "../api.js";
import { h } from "../dom.js";
import { ago, dotted, figure, when } from "../format.js";
import { t } from "../language.js";
import { action, field, form, machineChoices } from "../parts/controls.js";
import { tell } from "../parts/dialog.js";
import { linkRow, more } from "../parts/layout.js";
import { badge, notice } from "../parts/status.js";
import { Problem } from "../problem.js";
import { isAdmin, mayChange } from "../roles.js";
import { redraw } from "../router.js";

const STRETCH_MS = 600_000;
const N_STRETCHES = 72;
/** @type {Record<SensorStretch["heard"] | "silent", string>} */
const HEARD_WORDS = {
  ok: t("OK"),
  stopped: t("stopped"),
  learning: t("learning"),
  deaf: t("no sound"),
  silent: t("no report"),
  check: t("check"),
  alarm: t("alarm"),
};

/** @type {Page} */
export async function sensorsPage() {
  const [sensors, site] = await Promise.all([getSensors(), getSite()]);
  const explanation = t(
    "A sensor is a small computer with a microphone. It listens to a machine day and night.",
  );
  return {
    title: t("Sensors"),
    back: "#/settings",
    follows: true,
    content: [
      isAdmin() && h("nav.rows", linkRow("#/sensors/add", "add", t("Add a sensor"))),
      sensors.length ? sensors.map((sensor) => sensorCard(sensor, site)) : h("p.card", explanation),
    ],
  };
}

/**
 * @param {Sensor} sensor
 * @param {Site} site
 */
function sensorCard({ id, name, points }, site) {
  const renew = action("button", t("New command"), () => renewSensor(id).then(showCommand), {
    question: t("Replace the token of {name}? It cannot report until you start it with the new command.", {
      name,
    }),
  });
  const remove = action("button.danger", t("Remove"), () => removeSensor(id).then(redraw), {
    question: t("Remove {name}? Its recordings stay.", { name }),
  });
  return h(
    "section.card",
    h("h2", name),
    points.map((point) => pointPart(point, site)),
    mayChange() &&
      more(`manage-${id}`, t("Manage it"), points.map(relearning), isAdmin() && h("div.pair", renew, remove)),
  );
}

/** @param {SensorPoint} point */
function relearning({ id, machine_name }) {
  const question = t(
    "Is {machine_name} healthy now? The sensor learns its sound again, and any alarm is cleared.",
    {
      machine_name,
    },
  );
  return action(
    "button",
    t("Learn anew: {machine_name}", { machine_name }),
    () => startBaseline(id, "").then(redraw),
    {
      question,
    },
  );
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
    heard_at && t("Reported {ago}", { ago: ago(heard_at) }),
    point.source,
    level_db !== null && figure(level_db, 0, " dB"),
    point.uses_own_baseline && t("own baseline"),
    point.knows_stop && t("recognises a stopped machine"),
    t("machine id {machine_id}", { machine_id }),
  );
  return h(
    "div.stack",
    h("div", badge(state), h("h3", machine_name), h("p", headline)),
    state !== "ok" && h("p.muted", training ? t("Its model is being trained.") : next_step),
    point.trouble && point.trouble !== headline && notice("unchecked", point.trouble),
    point.training_error && notice("check", point.training_error),
    lastHours(point.hours, Date.parse(site.now)),
    h("small", details),
    isGathering &&
      mayChange() &&
      h("a.button.primary", { href: `#/gathered/${id}` }, t("Confirm its baseline")),
    isSharing &&
      mayChange() && [
        h("small", t("It uses the phones' model, which is not made for a fixed microphone.")),
        h("a.button", { href: `#/gathered/${id}` }, t("Give it its own baseline")),
      ],
    h(
      "div.pair",
      h("a.button", { href: `#/machines/${machine_id}` }, t("Open the machine")),
      recordingId && h("a.button", { href: `#/recordings/${recordingId}` }, t("Hear why")),
    ),
  );
}

/**
 * Draws a bar for every ten minutes. A worse state has a taller bar, so it can be read without colour.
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
  return h(
    "figure",
    h("div.hours", { "aria-hidden": "true" }, bars),
    h("small", t("Last 12 hours: {words}", { words })),
  );
}

/** @type {Page} */
export async function addSensorPage() {
  const [machines, site] = await Promise.all([getMachines(), getSite()]);
  const ticks = machineChoices(machines).map(([name, words]) =>
    h("label.tick", h("input", { type: "checkbox", name }), h("span", words)),
  );
  /** @param {Record<string, string>} typed */
  async function add({ name, ...ticked }) {
    const machineIds = Object.keys(ticked);
    if (!machineIds.length) throw new Problem(t("Choose the machine that it listens to."), "no-machine");
    await showCommand(await addSensor(name, machineIds));
    location.hash = "#/sensors";
  }
  const fields = [
    field(t("Sensor's name"), h("input", { name: "name", required: true, maxlength: 80 })),
    h("div", { role: "group", "aria-label": t("Machines") }, h("h2", t("It listens to")), ticks),
  ];
  return {
    title: t("Add a sensor"),
    back: "#/sensors",
    content: [
      !site.is_shared &&
        notice(
          "check",
          t("The server is not open to the network, so a sensor must run on the same computer."),
        ),
      h("section.card", form(fields, "button.primary", t("Make the command"), add)),
    ],
  };
}

/** @param {NewSensor} sensor */
function showCommand({ name, command, config }) {
  return tell([
    h("h2", t("Start {name}", { name })),
    config && copyable(t("Save this as sensor.toml, and check each channel"), config),
    copyable(t("Run this on the sensor's computer"), command),
    !config && h("small", t("To choose a microphone, add --device and part of its name.")),
    h("small", t("The command holds the sensor's token. It is shown only once.")),
  ]);
}

/** @type {(label: string, text: string) => Content} */
function copyable(label, text) {
  const box = h("textarea", { readonly: true, rows: 5 }, text);
  async function copy() {
    box.select();
    await navigator.clipboard.writeText(text);
    button.textContent = t("Copied");
  }
  const button = action("button", t("Copy"), copy);
  return [field(label, box), button];
}
