// Sends what waits on the phone, and tries again until the server has answered.
import { addRecording, deleteRecording } from "../api.js";
import { formOf, outOfReach } from "../http.js";
import { codeOf, isFinal, messageOf, statusOf } from "../problem.js";
import { markCancelled, remove, soundOf, stored, update } from "./storage.js";

const RETRY_MS = 10_000;
const SERVER_FAULT = 500;
const BASE_PATIENCE_MS = 30_000;
const SLOWEST_BYTES_PER_MS = 50;

/** @typedef {(unsent: UnsentRecording, recording: Recording) => void} SentListener */

/** @type {SentListener[]} */
const sentListeners = [];

/** @param {SentListener} listener */
export function onSent(listener) {
  sentListeners.push(listener);
}

/**
 * @param {UnsentRecording} unsent
 * @param {File} file
 */
export async function upload(unsent, file) {
  // Only what the app recorded itself has a sure time. The server looks in a picked file's tags.
  const time = Object.keys(unsent.capture).length ? "recorded_at" : "modified_at";
  const form = formOf({
    id: unsent.id,
    [time]: new Date(unsent.recordedAt).toISOString(),
    sent_at: new Date().toISOString(),
    label: unsent.label,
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
}

/**
 * Leaves no copy on the phone or on the server, even if it is on its way there.
 * @param {UnsentRecording} unsent
 */
export async function discard(unsent) {
  await (unsent.refusal ? remove(unsent) : markCancelled(unsent));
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
