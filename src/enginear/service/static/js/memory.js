// What the phone remembers: the server's last answers, for when it is out of reach, and the person's round.

import { call, connection, PATIENCE_MS } from "./http.js";
import { CHOSEN_LANGUAGE } from "./language.js";
import { isOutOfReach } from "./problem.js";

const PATIENCE_WITH_MEMORY_MS = 4000;
const SHAPES = "2 "; // raise it when what is remembered changes shape
export const UNSENT_REMARKS = "unsent remarks"; // phones hold them under this name, so it cannot change

/** Tells of "change" when an answer of the server is remembered. */
export const memory = new EventTarget();

/**
 * Stands in where the browser's storage is full or turned off.
 * @type {Map<string, string>}
 */
const unsaved = new Map();

/**
 * @template Value
 * @param {string} key
 * @returns {Value | null}
 */
export function recall(key) {
  try {
    return JSON.parse(unsaved.get(key) ?? localStorage.getItem(SHAPES + key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value Null forgets it.
 */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(SHAPES + key);
    else localStorage.setItem(SHAPES + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, JSON.stringify(value));
  }
}

/** Keeps only the chosen language, and the notes that the server does not have yet. */
export function forgetAll() {
  unsaved.clear();
  const kept = [UNSENT_REMARKS, CHOSEN_LANGUAGE];
  for (const key of Object.keys(localStorage)) if (!kept.includes(key)) localStorage.removeItem(key);
}

/**
 * The fresh answer, or out of reach the last one.
 * @template Answer
 * @param {string} path
 * @returns {Promise<Answer>}
 */
export async function getOrRecall(path) {
  /** @type {Answer | null} */
  const last = recall(path);
  /** @type {Promise<Answer>} */
  const asking = call("GET", path, { patienceMs: last ? PATIENCE_WITH_MEMORY_MS : PATIENCE_MS });
  const remembering = asking.then((fresh) => {
    remember(path, fresh);
    memory.dispatchEvent(new Event("change"));
    return fresh;
  });
  if (last && !connection.isUp) {
    remembering.catch(() => {}); // no waiting at every page; the app redraws if this finds the server again
    return last;
  }
  try {
    return await remembering;
  } catch (error) {
    if (last && isOutOfReach(error)) return last;
    throw error;
  }
}
