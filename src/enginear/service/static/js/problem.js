// A Problem is an error with a message for the person. The text of any other error is never shown.

import { t } from "./language.js";

const PASSING_STATUSES = [401, 408, 429];

export class Problem extends Error {
  /**
   * @param {string} message The cause and the remedy.
   * @param {string} [code] The API's error code, or one of the app's own.
   * @param {number} [status] The HTTP status, if an answer came.
   * @param {Record<string, string>} [fields] What is wrong with each field, by its name in the API.
   */
  constructor(message, code, status, fields) {
    super(message);
    this.code = code;
    this.status = status;
    this.fields = fields;
  }
}

/** @param {unknown} error */
export const codeOf = (error) => (error instanceof Problem ? error.code : undefined);

/** @param {unknown} error */
export const statusOf = (error) => (error instanceof Problem ? error.status : undefined);

/**
 * Whether the server is unreachable or failing, so that the request may succeed later.
 * @param {unknown} error
 */
export const isOutOfReach = (error) => codeOf(error) === "out-of-reach" || (statusOf(error) ?? 0) >= 500;

/**
 * Whether the same request would be refused again.
 * @param {unknown} error
 */
export function isFinal(error) {
  const status = statusOf(error);
  return status !== undefined && !isOutOfReach(error) && !PASSING_STATUSES.includes(status);
}

/**
 * @param {unknown} error
 * @param {(name: string) => string | null | undefined} [labelOf] Returns a field's label in the form.
 */
export function messageOf(error, labelOf) {
  if (error instanceof Problem && error.fields) {
    const faults = Object.entries(error.fields);
    return faults
      .map(([name, cause]) => `${labelOf?.(name) ?? t("That cannot be saved")}: ${cause}.`)
      .join(" ");
  }
  if (error instanceof Problem) return error.message;
  console.error(error);
  return t("That did not work. Try again, or close the app and open it again.");
}
