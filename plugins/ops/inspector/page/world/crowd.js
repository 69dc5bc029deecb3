// Draws the entities. A few are copies of a smooth disc; many are pixels written straight into an image.
import { cssValue, pixel } from '../colours.js';
import { html, sizedContext } from '../dom.js';

/** @import { Camera } from './camera.js' */
/** @import { Entities } from './entities.js' */

const MOST_DISCS = 2000;
/** In cells. */
const RADIUS = 0.27;
const LEAST_DISC_RADIUS = 1.6;
const MOST_DOT_SIDE = 6;

export class Crowd {
  #canvas;
  #image = new ImageData(1, 1);
  /** @type {Map<string, HTMLCanvasElement>} */
  #discs = new Map();
  #discRadius = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /**
   * @param {Entities} entities
   * @param {Camera} camera
   */
  draw(entities, camera) {
    if (isCrowded(entities, camera)) this.#drawDots(entities, camera);
    else this.#drawDiscs(entities, camera);
  }

  /**
   * @param {Entities} entities
   * @param {Camera} camera
   */
  #drawDiscs({ shownTables, x, y }, camera) {
    const context = sizedContext(this.#canvas, camera);
    context.clearRect(0, 0, camera.width, camera.height);
    for (const { colour, first, count } of shownTables) {
      const disc = this.#disc(cssValue(colour), Math.max(LEAST_DISC_RADIUS, RADIUS * camera.scale));
      const side = disc.width / devicePixelRatio;
      for (let slot = first; slot < first + count; slot++) {
        if (!camera.sees(x[slot], y[slot])) continue;
        const [across, down] = camera.toScreen(x[slot], y[slot]);
        context.drawImage(disc, across - side / 2, down - side / 2, side, side);
      }
    }
  }

  /**
   * @param {string} fill
   * @param {number} radius
   */
  #disc(fill, radius) {
    if (radius * devicePixelRatio !== this.#discRadius) this.#discs.clear();
    this.#discRadius = radius * devicePixelRatio;
    let disc = this.#discs.get(fill);
    if (disc) return disc;
    disc = html('canvas');
    const side = 2 * Math.ceil(1.3 * radius) + 2;
    const context = sizedContext(disc, { width: side, height: side });
    context.arc(side / 2, side / 2, radius, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: fill, strokeStyle: cssValue('--outline'), lineWidth: 0.55 * radius });
    context.stroke();
    context.fill();
    this.#discs.set(fill, disc);
    return disc;
  }

  /**
   * One pixel to a CSS pixel on any screen, which keeps the image small.
   * @param {Entities} entities
   * @param {Camera} camera
   */
  #drawDots({ shownTables, x, y }, camera) {
    const context = sizedContext(this.#canvas, camera, 1);
    const { width, height } = this.#canvas;
    if (this.#image.width !== width || this.#image.height !== height) this.#image = new ImageData(width, height);
    const pixels = new Uint32Array(this.#image.data.buffer).fill(0);
    const { scale } = camera;
    const side = Math.min(MOST_DOT_SIDE, Math.ceil(2 * RADIUS * scale));
    const [left, top] = camera.toWorld((side - 1) / 2, (side - 1) / 2);
    for (const { colour, first, count } of shownTables) {
      const value = pixel(colour);
      for (let slot = first; slot < first + count; slot++) {
        const across = (x[slot] - left) * scale;
        const down = (y[slot] - top) * scale;
        if (across < 0 || down < 0 || across > width - side || down > height - side) continue;
        let start = (down | 0) * width + (across | 0);
        for (let row = 0; row < side; row++, start += width) {
          for (let column = 0; column < side; column++) pixels[start + column] = value;
        }
      }
    }
    context.putImageData(this.#image, 0, 0);
  }
}

/**
 * @param {Entities} entities
 * @param {Camera} camera
 */
function isCrowded({ shownTables, x, y }, camera) {
  let seen = 0;
  for (const { first, count } of shownTables) {
    for (let slot = first; slot < first + count; slot++) {
      if (camera.sees(x[slot], y[slot]) && ++seen > MOST_DISCS) return true;
    }
  }
  return false;
}
