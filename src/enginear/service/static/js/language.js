// The person's language. Give `t` and `plural` literals, so that the catalogues can be made from the source.
import catalogues from "./catalogues.js";

export const CHOSEN_LANGUAGE = "language"; // its key in the browser's storage

/** @type {typeof catalogues} */
export const LANGUAGES = { en: { name: "English", words: {}, plurals: {} }, ...catalogues };

/** Empty where the app follows the browser. */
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

export const LANGUAGE = [chosenLanguage(), ...navigator.languages].map(spoken).find(Boolean) ?? "en";

// The browser's region chooses dates and numbers: Spain writes 1,5 and Mexico 1.5.
const { region } = new Intl.Locale(new Intl.DateTimeFormat().resolvedOptions().locale).maximize();
export const LOCALE = new Intl.Locale(LANGUAGE, LANGUAGE.includes("-") ? {} : { region }).toString();

const { words, plurals } = LANGUAGES[LANGUAGE];
const PLURAL_RULES = new Intl.PluralRules(LANGUAGE);

/**
 * In English it has a decimal point in every region, as in the server's sentences.
 * @param {number} value
 * @param {number} [digits] After the decimal sign. By default, as many as it has.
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
 * Such as t("Kept until {day}", { day }).
 * @param {string} english
 * @param {Record<string, unknown>} [values]
 */
export const t = (english, values = {}) => filled(words[english] || english, values);

/**
 * Such as plural("{n} machine", "{n} machines", 2).
 * @param {string} one
 * @param {string} many
 * @param {number} n
 * @param {Record<string, unknown>} [values]
 */
export const plural = (one, many, n, values = {}) =>
  filled(plurals[one]?.[PLURAL_RULES.select(n)] || (n === 1 ? one : many), { ...values, n });
