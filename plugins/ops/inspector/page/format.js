// Numbers as people read them.

const plain = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const threeDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** @param {number} value */
export const number = (value) => plain.format(value);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/**
 * @param {number} value
 * @param {string[]} units each a thousand times the one before
 */
function scaled(value, units) {
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return `${threeDigits.format(value)} ${units[unit]}`;
}

/** @param {number} ns */
export const duration = (ns) => (ns ? scaled(ns, ['ns', 'µs', 'ms', 's']) : '0');

/** @param {number} count */
export const bytes = (count) => scaled(count, ['B', 'kB', 'MB', 'GB', 'TB']);

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(share < 0.01 ? 2 : 1)}%`;

/** @param {number} ns */
export function stopwatch(ns) {
  const seconds = Math.floor(ns / 1e9);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return parts.map((part, place) => String(part).padStart(place ? 2 : 1, '0')).join(':');
}

/** @param {number} ms since 1970 */
export const timeOfDay = (ms) => new Date(ms).toTimeString().slice(0, 8);

/**
 * A value in the answer to `get`.
 * @param {unknown} value
 */
export function stateValue(value) {
  if (value && typeof value === 'object' && 'rows' in value) return counted(Number(value.rows), 'row');
  return typeof value === 'string' && value ? value : JSON.stringify(value);
}
