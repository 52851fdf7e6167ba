// How machines and their states are described. A state always has a shape and a word besides its colour.

import { h } from "../dom.js";
import { ago, day, dotted } from "../format.js";
import { t } from "../language.js";
import { icon, more } from "./layout.js";

/** @type {Record<State, string>} */
export const STATE_WORDS = {
  alarm: t("Alarm"),
  check: t("Check"),
  retake: t("No verdict"),
  unchecked: t("Not checked"),
  learning: t("Learning"),
  ok: t("OK"),
};

export const STATES = /** @type {State[]} */ (Object.keys(STATE_WORDS));

/** @param {{ state: State }} judged A machine or a recording. */
export const isTroubled = ({ state }) => state === "alarm" || state === "check";

/** @type {Record<Stage, string>} */
export const STAGE_WORDS = {
  baseline: t("Baseline"),
  steady: t("Steady"),
  worsening: t("Getting worse"),
  severe: t("Severe"),
};

/** @param {State} state */
export const badge = (state, words = STATE_WORDS[state]) => h(`span.badge.${state}`, icon(state), words);

/** @type {(state: State, headline: string, ...more: Content[]) => HTMLElement} */
export const banner = (state, headline, ...more) =>
  h(`section.banner.${state}`, badge(state), h("h2", headline), more);

/**
 * @param {State} tone
 * @param {string} text
 * @param {{ className?: string, role?: "alert" }} [options]
 */
export function notice(tone, text, { className, role } = {}) {
  const element = h(`p.notice.${tone}`, { role }, icon(tone), text);
  if (className) element.classList.add(className);
  return element;
}

/** @type {(tone: State, href: string, text: Content) => HTMLElement} */
export const noticeLink = (tone, href, text) =>
  h(`a.notice.${tone}`, { href }, icon(tone), h("span", text), icon("next"));

/** @param {{ href: string, state: State, title: string, detail?: string, remark: string }} row */
export function stateRow({ href, state, title, detail, remark }) {
  const footer = h("small", h("b", STATE_WORDS[state]), remark && ` · ${remark}`);
  return h(
    `a.row.${state}`,
    { href },
    h("span.disc", icon(state)),
    h("div", h("strong", title), detail && h("span", detail), footer),
    icon("next"),
  );
}

/**
 * The line under a machine's name. A demo motor is marked as simulated even if it is renamed.
 * @param {Pick<Machine, "place" | "asset_id" | "simulated">} machine
 */
export const about = ({ place, asset_id, simulated }) => dotted(place, asset_id, simulated && t("Simulated"));

/**
 * The title bar of a page about one machine.
 * @param {Machine} machine
 */
export const titled = (machine) => ({
  title: machine.name,
  subtitle: about(machine),
  back: `#/machines/${machine.machine_id}`,
});

/**
 * The time of the recording that decides the state, even if there are later recordings.
 * @param {Machine} machine
 */
export const stateTime = ({ decided_at, last_recorded_at }) => decided_at ?? last_recorded_at;

/** @param {Machine} machine */
export function stateAge(machine) {
  if (machine.wants_date) return t("date in doubt");
  const time = stateTime(machine);
  return time ? ago(time) : t("never recorded");
}

/** @param {string | null} startedAt */
export const baselineName = (startedAt) =>
  startedAt ? t("Baseline of {day}", { day: day(startedAt) }) : t("First baseline");

/** @param {Machine} machine */
export function basisWords({ baseline_at, model, sensors }) {
  const models = [
    model && t("Model version {version}", { version: model.version }),
    ...sensors.map(
      (sensor) =>
        sensor.model &&
        t("{name}: model version {version}", { name: sensor.name, version: sensor.model.version }),
    ),
  ];
  return dotted(baselineName(baseline_at), dotted(...models) || t("No model yet"));
}

/** @param {string} label Only "healthy" is translated. A fault's name stays as typed. */
export const labelWords = (label) => (label === "healthy" ? t("healthy") : label);
