// One session of replication: a schema, and its two streams.

import { BitReader } from './bits.js';
import { Writer } from './bytes.js';
import { readTables } from './schema.js';
import { Stream } from './stream.js';

/** @typedef {import('./bytes.js').Reader} Reader */

const IS_WHOLE = 1;
const HAS_DIGEST = 2;

export class Replication {
  #number = -1;
  #earlier = 0;
  #stillFrame = 0;
  #statistics;

  /** The latest snapshot's. */
  frame = 0;

  /** Whether every object has come. */
  isWhole = false;
  wantsDigest = false;

  /** @param {Reader} schema @param {{digests: number, mismatches: number}} statistics */
  constructor(schema, statistics) {
    this.session = schema.n();
    const tables = readTables(schema);
    this.placed = new Stream(tables);
    this.unplaced = new Stream(tables);
    this.#statistics = statistics;
  }

  /** False if it is ignored. @param {Reader} reader */
  hearSnapshot(reader) {
    const [session, number, frame] = [reader.n(), reader.n(), reader.n()];
    if (session !== this.session || number <= this.#number) return false;
    const [flags, usualAge] = [reader.u8(), reader.u8()];
    const snapshot = { number, frame, usualAge, stillFrame: this.#stillFrame };
    this.#apply(this.placed, reader, flags, snapshot);

    const gap = this.#number < 0 ? Infinity : number - this.#number;
    this.#earlier = gap > 32 ? 0 : (((this.#earlier << 1) | 1) << (gap - 1)) >>> 0;
    this.#number = number;
    this.frame = frame;
    if (flags & IS_WHOLE) this.#stillFrame = frame;
    return true;
  }

  /** Gives the objects that have come, changed or gone. @param {Reader} reader */
  hearUpdate(reader) {
    if (reader.n() !== this.session) return [];
    const flags = reader.u8();
    if (flags & IS_WHOLE) this.isWhole = true;
    return this.#apply(this.unplaced, reader, flags, null);
  }

  receipt() {
    return new Writer().n(this.session).n(this.#number).u32(this.#earlier).u8(+this.wantsDigest);
  }

  /**
   * @param {Stream} stream @param {Reader} reader @param {number} flags
   * @param {import('./stream.js').Snapshot | null} snapshot
   */
  #apply(stream, reader, flags, snapshot) {
    const digest = flags & HAS_DIGEST ? reader.u32() : null;
    const touched = stream.apply(new BitReader(reader.rest()), snapshot);
    if (digest !== null) {
      this.wantsDigest = false;
      this.#statistics.digests++;
      if (digest !== stream.digest()) this.#statistics.mismatches++;
    }
    return touched;
  }
}
