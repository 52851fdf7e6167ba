// Icons, rows, lists and tables that several pages use.

import { h, svg } from "../dom.js";
import { dotted, TIME_ZONE, when } from "../format.js";
import { t } from "../language.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const PATHS = {
  alarm: "M12 3 2 20h20zM12 10v4M12 17v.1",
  check: "M12 1.5 22.5 12 12 22.5 1.5 12zM9.8 10a2.2 2.2 0 1 1 2.2 2.2v.8M12 16v.1",
  retake: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5",
  unchecked: `${RING}M8 12h8`,
  learning: "M2 9l10-5 10 5-10 5zM6 11.5V17c4 3 8 3 12 0v-5.5",
  ok: `${RING}M8 12.5l3 3 5-6`,
  add: "M12 5v14M5 12h14",
  back: "M15 5l-7 7 7 7",
  next: "M9 6l6 6-6 6",
  close: "M6 6l12 12M18 6 6 18",
  bell: "M6 17V11a6 6 0 0 1 12 0v6l2 2H4zM10 22h4",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  person: "M8 8a4 4 0 1 0 8 0 4 4 0 0 0-8 0zM4 21c0-8 16-8 16 0",
  round: "M6 20h9a4 4 0 0 0 0-8H9a4 4 0 0 1 0-8h9M15.5 1.5 18 4l-2.5 2.5",
  scan: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M4 12h16",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 10l5-5 5 5M5 20h14",
  edit: "M4 20l1-4L16 5l3 3L8 19z",
  live: "M4 10v4M8 6v12M12 3v18M16 8v8M20 10v4",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3",
  play: "M7 4v16l13-8z",
  print: "M7 8V3h10v5M7 17H3V8h18v9h-4M7 13h10v8H7z",
  settings: "M4 7h16M4 17h16M9 4v6M15 14v6",
  sisters: "M3 6h7v12H3zM14 6h7v12h-7zM10 12h4",
  log: "M6 3h12v18H6zM9 8h6M9 12h6M9 16h4",
  sticker: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h2v2M20 14v6h-6",
  waiting: `${RING}M12 7v5l3 2`,
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

/** @type {(href: string, iconName: IconName, text: string, attributes?: Attributes) => HTMLElement} */
export const linkRow = (href, iconName, text, attributes = {}) =>
  h("a.row", { href, ...attributes }, icon(iconName), h("div", text), icon("next"));

/**
 * A section that opens with a tap.
 * @param {string} id The router uses it to keep the section open through a redraw.
 * @param {string} summary
 * @param {Content[]} content
 */
export const more = (id, summary, ...content) =>
  h("details", { id }, h("summary", summary), h("div.stack", content));

/**
 * Two columns on a desktop. On a phone, the second follows the first.
 * @type {(first: Content, second: Content) => HTMLElement}
 */
export const columns = (first, second) => h("div.columns", h("div.stack", first), h("div.stack", second));

/** @param {string[]} texts */
export const listItems = (texts) => texts.map((text) => h("li", text));

/**
 * A fact without a value is left out.
 * @param {Record<string, Content>} values
 */
export function facts(values) {
  const rows = Object.entries(values).map(
    ([name, value]) => value && h("div", h("dt", name), h("dd", value)),
  );
  return h("dl.facts", rows);
}

/**
 * @param {string[]} headers
 * @param {Content[][]} rows
 */
export function table(headers, rows) {
  const body = rows.map((cells) => tableRow("td", cells));
  return h("div.scrolling", h("table", h("thead", tableRow("th", headers)), h("tbody", body)));
}

/**
 * @param {"th" | "td"} tag
 * @param {Content[]} contents
 */
function tableRow(tag, contents) {
  const cells = contents.map((content) => h(tag, content));
  return h("tr", cells);
}

export const printButton = () => h("button.primary", { onclick: () => print() }, icon("print"), t("Print"));

/** @type {(title: string, remark?: string) => Content} */
export function printHeader(title, remark) {
  const made = t("enginear report, {time}", { time: when(Date.now()) });
  const zone = t("Times are in {time_zone}", { time_zone: TIME_ZONE });
  return [printButton(), h("header", h("h1.paper-only", title), h("small", dotted(remark, made, zone)))];
}
