// Which frame the server is at. Times are `performance.now()`, and frames have fractions.

import { Writer } from './bytes.js';
import { Malformed } from './protocol.js';

const SAMPLES = 8;
const SAMPLES_TO_SYNCHRONIZE = 4;
const MAX_JITTER_MS = 100;
const MIN_SPAN_MS = 500;

/** How long frames are taken to go on with no word of them. The server may be paused. */
const COAST_MS = 400;

export class Clock {
  /** @type {{roundTripMs: number, frame: number, atMs: number}[]} */
  #samples = [];
  #anchor = { frame: 0, atMs: 0 };
  #latestFrame = 0;
  #snapshotFrame = 0;
  #framesPerSnapshot = 3;
  #jitterMs = 0;
  #pongs = 0;

  /** How many times faster than real time the frames come. */
  #speed = 1;

  /** The simulated time of a frame. */
  intervalNs = 1e9 / 60;
  roundTripMs = 0;

  get #intervalMs() {
    return this.intervalNs / 1e6 / this.#speed;
  }

  get #oneWayFrames() {
    return this.roundTripMs / 2 / this.#intervalMs;
  }

  get isSynchronized() {
    return this.#pongs >= SAMPLES_TO_SYNCHRONIZE;
  }

  get leadFrames() {
    return Math.ceil(this.#oneWayFrames + 2 + this.#jitterMs / this.#intervalMs);
  }

  /** The frame that the server has just committed. @param {number} nowMs */
  serverFrame(nowMs) {
    const limit = this.#latestFrame + this.#oneWayFrames + COAST_MS / this.#intervalMs;
    return Math.min(this.#extrapolate(this.#anchor, nowMs), limit);
  }

  /** Where the player's own Body is. An input is in time for the next. @param {number} nowMs */
  predictedFrame(nowMs) {
    return this.serverFrame(nowMs) + this.leadFrames;
  }

  /** Where all else is shown: far enough back to have a snapshot after it. @param {number} nowMs */
  shownFrame(nowMs) {
    const delay = 1.5 * this.#framesPerSnapshot + 1 + this.#jitterMs / this.#intervalMs;
    return this.serverFrame(nowMs) - this.#oneWayFrames - delay;
  }

  /** Adds the results that the server shows. @param {Writer} writer */
  report(writer) {
    return writer.n(Math.round(this.roundTripMs * 1000)).n(this.leadFrames);
  }

  /** @param {number} nowMs */
  ping(nowMs) {
    return this.report(new Writer().u64(BigInt(Math.floor(nowMs * 1000))));
  }

  /** @param {import('./bytes.js').Reader} reader @param {number} nowMs */
  hearPong(reader, nowMs) {
    const roundTripMs = Math.max(nowMs - (Number(reader.u64()) + reader.n()) / 1000, 0);
    const sample = { roundTripMs, frame: reader.n(), atMs: nowMs - roundTripMs / 2 };
    const intervalNs = reader.n();
    if (!intervalNs) throw new Malformed('a pong has no interval');
    this.intervalNs = intervalNs;
    this.#latestFrame = Math.max(this.#latestFrame, sample.frame);
    this.#pongs++;
    this.#samples = [...this.#samples.slice(1 - SAMPLES), sample];
    this.#measureSpeed();

    // The quickest sample says most, unless the server has since paused or changed its speed.
    const byRoundTrip = [...this.#samples].sort((a, b) => a.roundTripMs - b.roundTripMs);
    const doubt = 1 + roundTripMs / 2 / this.#intervalMs;
    this.#anchor = byRoundTrip.find(
      (each) => Math.abs(this.#extrapolate(each, sample.atMs) - sample.frame) <= doubt) ?? sample;
    this.roundTripMs = byRoundTrip[(byRoundTrip.length - 1) >> 1].roundTripMs;
    this.#jitterMs = Math.min(2 * (this.roundTripMs - byRoundTrip[0].roundTripMs), MAX_JITTER_MS);
  }

  /** Follows a pause or a jump sooner than a ping does. @param {number} frame @param {number} nowMs */
  hearSnapshot(frame, nowMs) {
    const gap = frame - this.#snapshotFrame;
    if (this.#snapshotFrame && gap > 0)
      this.#framesPerSnapshot += (Math.min(gap, 60) - this.#framesPerSnapshot) / 8;
    this.#snapshotFrame = frame;
    this.#latestFrame = Math.max(this.#latestFrame, frame);
    const ahead = this.#extrapolate(this.#anchor, nowMs) - frame - this.#oneWayFrames;
    if (ahead < -2 || ahead * this.#intervalMs > COAST_MS)
      this.#anchor = { frame, atMs: nowMs - this.roundTripMs / 2 };
  }

  /** Two spans in a row must agree, since one may have had a pause in it. */
  #measureSpeed() {
    const [earlier, later] = [-2, -1].map((end) => {
      const [from, to] = [this.#samples.at(end - 1), this.#samples.at(end)];
      if (!from || !to || to.atMs - from.atMs < MIN_SPAN_MS) return NaN;
      return ((to.frame - from.frame) * this.intervalNs) / 1e6 / (to.atMs - from.atMs);
    });
    const isNear = (/** @type {number} */ speed) => later > 0 && Math.abs(speed / later - 1) < 0.1;
    if (isNear(1)) this.#speed = 1;
    else if (isNear(earlier)) this.#speed = later;
  }

  /** @param {{frame: number, atMs: number}} from @param {number} nowMs */
  #extrapolate(from, nowMs) {
    return from.frame + (nowMs - from.atMs) / this.#intervalMs;
  }
}
