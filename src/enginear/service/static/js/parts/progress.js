// How far a machine's model has come.
import { getMachine } from "../api.js";
import { h } from "../dom.js";
import { pause } from "../pause.js";
import { refresh } from "../router.js";
import { notice, noticeLink } from "./status.js";

const POLL_MS = 1000;
const PROVISIONAL =
  "Provisional: it has not yet heard this machine healthy on several days, so expect some false alarms.";

/** @param {Machine} machine */
export const needsHealthyRecordings = (machine) =>
  !machine.model && machine.n_healthy < machine.n_healthy_needed;

/**
 * @param {Machine} machine
 * @param {AbortSignal} signal
 * @param {number} [nWaiting] Healthy takes on this phone.
 */
export function modelProgress(machine, signal, nWaiting = 0) {
  if (machine.training) refreshWhenTrained(machine, signal);
  const fallback = machine.model ? "The last good model is still in use. " : "";
  return [
    needsHealthyRecordings(machine) && healthyCount(machine, nWaiting),
    machine.training && notice("learning", "Learning from your answers…"),
    machine.training_error && notice("alarm", `Learning failed. ${fallback}${machine.training_error}`),
    machine.model?.provisional && notice("learning", PROVISIONAL),
  ];
}

/**
 * The remedy is a new baseline, so it leads to the page that starts one.
 * @param {Machine} machine
 */
export function wideBaseline({ id, model }) {
  if (!model?.wide_baseline) return null;
  const words = [
    h("b", "An OK means little on this machine. "),
    model.wide_baseline,
    " Start a new baseline first.",
  ];
  return noticeLink("check", `#/machines/${id}/model`, words);
}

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
    h("strong", `${n_healthy} of ${n_healthy_needed} healthy recordings`),
    h("progress", { value: n_healthy, max: n_healthy_needed, "aria-label": "Healthy recordings" }),
    nWaiting > 0 && h("small", `With ${nWaiting} waiting on this phone.`),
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
