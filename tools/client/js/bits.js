// The codes of snapshots and updates.

import { Malformed } from './protocol.js';

export class BitReader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get left() {
    return this.#bytes.length * 8 - this.#at;
  }

  /** @param {number} count at most 32 */
  b(count) {
    if (count > this.left) throw new Malformed('a record is cut short');
    let value = 0;
    for (let bit = 0; bit < count; bit++, this.#at++)
      value |= ((this.#bytes[this.#at >> 3] >> (this.#at & 7)) & 1) << bit;
    return value >>> 0;
  }

  flag() {
    return this.b(1) === 1;
  }

  /** @param {number} order */
  g(order) {
    let width = order;
    while (!this.flag())
      if (++width > 31) throw new Malformed('a code has more than 31 bits');
    return this.b(width) + 2 ** width - 2 ** order;
  }

  /** @param {number} order */
  signedG(order) {
    const value = this.g(order);
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  w() {
    if (!this.flag()) return 0n;
    const width = this.b(6);
    const low = BigInt(this.b(Math.min(width, 32)));
    return low | (BigInt(this.b(Math.max(width - 32, 0))) << 32n) | (1n << BigInt(width));
  }

  signedW() {
    const value = this.w();
    return (value >> 1n) ^ -(value & 1n);
  }

  /** @param {number} count */
  bytes(count) {
    if (count * 8 > this.left) throw new Malformed('a value is longer than its record');
    return Uint8Array.from({ length: count }, () => this.b(8));
  }
}
