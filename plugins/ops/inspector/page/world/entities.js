// Where the entities are. Each glides from where it was shown to where the latest answer has it.
import { parseJson } from '../api.js';
import { seriesColour } from '../colours.js';

const ONE_CELL = 65536;
/** A longer move, in cells, is a jump. */
const LONGEST_GLIDE = 10;
const LONGEST_GLIDE_MS = 400;

/** @typedef {{ name: string, colour: string, first: number, count: number }} Table a run of slots */

export class Entities {
  /** @type {Table[]} */
  tables = [];
  /** The names of the tables that are switched off. @type {Set<string>} */
  hidden = new Set();
  /** By slot: each entity's index, and where it is shown. */
  indexes = new Uint32Array();
  x = new Float32Array();
  y = new Float32Array();
  #targetX = new Int32Array();
  #targetY = new Int32Array();
  /** By index: the slot, plus one. */
  #slots = new Uint32Array();
  #takenMs = 0;
  #shownMs = 0;
  #arrivalMs = 0;
  /** @type {Map<string, string>} */
  #colours = new Map();

  /**
   * Takes an answer of /api/world/entities. Returns whether it changes anything.
   * @param {ArrayBuffer} answer
   * @param {number} nowMs
   */
  take(answer, nowMs) {
    const { tables, indexes, targetX, targetY } = this.#decode(answer);
    const glideMs = Math.min(LONGEST_GLIDE_MS, 1.2 * (nowMs - this.#takenMs));
    this.#takenMs = nowMs;
    const same = JSON.stringify(tables) === JSON.stringify(this.tables) && equal(indexes, this.indexes);
    if (same && equal(targetX, this.#targetX) && equal(targetY, this.#targetY)) return false;

    this.advance(nowMs);
    this.#targetX = targetX;
    this.#targetY = targetY;
    this.tables = tables;
    if (!same) this.#reseat(indexes);
    for (let slot = 0; slot < indexes.length; slot++) {
      const x = targetX[slot] / ONE_CELL;
      const y = targetY[slot] / ONE_CELL;
      if (Math.abs(x - this.x[slot]) + Math.abs(y - this.y[slot]) <= LONGEST_GLIDE) continue;
      this.x[slot] = x;
      this.y[slot] = y;
    }
    this.#shownMs = nowMs;
    this.#arrivalMs = nowMs + glideMs;
    return true;
  }

  /** @param {ArrayBuffer} answer */
  #decode(answer) {
    const [headerBytes] = new Uint32Array(answer, 0, 1);
    /** @type {{ tables: { components: string[], count: number }[] }} */
    const header = parseJson(new Uint8Array(answer, 4, headerBytes));
    const total = header.tables.reduce((sum, { count }) => sum + count, 0);
    const columns = [new Int32Array(total), new Int32Array(total), new Int32Array(total)];
    const start = 4 + 4 * Math.ceil(headerBytes / 4);
    let next = 0;
    const tables = header.tables.map(({ components, count }) => {
      const first = next;
      next += count;
      columns.forEach((column, place) => column.set(new Int32Array(answer, start + 12 * first + 4 * count * place, count), first));
      const name = components.filter((component) => component !== 'position').join(', ') || 'position';
      if (!this.#colours.has(name)) this.#colours.set(name, name === 'hob' ? '--hob' : seriesColour(this.#colours.size));
      return { name, colour: /** @type {string} */ (this.#colours.get(name)), first, count };
    });
    return { tables, indexes: new Uint32Array(columns[0].buffer), targetX: columns[1], targetY: columns[2] };
  }

  /**
   * Carries each entity's place into its new slot. A newcomer has none, and so jumps.
   * @param {Uint32Array<ArrayBuffer>} indexes
   */
  #reseat(indexes) {
    const slots = new Uint32Array(1 + indexes.reduce((most, index) => Math.max(most, index), 0));
    const x = new Float32Array(indexes.length);
    const y = new Float32Array(indexes.length);
    indexes.forEach((index, slot) => {
      const before = this.slotOf(index);
      x[slot] = this.x[before] ?? NaN;
      y[slot] = this.y[before] ?? NaN;
      slots[index] = slot + 1;
    });
    this.#slots = slots;
    Object.assign(this, { indexes, x, y });
  }

  /**
   * Moves each entity along its glide. Returns whether there is some way to go.
   * @param {number} nowMs
   */
  advance(nowMs) {
    if (this.#shownMs >= this.#arrivalMs) return false;
    const share = Math.min(1, (nowMs - this.#shownMs) / (this.#arrivalMs - this.#shownMs));
    this.#shownMs = nowMs;
    approach(this.x, this.#targetX, share);
    approach(this.y, this.#targetY, share);
    return share < 1;
  }

  /**
   * An entity's slot, or -1.
   * @param {number} index
   */
  slotOf(index) {
    return (this.#slots[index] ?? 0) - 1;
  }

  /**
   * @param {number} index
   * @returns {[number, number] | null}
   */
  placeOf(index) {
    const slot = this.slotOf(index);
    return slot < 0 ? null : [this.x[slot], this.y[slot]];
  }

  get shownTables() {
    return this.tables.filter(({ name }) => !this.hidden.has(name));
  }

  /**
   * The index of the shown entity with the lowest finite score, or null.
   * @param {(index: number, x: number, y: number) => number} score
   */
  best(score) {
    let found = null;
    let lowest = Infinity;
    for (const { first, count } of this.shownTables) {
      for (let slot = first; slot < first + count; slot++) {
        const value = score(this.indexes[slot], this.x[slot], this.y[slot]);
        if (value < lowest) [found, lowest] = [this.indexes[slot], value];
      }
    }
    return found;
  }

  /** @returns {import('./camera.js').Bounds} with some room around them all */
  bounds() {
    const [[left, width], [top, height]] = [this.x, this.y].map((places) => {
      const least = places.reduce((a, b) => Math.min(a, b), 0);
      return [least - 4, places.reduce((a, b) => Math.max(a, b), 0) - least + 8];
    });
    return { left, top, width, height };
  }
}

/**
 * @param {Float32Array} places
 * @param {Int32Array} targets
 * @param {number} share
 */
function approach(places, targets, share) {
  for (let slot = 0; slot < places.length; slot++) places[slot] += (targets[slot] / ONE_CELL - places[slot]) * share;
}

/**
 * @param {ArrayLike<number>} a
 * @param {ArrayLike<number>} b
 */
function equal(a, b) {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}
