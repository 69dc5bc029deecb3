// The client's copy of one object.

import { Writer } from './bytes.js';
import { CELL } from './protocol.js';
import { readRaw, valueOf } from './schema.js';

/** @typedef {import('./protocol.js').Point} Point */
/** @typedef {import('./layout.js').Values} Values */

export const KIND = Object.freeze({ entity: 0, construct: 1, soul: 2, row: 3, cells: 4 });

const TRAIL = 32;

/** @param {number} hash @param {Uint8Array} bytes */
const fnv1a = (hash, bytes) =>
  bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), hash) >>> 0;

/** @param {number} kind @param {bigint} key @param {string} [table] a row's */
export const idOf = (kind, key, table) => `${kind === KIND.row ? table : kind}/${key}`;

export class Replica {
  /** @type {{column: import('./schema.js').Column, values: Values, raw: Uint8Array}[]} */
  #fields = [];

  /** @type {(Point & {frame: number})[]} */
  #trail = [];

  /**
   * Its values, by table and field: `tables['arena.body'].health`.
   * @type {Record<string, Values>}
   */
  tables = Object.create(null);

  /** Whether it is this client's, and so has the fields that are owner-only. */
  isOwn = false;

  /**
   * Where the latest snapshot has it; null for an object with no place.
   * @type {Point | null}
   */
  place = null;

  /** @param {number} kind @param {bigint} key @param {string} id */
  constructor(kind, key, id) {
    this.kind = kind;

    /** A handle, or an index. */
    this.key = key;

    /** Names the object, also from one schema to the next. */
    this.id = id;
  }

  /**
   * Reads an entry's values.
   * @param {import('./bits.js').BitReader} bits @param {import('./schema.js').Table[]} tables
   */
  describe(bits, tables) {
    this.tables = Object.create(null);
    this.#fields = tables.flatMap(({ name, columns }) => {
      /** @type {Values} */
      const values = (this.tables[name] = {});
      return columns.filter((column) => this.isOwn || !column.isOwnerOnly).map((column) => {
        const raw = readRaw(bits, column);
        values[column.name] = valueOf(column, raw);
        return { column, values, raw };
      });
    });
  }

  /** Reads a change's values. @param {import('./bits.js').BitReader} bits */
  change(bits) {
    for (const field of this.#fields) {
      if (!bits.flag()) continue;
      field.raw = readRaw(bits, field.column);
      field.values[field.column.name] = valueOf(field.column, field.raw);
    }
  }

  /**
   * @param {Point} place @param {number} frame
   * @param {number} stillFrame The latest in which it is known not to have moved.
   */
  moveTo(place, frame, stillFrame) {
    const last = this.#trail.at(-1);
    if (last && last.frame < stillFrame) this.#trail.push({ ...last, frame: stillFrame });
    this.#trail.push({ ...place, frame });
    this.#trail.splice(0, this.#trail.length - TRAIL);
    this.place = place;
  }

  /** Where it was in a frame, which may have a fraction. @param {number} frame */
  placeAt(frame) {
    const next = this.#trail.findIndex((point) => point.frame > frame);
    if (next < 0) return this.place;
    const [from, to] = [this.#trail[Math.max(next - 1, 0)], this.#trail[next]];
    const part = next && (frame - from.frame) / (to.frame - from.frame);
    return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
  }

  digest() {
    const head = new Writer().u8(this.kind).u64(this.key);
    if (this.place) head.u32(this.place.x * CELL).u32(this.place.y * CELL);
    return this.#fields.reduce((hash, { raw }) => fnv1a(hash, raw), fnv1a(0x811c9dc5, head.finish()));
  }
}
