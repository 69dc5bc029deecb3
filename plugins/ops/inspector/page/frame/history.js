// The times of the latest frames, and their percentiles.
import { fetchJson } from '../api.js';

export const MOST_FRAMES = 600;
/** Stands among the plugins for the time that is none of theirs. */
export const THE_REST = 'the rest';

/**
 * @typedef {'phases' | 'plugins'} Split
 * @typedef {{ serial: number, frame: number, ns: number } & Record<Split, Map<string, number>>} Frame
 * @typedef {{ mean: number, p50: number, p95: number, p99: number, max: number }} Summary
 */

export class History {
  /** @type {Frame[]} */
  frames = [];
  tickNs = 0;
  /** @type {Record<Split, string[]>} */
  names = { phases: [], plugins: [] };

  /** @param {boolean} afresh */
  async fetch(afresh) {
    // It asks for its latest frame again: a server that lacks that one is another.
    const after = afresh ? 0 : (this.frames.at(-1)?.serial ?? 1) - 1;
    /** @type {import('../types.js').Frames} */
    const answer = await fetchJson(`api/frames?after=${Math.max(0, after)}`);
    /** @type {(names: string[], times: number[]) => Map<string, number>} */
    const byName = (names, times) => new Map(names.map((name, place) => [name, times[place] ?? 0]));
    const news = answer.frames.map((frame) => ({
      ...frame,
      phases: byName(answer.phases, frame.phases),
      plugins: byName(answer.plugins, frame.plugins).set(THE_REST, Math.max(0, frame.plugins.reduce((rest, ns) => rest - ns, frame.ns))),
    }));
    this.frames = [...this.frames.filter(({ serial }) => serial < news[0]?.serial), ...news].slice(-MOST_FRAMES);
    this.tickNs = answer.tick_ns;
    const busy = answer.plugins.filter((name) => this.frames.some((frame) => frame.plugins.get(name)));
    this.names = { phases: answer.phases, plugins: [...busy, THE_REST] };
  }

  /**
   * @param {(frame: Frame) => number | undefined} timeOf
   * @returns {Summary}
   */
  summary(timeOf) {
    const times = Float64Array.from(this.frames, (frame) => timeOf(frame) ?? 0).sort();
    const percentile = (/** @type {number} */ share) => times[Math.ceil(share * times.length) - 1] ?? 0;
    const mean = times.reduce((sum, time) => sum + time, 0) / (times.length || 1);
    return { mean, p50: percentile(0.5), p95: percentile(0.95), p99: percentile(0.99), max: percentile(1) };
  }
}
