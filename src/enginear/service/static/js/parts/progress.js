// Shows how far a machine's model has come: the recordings it needs, its training, and its warnings.

import { getMachine } from "../api.js";
import { h } from "../dom.js";
import { plural, t } from "../language.js";
import { pause } from "../pause.js";
import { refresh } from "../router.js";
import { notice, noticeLink } from "./status.js";

const POLL_MS = 1000;
const PROVISIONAL = t(
  "Provisional: it has not yet heard this machine healthy on several days, so expect some false alarms.",
);

/**
 * This is also true after a failed training, since one of the recordings may have been unusable.
 * @param {Machine} machine
 */
export const needsHealthyRecordings = ({ model, training }) => !model && !training;

/**
 * @param {Machine} machine
 * @param {AbortSignal} signal
 * @param {number} [nWaiting] The number of healthy recordings that wait on this phone.
 */
export function modelProgress(machine, signal, nWaiting = 0) {
  if (machine.training) refreshWhenTrained(machine, signal);
  const fallback = machine.model ? `${t("The last good model is still in use.")} ` : "";
  // A machine with a sensor needs no model for phones, unless somebody has begun to record one.
  const isLeftToSensor =
    machine.n_healthy + nWaiting === 0 && machine.machine_id === machine.id && machine.sensors.length > 0;
  const isCounting = !machine.model && machine.n_healthy < machine.n_healthy_needed && !isLeftToSensor;
  return [
    isCounting && healthyCount(machine, nWaiting),
    machine.training && notice("learning", t("Learning from your answers…")),
    machine.training_error &&
      notice("alarm", `${t("Learning failed.")} ${fallback}${machine.training_error}`),
    machine.model?.provisional && notice("learning", PROVISIONAL),
  ];
}

/**
 * Warns that the healthy recordings differ too much, and links to the page that starts a new baseline.
 * @param {string} pointId
 * @param {ModelVersion | null} model
 * @param {string} [lead]
 */
export function wideBaseline(pointId, model, lead = t("An OK means little on this machine.")) {
  if (!model?.wide_baseline) return null;
  const words = [h("b", lead), ` ${model.wide_baseline} `, t("Start a new baseline first.")];
  return noticeLink("check", `#/machines/${pointId}/model`, words);
}

/** @param {MachineSensor} sensor */
export const wideSensorBaseline = ({ point_id, model, name }) =>
  wideBaseline(point_id, model, t("An OK means little from the sensor “{name}”.", { name }));

/** @param {Machine} machine */
export const doubtLinks = ({ doubts }) =>
  doubts.map(({ recording_id, warning }) => noticeLink("check", `#/recordings/${recording_id}`, warning));

/**
 * @param {Machine} machine
 * @param {number} nWaiting
 */
export function healthyCount({ n_healthy: nOnServer, n_healthy_needed }, nWaiting) {
  const n_healthy = Math.min(nOnServer + nWaiting, n_healthy_needed);
  return h(
    "div.card",
    h(
      "strong",
      plural("{part} of {n} healthy recording", "{part} of {n} healthy recordings", n_healthy_needed, {
        part: n_healthy,
      }),
    ),
    h("progress", { value: n_healthy, max: n_healthy_needed, "aria-label": t("Healthy recordings") }),
    nWaiting > 0 &&
      h("small", plural("With {n} waiting on this phone.", "With {n} waiting on this phone.", nWaiting)),
  );
}

/**
 * @param {Machine} machine
 * @param {AbortSignal} signal
 */
async function refreshWhenTrained(machine, signal) {
  await pause(POLL_MS, signal);
  while (!signal.aborted) {
    const now = await getMachine(machine.id).catch(() => machine);
    if (!now.training && !signal.aborted) refresh();
    await pause(POLL_MS, signal);
  }
}
