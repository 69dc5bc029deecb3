// What flashes and fades: shots, sparks and bursts. The pen is in the level's cells.

import { disc, ring } from './figures.js';

/** @typedef {import('./movement.js').Point} Point */
/** @typedef {(pen: CanvasRenderingContext2D, age: number) => void} Draw `age` goes from 0 to 1. */

/** A hidden page draws nothing, but still hears every shot. */
const MAX_EFFECTS = 200;

export class Effects {
  /** @type {{bornMs: number, lifeMs: number, draw: Draw}[]} */
  #live = [];

  /** @param {Point} from @param {Point} to @param {string} colour */
  tracer(from, to, colour) {
    this.#add(260, (pen, age) => {
      pen.lineCap = 'round';
      pen.beginPath();
      pen.moveTo(from.x + (to.x - from.x) * age * age, from.y + (to.y - from.y) * age * age);
      pen.lineTo(to.x, to.y);
      for (const [style, width] of Object.entries({ [`${colour}50`]: 0.28, [colour]: 0.12, white: 0.04 })) {
        pen.strokeStyle = style;
        pen.lineWidth = width;
        pen.stroke();
      }
    });
  }

  /** @param {Point} at @param {string} colour @param {number} count @param {number} reach */
  sparks(at, colour, count, reach) {
    const flights = Array.from({ length: count },
      () => ({ angle: Math.random() * 2 * Math.PI, length: reach * (0.3 + 0.7 * Math.random()) }));
    this.#add(250 + 250 * reach, (pen, age) => {
      for (const { angle, length } of flights) {
        const far = length * (1 - (1 - age) ** 3);
        disc(pen, colour, 0.09 * (1 - age / 2), at.x + far * Math.cos(angle), at.y + far * Math.sin(angle));
      }
    });
  }

  /** @param {Point} at @param {string} colour */
  ripple(at, colour) {
    this.#add(600, (pen, age) => {
      pen.translate(at.x, at.y);
      ring(pen, colour, 0.4 + 1.6 * Math.sqrt(age), 0.14 * (1 - age));
    });
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} nowMs */
  draw(pen, nowMs) {
    this.#live = this.#live.filter(({ bornMs, lifeMs }) => nowMs - bornMs < lifeMs);
    for (const { bornMs, lifeMs, draw } of this.#live) {
      const age = Math.max(nowMs - bornMs, 0) / lifeMs;
      pen.save();
      pen.globalAlpha = 1 - age * age;
      draw(pen, age);
      pen.restore();
    }
  }

  /** @param {number} lifeMs @param {Draw} draw */
  #add(lifeMs, draw) {
    if (this.#live.push({ bornMs: performance.now(), lifeMs, draw }) > MAX_EFFECTS) this.#live.shift();
  }
}
