// Makes requests, and tracks whether the server is within reach and whether this phone is still paired.

import { inLocalTime } from "./format.js";
import { LOCALE, t } from "./language.js";
import { Problem } from "./problem.js";

export const API = "/api/v1";
export const PATIENCE_MS = 20_000;
const FILE_PATIENCE_MS = 600_000;
const UNPAIRED = 401;
const TOO_LARGE = 413;
/** The fields whose sentences may contain a time. A person's note is never rewritten. */
const SENTENCES = ["detail", "doubt", "headline", "training_error", "warning", "warnings"];

/**
 * Fires "change" when `isUp` or `isPaired` changes. `onHold` is the server's reason for holding this phone.
 */
export const connection = Object.assign(new EventTarget(), { isUp: true, isPaired: true, onHold: "" });

/**
 * @param {boolean} isUp
 * @param {boolean} isPaired
 */
function note(isUp, isPaired = connection.isPaired) {
  if (connection.isUp === isUp && connection.isPaired === isPaired) return;
  Object.assign(connection, { isUp, isPaired });
  connection.dispatchEvent(new Event("change"));
}

/** @param {number} [status] The HTTP status, if something other than the server answered. */
export function outOfReach(status) {
  note(false);
  return new Problem(t("The server is out of reach. Try again within Wi-Fi range."), "out-of-reach", status);
}

/**
 * The answer's type is not checked at run time. api.js declares it for each endpoint.
 * @template Answer
 * @param {"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} path
 * @param {{ body?: object, token?: string, patienceMs?: number }} [options]
 * @returns {Promise<Answer>}
 */
export async function call(method, path, { body, token, patienceMs } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData || body instanceof Blob);
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  if (isJson) headers.set("Content-Type", "application/json");
  const signal = AbortSignal.timeout(
    patienceMs ?? (body instanceof FormData ? FILE_PATIENCE_MS : PATIENCE_MS),
  );
  const request = { method, body: isJson ? JSON.stringify(body) : body, headers, signal };
  return exchange(path, request, async (response) => (response.status === 204 ? null : jsonOf(response)));
}

/** @param {string} path */
export function fetchFile(path) {
  return exchange(path, { signal: AbortSignal.timeout(FILE_PATIENCE_MS) }, async (response) => {
    const type = response.headers.get("Content-Type") ?? "";
    if (type.startsWith("text/html")) throw new Error("A page came in place of the file.");
    const name = response.headers.get("Content-Disposition")?.split("''")[1] ?? "download";
    return new File([await response.blob()], decodeURIComponent(name), { type });
  });
}

/**
 * Parses an answer. The server writes times within sentences in UTC, so they are changed to local time here.
 * @param {Response} response
 */
async function jsonOf(response) {
  /** @type {(value: unknown) => unknown} */
  const local = (value) => (typeof value === "string" ? inLocalTime(value) : value);
  return JSON.parse(await response.text(), (key, value) => {
    if (!SENTENCES.includes(key)) return value;
    return Array.isArray(value) ? value.map(local) : local(value);
  });
}

/**
 * A proxy or a guest network may answer in the server's place, with any status. That counts as out of reach.
 * @template Answer
 * @param {string} path
 * @param {RequestInit & { headers?: Headers }} request
 * @param {(response: Response) => Promise<Answer>} read It throws if the answer cannot be the server's.
 */
async function exchange(path, request, read) {
  const headers = new Headers(request.headers);
  headers.set("Accept-Language", LOCALE);
  const response = await fetch(API + path, { ...request, headers }).catch(() => null);
  if (!response) throw outOfReach();
  if (!response.ok) throw await refusal(response, request);
  const answer = await read(response).catch(() => {
    throw outOfReach(response.status);
  });
  note(true, true);
  return answer;
}

/**
 * @param {Response} response
 * @param {{ headers?: Headers }} request
 */
async function refusal(response, { headers }) {
  const { status } = response;
  /** @type {{ detail?: string, code?: string, fields?: Record<string, string> } | null} */
  const said = await jsonOf(response).catch(() => null);
  if (said?.detail && said.code) {
    // A mistyped pairing link must not unpair a phone that already has a valid cookie.
    const isUnpaired = status === UNPAIRED && !headers?.has("Authorization");
    if (isUnpaired) connection.onHold = said.code === "phone-on-hold" ? said.detail : "";
    note(true, connection.isPaired && !isUnpaired);
    return new Problem(said.detail, said.code, status, said.fields);
  }
  if (status !== TOO_LARGE) return outOfReach(status);
  const words = t("This is too large for the proxy in front of the server. Ask for its limit to be raised.");
  return new Problem(words, "over-proxy-limit", status);
}

/**
 * Empty fields are left out.
 * @param {Record<string, string | Blob | null>} fields
 */
export function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  return form;
}

/** The phone chooses the id of what it sends, so that a repeated request is stored only once. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
