// Runs the player's Body ahead of the server, from the latest snapshot and the inputs since.

/** @typedef {import('./protocol.js').Point} Point */

/**
 * @template {Point} State
 * @typedef {object} Predictor
 * @property {(body: import('./replica.js').Replica, place: Point) => State} load
 *   The state that the server has.
 * @property {(state: State, input: import('./layout.js').Values, deltaNs: number) => State} step
 *   The state a frame later. It leaves its argument as it is.
 */

const MAX_STEPS = 256;
const SMOOTHING_MS = 80;

/** A correction of more cells than this is a jump, and is shown as one. */
const MAX_SMOOTHED = 2;

export class Prediction {
  /** @type {{predictor: Predictor<any>, state: Point, frame: number} | null} */
  #base = null;

  /** What is shown, less what is predicted. It fades. */
  #error = { x: 0, y: 0, atMs: 0 };
  #inputs;
  #clock;

  /** @param {import('./input.js').InputLog} inputs @param {import('./clock.js').Clock} clock */
  constructor(inputs, clock) {
    this.#inputs = inputs;
    this.#clock = clock;
  }

  forget() {
    this.#base = null;
  }

  /**
   * Starts again from the server's state. True if that is not where it was predicted.
   * @param {Predictor<any>} predictor @param {Point} state @param {number} frame
   * @param {number} nowMs
   */
  reconcile(predictor, state, frame, nowMs) {
    const expected = this.#run(frame);
    const shown = this.at(nowMs);
    this.#base = { predictor, state, frame };
    this.#error = { x: 0, y: 0, atMs: nowMs };
    const fresh = this.at(nowMs);
    if (!expected || !shown || !fresh) return false;
    const [x, y] = [shown.x - fresh.x, shown.y - fresh.y];
    if (Math.hypot(x, y) < MAX_SMOOTHED) this.#error = { x, y, atMs: nowMs };
    return expected.x !== state.x || expected.y !== state.y;
  }

  /** The state, with a place that is smooth between frames. @param {number} nowMs */
  at(nowMs) {
    if (!this.#base) return null;
    const frame = Math.max(this.#clock.predictedFrame(nowMs), this.#base.frame);
    const from = /** @type {Point} */ (this.#run(Math.floor(frame)));
    const to = this.#step(from, Math.floor(frame) + 1);
    const fade = Math.exp(Math.min(this.#error.atMs - nowMs, 0) / SMOOTHING_MS);
    return {
      ...to,
      x: from.x + (to.x - from.x) * (frame % 1) + this.#error.x * fade,
      y: from.y + (to.y - from.y) * (frame % 1) + this.#error.y * fade,
    };
  }

  /** The state at the end of a frame. @param {number} until */
  #run(until) {
    if (!this.#base) return null;
    let { state } = this.#base;
    const steps = Math.min(until - this.#base.frame, MAX_STEPS);
    for (let step = 1; step <= steps; step++) state = this.#step(state, this.#base.frame + step);
    return state;
  }

  /** @param {Point} state @param {number} frame @returns {Point} */
  #step(state, frame) {
    return this.#base?.predictor.step(state, this.#inputs.at(frame), this.#clock.intervalNs);
  }
}
