// Notes and fault names wait on the phone until their recording is on the server and has them.

import { changeRecording, getRecording } from "../api.js";
import { t } from "../language.js";
import { UNSENT_REMARKS } from "../memory.js";
import { labelWords } from "../parts/status.js";
import { codeOf, isFinal, messageOf, Problem } from "../problem.js";
import { bare } from "../search.js";
import { queue, stored, waiting } from "./storage.js";

const NO_ROOM = t("This phone cannot keep it. Leave the app open, and save it again within Wi-Fi range.");

/** @returns {Remark[]} */
function remarks() {
  try {
    return JSON.parse(localStorage.getItem(UNSENT_REMARKS) ?? "[]");
  } catch {
    return [];
  }
}

/** @param {Remark[]} all */
function store(all) {
  try {
    localStorage.setItem(UNSENT_REMARKS, JSON.stringify(all));
  } catch {
    throw new Problem(NO_ROOM);
  }
  queue.dispatchEvent(new Event("change"));
}

/** @type {(id: string, kind: Remark["kind"]) => Remark | undefined} */
export const remarkOn = (id, kind) => remarks().find((one) => one.id === id && one.kind === kind);

/** @type {(id: string, kind?: Remark["kind"]) => Remark[]} */
const others = (id, kind) => remarks().filter((one) => one.id !== id || (kind && one.kind !== kind));

/** @param {Remark} remark It replaces the recording's earlier remark of the same kind. */
export const keepRemark = (remark) => store([...others(remark.id, remark.kind), remark]);

/**
 * @param {string} id
 * @param {Remark["kind"]} [kind] Without it, both kinds are dropped.
 */
export function dropRemarks(id, kind) {
  if (others(id, kind).length < remarks().length) store(others(id, kind));
}

/**
 * @param {string} id
 * @param {string} newId The id of the recording that replaces it.
 */
export function moveRemarks(id, newId) {
  for (const one of remarks().filter((one) => one.id === id)) keepRemark({ ...one, id: newId });
  dropRemarks(id);
}

/** Returns the remarks whose recording is already on the server. The others are sent with their recording. */
export async function looseRemarks() {
  const unsent = new Set((await stored()).map(({ id }) => id));
  return remarks().filter(({ id }) => !unsent.has(id));
}

/**
 * Returns the changes to send, or null if the recording already has them. This runs in the background and
 * cannot ask anybody, so it never overwrites a colleague's words.
 * @param {Remark} remark
 * @param {Recording} recording
 * @returns {RecordingChanges | null}
 */
function changesFor({ kind, text, seen, isConfirmed = false }, { note, label, signatures }) {
  if (kind === "note") {
    if (note === seen) return { note: text, seen: { note } };
    return note.includes(text.trim()) ? null : { note: `${note}\n${text}`, seen: { note } };
  }
  if (label && label !== "healthy" && bare(label) === bare(text)) return null;
  if (!label || label === seen) return { fault: text, confirm: isConfirmed, seen: { label } };
  const who = signatures.label?.by ?? t("Somebody else");
  throw new Problem(
    t("{who} answered “{label}” meanwhile.", { who, label: labelWords(label) }),
    "answered-meanwhile",
    409,
  );
}

/**
 * Returns false if sending the other remarks would fail too. A refused remark stays until a person decides.
 * @param {Remark} remark
 */
async function send(remark) {
  const { id, kind, text } = remark;
  try {
    const recording = await getRecording(id);
    const changes = changesFor(remark, recording);
    const { note, label } = changes ? await changeRecording(id, changes) : recording;
    const now = remarkOn(id, kind);
    if (now?.text === text) dropRemarks(id, kind);
    // The person edited it while it was sent. The edit replaces the sent text, unless that includes a
    // colleague's.
    else if (now && kind === "fault") keepRemark({ ...now, seen: label });
    else if (now && note === text.trim()) keepRemark({ ...now, seen: note });
    return true;
  } catch (error) {
    if (!isFinal(error)) return false;
    const isPassing = codeOf(error) === "changed-meanwhile" || remarkOn(id, kind)?.text !== text;
    if (!isPassing) keepRemark({ ...remark, problem: messageOf(error), refusal: codeOf(error) });
    return true;
  }
}

export async function sendRemarks() {
  for (const { id, kind } of await looseRemarks()) {
    const remark = remarkOn(id, kind);
    if (remark && !remark.refusal && !(await send(remark))) break;
  }
}

/** @param {string} machineId */
export async function nHealthyWaiting(machineId) {
  const own = (await waiting()).filter((one) => one.machineId === machineId && !one.refusal);
  return own.filter(({ id, label }) => label === "healthy" && !remarkOn(id, "fault")).length;
}
