// Formats times, numbers and lists in the person's language.

import { LOCALE, number, plural, t } from "./language.js";

const RELATIVE = new Intl.RelativeTimeFormat(LOCALE, { numeric: "auto" });
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * Counts calendar days, so late on Monday is two days before early on Wednesday.
 * @param {string} time
 */
function daysFromToday(time) {
  /** @param {Date} date */
  const midnight = (date) => date.setHours(0, 0, 0, 0);
  return Math.round((midnight(new Date(time)) - midnight(new Date())) / DAY_MS);
}

/** @param {string} time */
export const relativeDay = (time) => RELATIVE.format(daysFromToday(time), "day");

/** @param {string} time */
export function ago(time) {
  const ms = Date.now() - Date.parse(time);
  if (ms < MINUTE_MS) return t("just now");
  if (ms < HOUR_MS) return RELATIVE.format(-Math.floor(ms / MINUTE_MS), "minute");
  const isRecent = ms < DAY_MS / 2 || daysFromToday(time) === 0;
  return isRecent ? RELATIVE.format(-Math.floor(ms / HOUR_MS), "hour") : relativeDay(time);
}

/** @param {string | number} time */
export const when = (time) =>
  new Date(time).toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "short" });

/** @param {Pick<Recording, "recorded_at" | "time_source">} recording */
export const whenRecorded = ({ recorded_at, time_source }) =>
  time_source === "unknown" ? t("Date unknown") : when(recorded_at);

/** @param {string | number} time */
export const day = (time) => new Date(time).toLocaleDateString(LOCALE, { dateStyle: "medium" });

/** @param {string} text Its times, such as 2026-03-02 09:14:07 UTC+01:00, become local ones. */
export const inLocalTime = (text) =>
  text.replace(/(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) UTC([+-]\d\d:\d\d)?/g, (_, date, time, offset) =>
    when(`${date}T${time}${offset ?? "Z"}`),
  );

/** @param {Signature} signature */
export const signed = ({ by, at }) => (by ? `${by}, ${when(at)}` : when(at));

/** @type {(value: number | null, digits: number, unit?: string) => string} */
export const figure = (value, digits, unit = "") => (value == null ? "–" : `${number(value, digits)}${unit}`);

/** @param {(string | false | null | undefined)[]} remarks Empty ones are left out. */
export const dotted = (...remarks) => remarks.filter(Boolean).join(" · ");

/** Compares names so that "Pump 2" comes before "Pump 10". */
export const inOrder = new Intl.Collator(LOCALE, { numeric: true }).compare;

/** @type {(a: Machine, b: Machine) => number} */
export const byPlace = (a, b) => inOrder(a.place, b.place) || inOrder(a.name, b.name);

/** @type {(names: string[], most: number, separator: string) => string} */
export function firstOf(names, most, separator) {
  const rest = names.length > most ? ` ${plural("and {n} more", "and {n} more", names.length - most)}` : "";
  return names.slice(0, most).join(separator) + rest;
}
