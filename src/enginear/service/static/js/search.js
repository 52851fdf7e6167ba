// Finds machines as people type: words in any order, without accents or punctuation.

/**
 * Letters that Unicode does not decompose into a plain letter and an accent.
 * @type {Partial<Record<string, string>>}
 */
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", ı: "i" };

/**
 * Splits text into runs of letters and runs of digits: "P-101a" gives p, 101 and a.
 * @param {string} text
 */
function parts(text) {
  const letters = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  return (
    Array.from(letters, (letter) => PLAIN[letter] ?? letter)
      .join("")
      .match(/\p{L}+|\p{N}+/gu) ?? []
  );
}

/** @param {string} text */
export const bare = (text) => parts(text).join("");

/**
 * Like `bare`, but each number is put in brackets, so that 1 does not match 10. Leading zeros are dropped.
 * @param {string} text
 */
const withWholeNumbers = (text) =>
  parts(text)
    .map((part) => part.replace(/^0*(\p{N}+)$/u, "[$1]"))
    .join("");

/**
 * Returns the strictest of three tests that finds a machine. In the first, a number must follow its word, so
 * "mixer 1" does not find Mixer 2 in Hall 1. In the second, a number may be anywhere. In the third, it may be
 * incomplete.
 * @param {string} typed
 * @param {Machine[]} machines
 * @returns {(machine: Machine) => boolean}
 */
export function matching(typed, machines) {
  const [words, phrases] = [typed.split(/\s+/), typed.split(/\s+(?![\s\p{N}])/u)];
  const ways = [finding(phrases, withWholeNumbers), finding(words, withWholeNumbers), finding(phrases, bare)];
  return ways.find((fits) => machines.some(fits)) ?? ways[0];
}

/**
 * @param {string[]} pieces
 * @param {(text: string) => string} plain
 * @returns {(machine: Machine) => boolean}
 */
function finding(pieces, plain) {
  const wanted = pieces.map(plain);
  return ({ name, place, asset_id, type }) => {
    const text = [name, place, asset_id, type].filter(Boolean).map(plain).join(" ");
    return wanted.every((piece) => text.includes(piece));
  };
}
