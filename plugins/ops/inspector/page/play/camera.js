// Shows the whole level if it fits, and otherwise follows a Body.

import { clamp } from './movement.js';

/** @typedef {import('./movement.js').Point} Point */

const CELL_PIXELS = Object.freeze({ least: 26, most: 56 });

/** Across the screen's shorter side, while following: a shot's reach each way, and some more. */
const CELLS_IN_VIEW = 21;
const NARROW_PIXELS = 760;
const EASE_MS = 110;

export class Camera {
  /** @type {import('./movement.js').Level | null} */
  #level = null;
  #centre = { x: 0, y: 0 };

  /** Of the screen, what the score and the health leave. */
  window = { left: 0, top: 0, right: 0, bottom: 0 };

  /** Pixels to a cell. */
  scale = 1;

  /** The pixel of the level's top left corner. */
  origin = { x: 0, y: 0 };

  /**
   * @param {import('./movement.js').Level} level @param {Point | null} target
   * @param {number} elapsedMs @param {number} density Device pixels to a pixel.
   */
  follow(level, target, elapsedMs, density) {
    const top = innerWidth > NARROW_PIXELS ? 70 : 108;
    const [width, height] = [innerWidth - 16, innerHeight - top - 62];
    this.window = { left: 8, top, right: 8 + width, bottom: top + height };
    const fit = Math.min(width / level.width, height / level.height, CELL_PIXELS.most);
    const near = clamp(Math.min(width, height) / CELLS_IN_VIEW, CELL_PIXELS.least, CELL_PIXELS.most);
    this.scale = Math.floor((fit < CELL_PIXELS.least ? near : fit) * density) / density;

    if (level !== this.#level) this.#centre = { x: level.width / 2, y: level.height / 2 };
    this.#level = level;
    const ease = 1 - Math.exp(-elapsedMs / EASE_MS);
    /** @param {'x' | 'y'} axis @param {number} cells @param {number} pixels */
    const cornerAlong = (axis, cells, pixels) => {
      const half = Math.min(pixels / this.scale, cells) / 2;
      this.#centre[axis] += ((target ?? this.#centre)[axis] - this.#centre[axis]) * ease;
      return pixels / 2 - clamp(this.#centre[axis], half, cells - half) * this.scale;
    };
    this.origin = {
      x: this.window.left + cornerAlong('x', level.width, width),
      y: top + cornerAlong('y', level.height, height),
    };
  }

  /** Whether a thing of about a cell's size would be seen there. @param {Point} place */
  sees(place) {
    const { x, y } = this.toScreen(place);
    return Math.min(x, y, innerWidth - x, innerHeight - y) > -this.scale;
  }

  /** @param {Point} place */
  toScreen({ x, y }) {
    return { x: this.origin.x + x * this.scale, y: this.origin.y + y * this.scale };
  }
}
