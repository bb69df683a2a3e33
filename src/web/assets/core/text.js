// Numbers as people read them. The service sends 64-bit counts as strings.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

/** @param {number | string} number */
export const count = (number) => WHOLE.format(Number(number));

/**
 * Four digits, or all of those before the point.
 * @param {number} number
 */
export const rounded = (number) => (Math.abs(number) < 1000 ? ROUNDED : WHOLE).format(number);

/**
 * @param {number | string} number
 * @param {string} one
 * @param {string} [many]
 */
export function counted(number, one, many = `${one}s`) {
  return `${count(number)} ${count(number) === "1" ? one : many}`;
}

/**
 * Never rounds a doubt away.
 * @param {number} share
 */
export function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  if (share > 0.99 && share < 1) return ">99%";
  return `${Math.round(share * 100)}%`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${count(seconds / 60)} min` : `${count(seconds / 3600)} h`;
}

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * The service's messages start in lower case, to follow "error:" in a terminal.
 * @param {string} text
 */
export const sentence = (text) =>
  text.replace(/^[a-z]+(?= |$)/, (word) => word[0].toUpperCase() + word.slice(1));
