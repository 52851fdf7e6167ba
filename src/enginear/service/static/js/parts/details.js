// A machine's details, and the nameplate that it may share with its type: their labels, fields and values.

import { h } from "../dom.js";
import { number, t } from "../language.js";
import { Problem } from "../problem.js";
import { field } from "./controls.js";
import { facts, more } from "./layout.js";

/** @type {Record<keyof Nameplate, string>} */
const NAMEPLATE_LABELS = {
  rpm: t("Speed (rpm)"),
  poles: t("Poles"),
  supply_hz: t("Supply (Hz)"),
  bearing: t("Bearing"),
  teeth: t("Gear teeth"),
  blades: t("Fan or pump blades"),
  cylinders: t("Cylinders"),
  strokes: t("Strokes (2 or 4)"),
  engine: t("Petrol or diesel engine"),
};
/** @type {Record<Detail, string>} */
export const DETAIL_LABELS = {
  name: t("Name"),
  place: t("Place"),
  asset_id: t("Asset number"),
  type: t("Type"),
  criticality: t("Criticality"),
  interval_days: t("Days between checks"),
  ...NAMEPLATE_LABELS,
};
export const DETAILS = /** @type {Detail[]} */ (Object.keys(DETAIL_LABELS));
/** @type {Record<string, string>} */
export const CRITICALITIES = { low: t("Low"), normal: t("Normal"), high: t("High") };

/**
 * A detail's value in the person's language, or "" if it has none.
 * @type {(name: string, value: unknown) => string}
 */
export function detailWords(name, value) {
  if (typeof value === "boolean") return value ? t("yes") : t("no");
  if (typeof value === "number") return number(value);
  return (name === "criticality" && CRITICALITIES[`${value}`]) || `${value ?? ""}`;
}

/** @type {(saved: Partial<MachineDetails> | undefined, name: Detail, attributes?: Attributes, hint?: string) => HTMLElement} */
export function detailField(saved, name, attributes, hint) {
  const value = detailWords(name, saved?.[name]);
  const input = h("input", { name, value, autocomplete: "off", maxlength: 80, ...attributes });
  return field(DETAIL_LABELS[name], input, hint);
}

/** @param {Nameplate} [saved] */
export function nameplateFields(saved) {
  /** @param {(keyof Nameplate)[]} names */
  const counts = (...names) => names.map((name) => detailField(saved, name, { inputmode: "numeric" }));
  const decimal = { inputmode: "decimal" };
  const engine = h("input", { type: "checkbox", name: "engine", checked: saved?.engine });
  return [
    h("label.tick", engine, DETAIL_LABELS.engine),
    h("div.pair", detailField(saved, "rpm", decimal), counts("poles")),
    detailField(saved, "supply_hz", decimal, t("On a variable-speed drive, its output.")),
    detailField(
      saved,
      "bearing",
      {},
      t("A number such as 6205, or balls, ball mm and pitch mm: 9, 7.94, 39.04"),
    ),
    more(
      "driven",
      t("Gears, blades and engines"),
      h("div.pair", counts("teeth", "blades")),
      h("div.pair", counts("cylinders", "strokes")),
    ),
  ];
}

/** @param {Nameplate} nameplate */
export function nameplateFacts(nameplate) {
  const names = /** @type {(keyof Nameplate)[]} */ (Object.keys(NAMEPLATE_LABELS));
  const given = names.filter((name) => nameplate[name]);
  return facts(
    Object.fromEntries(given.map((name) => [DETAIL_LABELS[name], detailWords(name, nameplate[name])])),
  );
}

/** @type {(typed: Record<string, string>) => Nameplate} */
export const nameplateOf = (typed) => ({
  rpm: typedNumber(typed, "rpm"),
  poles: typedNumber(typed, "poles"),
  supply_hz: typedNumber(typed, "supply_hz"),
  bearing: typed.bearing.trim() || null,
  teeth: typedNumber(typed, "teeth"),
  blades: typedNumber(typed, "blades"),
  cylinders: typedNumber(typed, "cylinders"),
  strokes: typedNumber(typed, "strokes"),
  engine: "engine" in typed || null,
});

/**
 * Reads a number as people type it: "49,5" is a fraction, a speed of "1,480" or "1.480" is 1480, and a unit
 * may follow. The server checks the range, and whether it must be a whole number.
 * @type {(typed: Record<string, string>, name: Detail) => number | null}
 */
export function typedNumber(typed, name) {
  const text = typed[name].replace(/\s/g, "").replace(/(rpm|hz|u\/min|1\/min|r\/min)$/i, "");
  if (!text) return null;
  const isGrouped = name === "rpm" && /^\d{1,3}[.,]\d{3}$/.test(text);
  const value = Number(isGrouped ? text.replace(/[.,]/, "") : text.replace(",", "."));
  if (Number.isFinite(value)) return value;
  const values = { label: DETAIL_LABELS[name], typed: typed[name] };
  throw new Problem(t("{label} is “{typed}”. Type a number, or leave it empty.", values));
}
