// Sends what waits on the phone, and tries again until the server has answered.
import { addRecording, deleteRecording, knownMachines } from "../api.js";
import { formOf, outOfReach } from "../http.js";
import { codeOf, isFinal, messageOf, statusOf } from "../problem.js";
import { dropRemarks, remarkOn, sendRemarks } from "./remarks.js";
import { markCancelled, remove, soundOf, stored, update } from "./storage.js";

const RETRY_MS = 10_000;
const SERVER_FAULT = 500;
const BASE_PATIENCE_MS = 30_000;
const BAD_NAME = ["means-healthy", "ambiguous-label", "bad-fields"];
const SLOWEST_BYTES_PER_MS = 50;

/** @typedef {(unsent: UnsentRecording, recording: Recording) => void} SentListener */

/** @type {SentListener[]} */
const sentListeners = [];

/** @param {SentListener} listener */
export function onSent(listener) {
  sentListeners.push(listener);
}

/**
 * A fault's name goes with it, or the machine might be OK until the name follows.
 * @param {UnsentRecording} unsent
 * @param {File} file
 */
export function upload(unsent, file) {
  const fault = remarkOn(unsent.id, "fault")?.text ?? null;
  return post(unsent, file, fault).catch((error) => {
    // The name then waits for the person, and the recording does not.
    if (fault && BAD_NAME.includes(codeOf(error) ?? "")) return post({ ...unsent, label: null }, file, null);
    throw error;
  });
}

/**
 * @param {UnsentRecording} unsent
 * @param {File} file
 * @param {string | null} fault
 */
async function post(unsent, file, fault) {
  // Only what the app recorded itself has a sure time. The server looks in a picked file's tags.
  const time = Object.keys(unsent.capture).length ? "recorded_at" : "modified_at";
  const form = formOf({
    id: unsent.id,
    [time]: new Date(unsent.recordedAt).toISOString(),
    sent_at: new Date().toISOString(),
    label: fault ? null : unsent.label,
    fault,
    second_take_of: unsent.secondTakeOf ?? null,
    capture: JSON.stringify(unsent.capture),
    file,
  });
  const patienceMs = Math.round(BASE_PATIENCE_MS + file.size / SLOWEST_BYTES_PER_MS);
  const recording = await addRecording(unsent.machineId, form, patienceMs);
  if (recording?.id !== unsent.id) throw outOfReach(); // only an answer that names it acknowledges it
  return recording;
}

/**
 * Gives false where the others would fare no better now. A refused recording stays until a person decides.
 * @param {UnsentRecording} unsent
 */
async function send(unsent) {
  try {
    const file = await soundOf(unsent);
    if (!file) return true; // it was cancelled, or another tab sent it
    const recording = await upload(unsent, file);
    // The remembered list must count a healthy take once the queue no longer does.
    if (unsent.label) await knownMachines().catch(() => {});
    if (await remove(unsent)) for (const listener of sentListeners) listener(unsent, recording);
    return true;
  } catch (error) {
    const problem = messageOf(error);
    const refusal = isFinal(error) ? codeOf(error) : undefined;
    if (refusal || unsent.problem !== problem) await update(unsent, { problem, refusal });
    return refusal !== undefined || statusOf(error) === SERVER_FAULT; // this one file may be the cause
  }
}

/**
 * It may have arrived though no answer did.
 * @param {UnsentRecording} unsent
 */
async function takeBack(unsent) {
  const isSettled = await deleteRecording(unsent.id).then(() => true, isFinal);
  if (isSettled) await remove(unsent);
  return isSettled;
}

async function sendOldestFirst() {
  for (const unsent of await stored()) {
    if (unsent.refusal) continue;
    if (!(await (unsent.isCancelled ? takeBack(unsent) : send(unsent)))) break;
  }
  await sendRemarks();
}

/**
 * Leaves no copy on the phone or on the server, even if it is on its way there.
 * @param {UnsentRecording} unsent
 */
export async function discard(unsent) {
  await (unsent.refusal ? remove(unsent) : markCancelled(unsent));
  dropRemarks(unsent.id);
  sendAll();
}

/**
 * @param {UnsentRecording} unsent
 * @param {Machine} [machine] Another one than it was made for.
 */
export async function sendAgain(unsent, machine) {
  const destination = machine && { machineId: machine.id, machineName: machine.name };
  await update(unsent, { ...destination, problem: undefined, refusal: undefined });
  sendAll();
}

let sending = Promise.resolve();
let nPasses = 0;

/** One pass at a time. */
export function sendAll() {
  nPasses += 1;
  sending = sending
    .then(sendOldestFirst)
    .catch(console.error)
    .finally(() => {
      nPasses -= 1;
    });
  return sending;
}

export function keepSending() {
  function nudge() {
    if (nPasses <= 1) sendAll();
  }
  addEventListener("online", nudge);
  document.addEventListener("visibilitychange", () => document.hidden || nudge());
  setInterval(nudge, RETRY_MS);
  nudge();
}
