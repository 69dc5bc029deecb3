// A level: its download, and its cells.

import { Reader } from './bytes.js';
import { Malformed } from './protocol.js';

export const TERRAIN = Object.freeze({ ground: 0, swamp: 1, water: 2, blocked: 3 });

/** The most cells in a run, and those in an object that has changed cells. */
const RUN = 64;

/** The 64-bit FNV-1a, in halves, as bigints are slow. @param {Uint8Array} bytes */
export function checksumOf(bytes) {
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (const byte of bytes) {
    low = (low ^ byte) >>> 0;
    const product = low * 0x1b3;
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return (BigInt(high) << 32n) | BigInt(low);
}

/** @param {Uint8Array} runs @param {number} count */
function expand(runs, count) {
  if (runs.reduce((sum, run) => sum + (run >> 2) + 1, 0) !== count)
    throw new Malformed("a level's cells do not fill it");
  const cells = new Uint8Array(count);
  let at = 0;
  for (const run of runs) cells.fill(run & 3, at, (at += (run >> 2) + 1));
  return cells;
}

export class Level {
  #original;

  /** Grows whenever `terrain` changes. */
  revision = 0;

  /** @param {string} name @param {Uint8Array} whole */
  constructor(name, whole) {
    const reader = new Reader(whole);
    const readCell = () => ({ x: reader.u16(), y: reader.u16() });
    this.name = name;
    this.width = reader.n();
    this.height = reader.n();
    this.landmarks = reader.list(readCell);
    this.spawnPoints = reader.list(() => ({ ...readCell(), team: reader.n() }));
    this.#original = expand(reader.rest(), this.width * this.height);

    /** A `TERRAIN` for each cell, row by row, as it is now. */
    this.terrain = this.#original.slice();
  }

  /** All that is outside is blocked. @param {number} x @param {number} y */
  terrainAt(x, y) {
    const isInside = x >= 0 && y >= 0 && x < this.width && y < this.height;
    return isInside ? this.terrain[Math.floor(y) * this.width + Math.floor(x)] : TERRAIN.blocked;
  }

  /**
   * Changes a run of cells, or with no `cells` puts it back as it was.
   * @param {number} first @param {ArrayLike<number>} [cells]
   */
  patch(first, cells = this.#original.subarray(first, first + RUN)) {
    for (let i = 0; i < cells.length; i++) this.terrain[first + i] = cells[i];
    this.revision++;
  }
}

export class Download {
  /** @type {Uint8Array[]} */
  #parts = [];
  #bytes = 0;
  #wanted;

  /** @param {{checksum: bigint, bytes: number}} wanted */
  constructor(wanted) {
    this.#wanted = wanted;
  }

  /**
   * Gives the whole with its last part.
   * @param {number} offset @param {Uint8Array} part
   */
  add(offset, part) {
    if (offset !== this.#bytes) throw new Malformed("a level's part is out of place");
    this.#parts.push(part);
    this.#bytes += part.length;
    if (this.#bytes < this.#wanted.bytes) return null;
    const whole = new Uint8Array(this.#bytes);
    this.#parts.reduce((at, each) => (whole.set(each, at), at + each.length), 0);
    if (checksumOf(whole) !== this.#wanted.checksum)
      throw new Malformed('a level does not match its checksum');
    return whole;
  }
}
