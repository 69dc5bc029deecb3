// The parts of which messages are made.

import { Malformed } from './protocol.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

/** @param {Uint8Array} bytes */
export const toText = (bytes) => decoder.decode(bytes);

/** @param {Uint8Array} bytes */
export const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/**
 * UTF-8, cut between two characters if it is longer than `most`.
 * @param {string} text
 */
export function fromText(text, most = 3 * text.length) {
  const bytes = new Uint8Array(most);
  return bytes.subarray(0, encoder.encodeInto(text, bytes).written);
}

export class Reader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get left() {
    return this.#bytes.length - this.#at;
  }

  /** @param {number} count */
  take(count) {
    if (count > this.left) throw new Malformed('a message is cut short');
    return this.#bytes.subarray(this.#at, (this.#at += count));
  }

  u8() { return this.take(1)[0]; }
  u16() { return viewOf(this.take(2)).getUint16(0, true); }
  u32() { return viewOf(this.take(4)).getUint32(0, true); }
  i32() { return viewOf(this.take(4)).getInt32(0, true); }
  u64() { return viewOf(this.take(8)).getBigUint64(0, true); }
  bytes() { return this.take(this.n()); }
  text() { return toText(this.bytes()); }
  rest() { return this.take(this.left); }

  /** Exact up to 2^53, which no count, frame or stage reaches. */
  n() {
    for (let value = 0, shift = 0; shift < 64; shift += 7) {
      const byte = this.u8();
      value += (byte & 127) * 2 ** shift;
      if (byte < 128) return value;
    }
    throw new Malformed('a number has more than 64 bits');
  }

  /**
   * @template T
   * @param {() => T} readItem
   */
  list(readItem) {
    const count = this.n();
    if (count > this.left) throw new Malformed('a list is longer than its message');
    return Array.from({ length: count }, readItem);
  }
}

/** Each method returns the writer. */
export class Writer {
  /** @type {number[]} */
  #bytes = [];

  /** @param {Iterable<number>} bytes */
  raw(bytes) {
    for (const byte of bytes) this.#bytes.push(byte);
    return this;
  }

  /** @param {number} value */
  u8(value) { return this.raw([value & 255]); }
  /** @param {number} value */
  u16(value) { return this.u8(value).u8(value >>> 8); }
  /** @param {number} value */
  u32(value) { return this.u16(value).u16(value >>> 16); }
  /** @param {bigint} value */
  u64(value) { return this.u32(Number(value & 0xffffffffn)).u32(Number(value >> 32n)); }
  /** @param {Uint8Array} bytes */
  bytes(bytes) { return this.n(bytes.length).raw(bytes); }
  /** @param {string} text */
  text(text) { return this.bytes(fromText(text)); }

  /** @param {number | bigint} value */
  n(value) {
    let rest = BigInt(value);
    for (; rest > 127n; rest >>= 7n) this.u8(Number(rest & 127n) | 128);
    return this.u8(Number(rest));
  }

  finish() {
    return Uint8Array.from(this.#bytes);
  }
}
