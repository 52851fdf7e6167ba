// A nameplate, which a machine or a type has: in a form, and to read.

import { h } from "../dom.js";
import { number, t } from "../language.js";
import { Problem } from "../problem.js";
import { field } from "./controls.js";
import { facts, more } from "./layout.js";

/** @type {Record<keyof Nameplate, string>} */
export const FIGURE_LABELS = {
  rpm: t("Speed (rpm)"),
  poles: t("Poles"),
  supply_hz: t("Supply (Hz)"),
  bearing: t("Bearing"),
  teeth: t("Gear teeth"),
  blades: t("Fan or pump blades"),
  cylinders: t("Cylinders"),
  strokes: t("Strokes (2 or 4)"),
  engine: t("It is a petrol or diesel engine"),
};
export const CRITICALITIES = { low: t("Low"), normal: t("Normal"), high: t("High") };

/** @param {Nameplate} [nameplate] */
export function nameplateFields(nameplate) {
  /** @type {(name: keyof Nameplate, attributes?: Attributes, hint?: string) => HTMLElement} */
  const entry = (name, attributes, hint) =>
    field(
      FIGURE_LABELS[name],
      h("input", { name, value: nameplate?.[name], autocomplete: "off", ...attributes }),
      hint,
    );
  const [decimal, whole] = [{ inputmode: "decimal" }, { inputmode: "numeric" }];
  const engine = h("input", { type: "checkbox", name: "engine", checked: nameplate?.engine });
  return [
    h("label.tick", engine, FIGURE_LABELS.engine),
    h("div.pair", entry("rpm", decimal), entry("poles", whole)),
    entry("supply_hz", decimal, t("On a variable-speed drive, its output.")),
    entry("bearing", {}, t("A number such as 6205, or balls, ball mm and pitch mm: 9, 7.94, 39.04")),
    more(
      "driven",
      t("Gears, blades and engines"),
      h("div.pair", entry("teeth", whole), entry("blades", whole)),
      h("div.pair", entry("cylinders", whole), entry("strokes", whole)),
    ),
  ];
}

/** @param {Nameplate} nameplate */
export const nameplateFacts = ({ rpm, supply_hz, poles, bearing, teeth, blades, cylinders, engine }) =>
  facts({
    [t("Kind")]: engine && t("Engine"),
    [t("Speed")]: rpm && t("{rpm} rpm", { rpm }),
    [t("Supply")]: supply_hz && `${number(supply_hz)} Hz`,
    [t("Poles")]: poles,
    [t("Bearing")]: bearing,
    [t("Teeth")]: teeth,
    [t("Blades")]: blades,
    [t("Cylinders")]: cylinders,
  });

/**
 * @param {Record<string, string>} typed
 * @returns {Nameplate}
 */
export function figuresOf(typed) {
  /** @param {keyof Nameplate} name */
  const count = (name) => parseCount(FIGURE_LABELS[name], typed[name]);
  return {
    rpm: parseNumber(FIGURE_LABELS.rpm, typed.rpm, { mayBeGrouped: true }),
    poles: count("poles"),
    supply_hz: parseNumber(FIGURE_LABELS.supply_hz, typed.supply_hz),
    bearing: typed.bearing.trim() || null,
    teeth: count("teeth"),
    blades: count("blades"),
    cylinders: count("cylinders"),
    strokes: count("strokes"),
    engine: "engine" in typed || null,
  };
}

/** @type {(label: string, typed: string) => number | null} */
export function parseCount(label, typed) {
  const value = parseNumber(label, typed);
  if (value === null || (Number.isInteger(value) && value > 0)) return value;
  throw new Problem(t("{label} is “{typed}”. Type a whole number above 0.", { label, typed }));
}

/**
 * As people type it: a speed's "1,480" and "1.480" are thousands, "49,5" is a fraction, and a unit may follow.
 * @param {string} label
 * @param {string} typed
 */
function parseNumber(label, typed, { mayBeGrouped = false } = {}) {
  const text = typed.replace(/\s/g, "").replace(/(rpm|hz|u\/min|1\/min|r\/min)$/i, "");
  if (!text) return null;
  const isGrouped = mayBeGrouped && /^\d{1,3}[.,]\d{3}$/.test(text);
  const value = Number(isGrouped ? text.replace(/[.,]/, "") : text.replace(",", "."));
  if (Number.isFinite(value)) return value;
  throw new Problem(t("{label} is “{typed}”. Type a number, or leave it empty.", { label, typed }));
}
