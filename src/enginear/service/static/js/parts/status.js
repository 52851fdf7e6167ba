// How a state is shown: always as a shape and a word, besides its colour.

import { h } from "../dom.js";
import { t } from "../language.js";
import { icon } from "./icons.js";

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
