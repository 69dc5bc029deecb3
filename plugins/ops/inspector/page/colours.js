// Colours are CSS variables, so that canvases follow the colour scheme too.

export const SERIES = 10;
const TEAMS = 4;

/** @param {number} place */
export const seriesColour = (place) => `--series-${place % SERIES}`;

/** @param {number} team from 1, or 0 for none */
export const teamColour = (team) => (team ? `--team-${(team - 1) % TEAMS}` : '--accent');

/** @type {Map<string, string>} */
const values = new Map();
const scheme = matchMedia('(prefers-color-scheme: light)');
scheme.addEventListener('change', () => values.clear());

/** @param {() => void} listener */
export const onSchemeChange = (listener) => scheme.addEventListener('change', listener);

/** @param {string} colour */
export function cssValue(colour) {
  const value = values.get(colour) ?? getComputedStyle(document.documentElement).getPropertyValue(colour).trim();
  values.set(colour, value);
  return value;
}

/**
 * One pixel of an ImageData, seen as a Uint32Array.
 * @param {string} colour a variable that is written as #rrggbb
 * @param {number} opacity
 * @param {number} brightness
 */
export function pixel(colour, opacity = 1, brightness = 1) {
  const channels = [1, 3, 5].map((at) => brightness * parseInt(cssValue(colour).slice(at, at + 2), 16));
  return new Uint32Array(Uint8ClampedArray.of(...channels, 255 * opacity).buffer)[0];
}
