// Which part of the world the map shows.

const MARGIN = 16;
const MOST_SCALE = 96;

/** @typedef {{ left: number, top: number, width: number, height: number }} Bounds in cells */

export class Camera {
  /** The map's size, in CSS pixels. */
  width = 1;
  height = 1;
  /** The place at the map's top left corner, in cells. */
  left = 0;
  top = 0;
  /** CSS pixels to a cell. */
  scale = 1;
  /** Rises with each change. */
  revision = 0;
  /** @type {Bounds} */
  #bounds = { left: 0, top: 0, width: 1, height: 1 };
  #fitted = true;

  get #fittingScale() {
    const room = (/** @type {number} */ side) => Math.max(1, side - 2 * Math.min(MARGIN, side / 50));
    return Math.min(room(this.width) / this.#bounds.width, room(this.height) / this.#bounds.height, MOST_SCALE);
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    const centre = this.toWorld(this.width / 2, this.height / 2);
    this.width = width;
    this.height = height;
    if (this.#fitted) this.fit();
    else this.centreOn(...centre);
  }

  /** Shows all of the bounds, and goes on doing so until it is moved. */
  fit(bounds = this.#bounds) {
    this.#bounds = bounds;
    this.scale = this.#fittingScale;
    this.centreOn(bounds.left + bounds.width / 2, bounds.top + bounds.height / 2);
    this.#fitted = true;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  centreOn(x, y) {
    this.left = x - this.width / 2 / this.scale;
    this.top = y - this.height / 2 / this.scale;
    this.#fitted = false;
    this.revision++;
  }

  /**
   * Drags the world by so many pixels.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.centreOn(...this.toWorld(this.width / 2 - right, this.height / 2 - down));
  }

  /**
   * Keeps what is under the pixel (x, y) in its place.
   * @param {number} factor
   */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const anchor = this.toWorld(x, y);
    this.scale = Math.min(MOST_SCALE, Math.max(this.#fittingScale / 4, this.scale * factor));
    this.centreOn(...anchor);
    this.pan(x - this.width / 2, y - this.height / 2);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {[number, number]}
   */
  toWorld(x, y) {
    return [this.left + x / this.scale, this.top + y / this.scale];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {[number, number]}
   */
  toScreen(x, y) {
    return [(x - this.left) * this.scale, (y - this.top) * this.scale];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  sees(x, y) {
    return x >= this.left && y >= this.top && (x - this.left) * this.scale < this.width && (y - this.top) * this.scale < this.height;
  }
}
