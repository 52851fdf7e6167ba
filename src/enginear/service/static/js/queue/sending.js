// Puts each new recording in the queue, and sends the queue until the server has answered.

import { addRecording, deleteRecording, knownMachines, recalledSite } from "../api.js";
import { formOf, newId, outOfReach } from "../http.js";
import { t } from "../language.js";
import { codeOf, isFinal, messageOf, Problem, statusOf } from "../problem.js";
import { noteRecorded } from "../round.js";
import { dropRemarks, remarkOn, sendRemarks } from "./remarks.js";
import { keep, markCancelled, remove, soundOf, stored, update } from "./storage.js";

const RETRY_MS = 10_000;
const SERVER_FAULT = 500;
const BASE_PATIENCE_MS = 30_000;
const BAD_NAME = ["means-healthy", "ambiguous-label", "bad-fields"];
const SLOWEST_BYTES_PER_MS = 50;
const NO_ROOM = t("This phone has no room to keep the recording, and it could not be sent.");

/** @typedef {(unsent: UnsentRecording, recording: Recording) => void} SentListener */

/** @type {SentListener[]} */
const sentListeners = [];

/** @param {SentListener} listener */
export function onSent(listener) {
  sentListeners.push(listener);
}

/**
 * Uploads a recording together with its fault's name. Otherwise the machine could show OK until the name
 * arrived.
 * @param {UnsentRecording} unsent
 * @param {File} file
 */
function upload(unsent, file) {
  const fault = remarkOn(unsent.id, "fault")?.text ?? null;
  return post(unsent, file, fault).catch((error) => {
    // If only the name is refused, send the recording without it. The name waits for the person to correct
    // it.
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
  // Only a recording from the app's microphone has a certain time. For a picked file, the server reads its
  // tags.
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
  // Only an answer with this id proves that the server has it.
  if (recording?.id !== unsent.id) throw outOfReach();
  return recording;
}

/**
 * Returns false if sending the other recordings would fail too. A refused one stays until a person decides.
 * @param {UnsentRecording} unsent
 */
async function send(unsent) {
  try {
    const file = await soundOf(unsent);
    if (!file) return true; // it was cancelled, or another tab sent it
    const recording = await upload(unsent, file);
    // Fetch the list first, so that a healthy recording is counted there before it leaves the queue.
    if (unsent.label) await knownMachines().catch(() => {});
    if (await remove(unsent)) for (const listener of sentListeners) listener(unsent, recording);
    return true;
  } catch (error) {
    const problem = messageOf(error);
    const refusal = isFinal(error) ? codeOf(error) : undefined;
    if (refusal || unsent.problem !== problem) await update(unsent, { problem, refusal });
    // This file may have caused the error, so try the others.
    return refusal !== undefined || statusOf(error) === SERVER_FAULT;
  }
}

/**
 * Deletes a cancelled recording from the server, which may have received it even though no answer came.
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
 * Deletes a recording from the phone and from the server, even if it is being uploaded.
 * @param {UnsentRecording} unsent
 */
export async function discard(unsent) {
  await (unsent.refusal ? remove(unsent) : markCancelled(unsent));
  dropRemarks(unsent.id);
  sendAll();
}

/**
 * @param {UnsentRecording} unsent
 * @param {Machine} [machine] Sends it to this machine instead of its original one.
 */
export async function sendAgain(unsent, machine) {
  const destination = machine && { machineId: machine.id, machineName: machine.name };
  await update(unsent, { ...destination, problem: undefined, refusal: undefined });
  sendAll();
}

let sending = Promise.resolve();
let nPasses = 0;

/** Sends everything that waits. Each pass starts after the previous one has ended. */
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

/**
 * Stores a new recording on the phone, or uploads it if that fails. Returns the address of its page.
 * @param {Pick<Machine, "id" | "name">} machine
 * @param {File} file
 * @param {RecordingDetails} details
 */
export async function submit(machine, file, { recordedAt, label = null, capture = {}, secondTakeOf = null }) {
  const limit = recalledSite()?.upload_limit_bytes ?? Infinity;
  if (file.size > limit) {
    throw new Problem(
      t("{name} is over the limit of {limit_mb} MB. Trim it: 10 s is enough.", {
        name: file.name,
        limit_mb: limit / 1e6,
      }),
    );
  }
  const unsent = {
    id: newId(),
    machineId: machine.id,
    machineName: machine.name,
    name: file.name,
    recordedAt,
    label,
    capture,
    secondTakeOf,
  };
  try {
    await keep(unsent, file);
  } catch {
    await upload(unsent, file).then(noteRecorded, (error) => {
      throw new Problem(`${NO_ROOM} ${messageOf(error)}`);
    });
  }
  sendAll();
  return `#/recordings/${unsent.id}`;
}
