// The changes of a player's input, which are repeated to the server and replayed for prediction.

import { Writer } from './bytes.js';
import { decode, encode } from './layout.js';

/** @typedef {import('./layout.js').Values} Values */
/** @typedef {{frame: number, lagFrames: number, payload: Uint8Array, values: Values}} Change */

const MAX_LISTED = 32;
const MAX_KEPT = 256;
const REPEATS = 3;

export class InputLog {
  /** @type {Change[]} */
  #changes = [];
  #nextSerial = 1;
  #layout;
  #idle;
  #sentInFrame = 0;
  #sendsLeft = 0;

  /** @param {import('./layout.js').Layout} layout */
  constructor(layout) {
    this.#layout = layout;
    this.#idle = decode(layout, encode(layout, {}));
  }

  /** Starts again, as the server does after a travel and with another layout. Serials go on. */
  restart(layout = this.#layout) {
    this.#changes = [];
    this.#layout = layout;
    this.#idle = decode(layout, encode(layout, {}));
  }

  /**
   * Notes a change, if it is one, and if `frame` has none yet.
   * @param {Values} values @param {number} frame @param {number} seenFrame
   */
  offer(values, frame, seenFrame) {
    const last = this.#changes.at(-1);
    if (!this.#layout.bytes || (last && last.frame >= frame)) return;
    const payload = encode(this.#layout, values);
    if (last?.payload.every((byte, i) => byte === payload[i])) return;
    const lagFrames = Math.max(Math.round(frame - seenFrame), 0);
    this.#changes.push({ frame, lagFrames, payload, values: decode(this.#layout, payload) });
    this.#changes.splice(0, this.#changes.length - MAX_KEPT);
    this.#nextSerial++;
    this.#sendsLeft = 1 + REPEATS;
    this.#sentInFrame = 0;
  }

  /** True once in the frame of a change, and in each of the next few. @param {number} frame */
  takeTurn(frame) {
    if (!this.#sendsLeft || frame === this.#sentInFrame) return false;
    this.#sendsLeft--;
    this.#sentInFrame = frame;
    return true;
  }

  /** The input in force, as the server decodes it. @param {number} frame */
  at(frame) {
    for (let i = this.#changes.length - 1; i >= 0; i--)
      if (this.#changes[i].frame <= frame) return this.#changes[i].values;
    return this.#idle;
  }

  /** Forgets the changes that were over by a snapshot's frame. @param {number} frame */
  settle(frame) {
    while (this.#changes.length > 1 && this.#changes[1].frame <= frame) this.#changes.shift();
  }

  /** An input message, or null if there is nothing to say. @param {bigint} body */
  write(body) {
    const listed = this.#changes.slice(-MAX_LISTED);
    if (!listed.length) return null;
    const writer = new Writer().u16(this.#layout.stamp).n(body);
    writer.n(this.#nextSerial - listed.length).n(listed.length);
    for (const { frame, lagFrames, payload } of listed) writer.n(frame).n(lagFrames).raw(payload);
    return writer;
  }
}
