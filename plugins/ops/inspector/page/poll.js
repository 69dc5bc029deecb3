// Repeats a request: one at a time, and none while the tab is hidden.
import { Refusal, Silence } from './api.js';

const RETRY_MS = 1000;

/** @type {Set<Poll>} */
const running = new Set();

/** Has the event `change`, when a poll starts or stops failing. */
export const troubles = new EventTarget();

/** Why the polls that are failing do so. */
export const currentTroubles = () => [...running].flatMap((poll) => poll.trouble ?? []);

export function refreshAll() {
  for (const poll of running) poll.refresh();
}

document.addEventListener('visibilitychange', refreshAll);

export class Poll {
  /** @type {Error | null} */
  trouble = null;
  #periodMs;
  #work;
  #busy = false;
  #wanted = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {number} periodMs from the start of one run to the start of the next
   * @param {(afresh: boolean) => Promise<void>} work `afresh` follows a failure, so the server may be another
   */
  constructor(periodMs, work) {
    this.#periodMs = periodMs;
    this.#work = work;
  }

  start() {
    if (running.has(this)) return;
    running.add(this);
    this.refresh();
  }

  stop() {
    running.delete(this);
    clearTimeout(this.#timer);
    if (this.trouble) troubles.dispatchEvent(new Event('change'));
  }

  /** Runs now, or as soon as the run that is under way has ended. */
  async refresh() {
    clearTimeout(this.#timer);
    this.#wanted = this.#busy;
    if (this.#busy || document.hidden || !running.has(this)) return;
    const began = performance.now();
    this.#busy = true;
    await this.#run();
    this.#busy = false;
    const periodMs = this.trouble ? RETRY_MS : this.#periodMs;
    this.#timer = setTimeout(() => this.refresh(), this.#wanted ? 0 : Math.ceil(began + periodMs - performance.now()));
  }

  async #run() {
    const before = this.trouble;
    try {
      await this.#work(before !== null);
      this.trouble = null;
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof Silence)) reportError(error);
      this.trouble = /** @type {Error} */ (error);
    }
    if (before?.message !== this.trouble?.message) troubles.dispatchEvent(new Event('change'));
  }
}
