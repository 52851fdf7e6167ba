// Rows, lists and tables that several pages use.
/** @import { IconName } from "./icons.js" */
import { h } from "../dom.js";
import { icon } from "./icons.js";

/** @type {(href: string, iconName: IconName, text: string, attributes?: Attributes) => HTMLElement} */
export const linkRow = (href, iconName, text, attributes = {}) =>
  h("a.row", { href, ...attributes }, icon(iconName), h("div", text), icon("next"));

/**
 * Details behind a tap.
 * @param {string} id By which it stays open through a redraw.
 * @param {string} summary
 * @param {Content[]} content
 */
export const more = (id, summary, ...content) =>
  h("details", { id }, h("summary", summary), h("div.stack", content));

/**
 * Side by side on a desktop, and one after the other on a phone.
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
