// Values as words.
import { LOCALE, number, t } from "./language.js";

const RELATIVE = new Intl.RelativeTimeFormat(LOCALE, { numeric: "auto" });
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * By the calendar: late on Monday is two days before early on Wednesday.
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

/** @param {string} text With times as the server writes them: 2026-03-02 09:14:07 UTC+01:00. */
export const inLocalTime = (text) =>
  text.replace(/(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) UTC([+-]\d\d:\d\d)?/g, (_, date, time, offset) =>
    when(`${date}T${time}${offset ?? "Z"}`),
  );

/** @param {Signature} signature */
export const signed = ({ by, at }) => (by ? `${by}, ${when(at)}` : when(at));

/** @type {(value: number | null, digits: number, unit?: string) => string} */
export const figure = (value, digits, unit = "") => (value == null ? "–" : `${number(value, digits)}${unit}`);

/** @param {(string | false | null | undefined)[]} remarks Those that are empty are left out. */
export const dotted = (...remarks) => remarks.filter(Boolean).join(" · ");

/** "Pump 2" comes before "Pump 10". */
export const inOrder = new Intl.Collator(LOCALE, { numeric: true }).compare;
