// Translates the app. Pass string literals to `t` and `plural`, so that tools/catalogues.py can find them.

import catalogues from "./catalogues.js";

export const CHOSEN_LANGUAGE = "language"; // the key in localStorage

/** @type {typeof catalogues} */
export const LANGUAGES = { en: { name: "English", words: {}, plurals: {} }, ...catalogues };

/** Returns "" if the app follows the browser's language. */
export function chosenLanguage() {
  try {
    return localStorage.getItem(CHOSEN_LANGUAGE) ?? "";
  } catch {
    return ""; // storage is turned off
  }
}

/** @param {string} tag Such as "es-MX". */
const baseOf = (tag) => tag.split("-")[0].toLowerCase();

/** @param {string} tag */
function spoken(tag) {
  const codes = Object.keys(LANGUAGES);
  return codes.find((code) => code === tag) ?? codes.find((code) => baseOf(code) === baseOf(tag));
}

const LANGUAGE = [chosenLanguage(), ...navigator.languages].map(spoken).find(Boolean) ?? "en";

// The browser's region decides how dates and numbers are written: Spain writes 1,5 and Mexico 1.5.
const { region } = new Intl.Locale(new Intl.DateTimeFormat().resolvedOptions().locale).maximize();
export const LOCALE = new Intl.Locale(LANGUAGE, LANGUAGE.includes("-") ? {} : { region }).toString();

const { words, plurals } = LANGUAGES[LANGUAGE];
const PLURAL_RULES = new Intl.PluralRules(LANGUAGE);

/**
 * Formats a number. English has a decimal point in every region, to match the server's sentences.
 * @param {number} value
 * @param {number} [digits] The number of decimals. By default, as many as the value has.
 */
export const number = (value, digits) =>
  value.toLocaleString(LANGUAGE === "en" ? "en" : LOCALE, {
    useGrouping: false,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits ?? 6,
  });

/** @type {(sentence: string, values: Record<string, unknown>) => string} */
const filled = (sentence, values) =>
  sentence.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? number(value) : `${value}`;
  });

/**
 * Translates a sentence and fills it in, as in t("Kept until {day}", { day }).
 * @param {string} english
 * @param {Record<string, unknown>} [values]
 */
export const t = (english, values = {}) => filled(words[english] || english, values);

/**
 * Translates a sentence that depends on a count, as in plural("{n} machine", "{n} machines", 2).
 * @param {string} one
 * @param {string} many
 * @param {number} n
 * @param {Record<string, unknown>} [values]
 */
export const plural = (one, many, n, values = {}) =>
  filled(plurals[one]?.[PLURAL_RULES.select(n)] || (n === 1 ? one : many), { ...values, n });

// index.html also loads this module on its own, so these lines run in a browser that is too old for the app.
document.documentElement.lang = LOCALE;
const OPENING = t(
  "Opening… If this stays, update the browser. enginear needs iOS 16, Chrome 105 or Firefox 115, or later.",
);
document.querySelector(".late")?.replaceChildren(OPENING);
