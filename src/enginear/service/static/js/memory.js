// Stores values on the phone: the server's last answers, for use out of reach, and the current round.

import { call, connection, PATIENCE_MS } from "./http.js";
import { CHOSEN_LANGUAGE } from "./language.js";
import { isOutOfReach } from "./problem.js";

const PATIENCE_WITH_MEMORY_MS = 4000;
const SHAPES = "2 "; // prefixes each key; raise it when the stored values change shape
// Phones already store data under this key, so it cannot change.
export const UNSENT_REMARKS = "unsent remarks";

/** Fires "change" when an answer from the server is stored. */
export const memory = new EventTarget();

/**
 * Holds the values if localStorage is full or turned off.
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
 * @param {unknown} value Null deletes the value.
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

/** Deletes everything except the chosen language and the notes that the server does not have yet. */
export function forgetAll() {
  unsaved.clear();
  const kept = [UNSENT_REMARKS, CHOSEN_LANGUAGE];
  for (const key of Object.keys(localStorage)) if (!kept.includes(key)) localStorage.removeItem(key);
}

/**
 * Returns the server's answer, or the last stored one if the server is out of reach.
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
    remembering.catch(() => {}); // do not wait: the page is redrawn if this request reaches the server
    return last;
  }
  try {
    return await remembering;
  } catch (error) {
    if (last && isOutOfReach(error)) return last;
    throw error;
  }
}
