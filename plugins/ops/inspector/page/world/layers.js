// The level's layers: fetches those that are shown, and draws them.
import { fetchBytes, Refusal } from '../api.js';
import { cssValue } from '../colours.js';
import { html, sizedContext } from '../dom.js';
import { lookOf } from './looks.js';

/** @import { LayerInfo, Level, World } from '../types.js' */
/** @import { Camera } from './camera.js' */
/** @import { Grid, Look } from './looks.js' */

/**
 * @typedef {object} Layer
 * @property {LayerInfo} info
 * @property {Look} look
 * @property {Grid | null} grid
 * @property {HTMLCanvasElement | null} picture of the grid, made when it is first drawn
 */

const HEADER_BYTES = 16;
/** From this many pixels to a cell, a layer is drawn with shapes. */
const CLOSE_UP_SCALE = 7;

/**
 * @param {ArrayBuffer} answer
 * @param {string} kind
 * @returns {Grid}
 */
function decode(answer, kind) {
  const [width, height, bytes] = new Uint32Array(answer, 0, 3);
  const signed = kind.startsWith('i');
  if (bytes === 8) {
    const wide = new (signed ? BigInt64Array : BigUint64Array)(answer, HEADER_BYTES, width * height);
    return { width, height, values: Float64Array.from({ length: wide.length }, (_, cell) => Number(wide[cell])) };
  }
  const arrays = signed ? [Int8Array, Int16Array, Int32Array] : [Uint8Array, Uint16Array, Uint32Array];
  return { width, height, values: new arrays[Math.log2(bytes)](answer, HEADER_BYTES, width * height) };
}

/**
 * @param {Look} look
 * @param {Grid} grid
 */
function pictureOf(look, grid) {
  const image = new ImageData(grid.width, grid.height);
  look.paint(grid, new Uint32Array(image.data.buffer));
  const picture = html('canvas');
  sizedContext(picture, grid, 1).putImageData(image, 0, 0);
  return picture;
}

export class Layers {
  /** @type {Level | null} */
  level = null;
  /** From the bottom up. @type {Layer[]} */
  all = [];
  /** Rises with each change in what would be drawn. */
  revision = 0;
  /** @type {Map<string, boolean>} */
  #choices = new Map();
  #terrainRevision = -1;

  /**
   * Returns whether a layer is now waiting to be fetched.
   * @param {World} world
   */
  take({ level, layers }) {
    const kept = level?.identity === this.level?.identity ? this.all : [];
    const changed = level?.revision !== this.level?.revision;
    this.level = level;
    const all = layers
      .map((info, place) => kept.find((layer) => layer.info.name === info.name) ?? { info, look: lookOf(info.name, place), grid: null, picture: null })
      .sort((a, b) => a.look.order - b.look.order);
    const differs = all.length !== this.all.length || all.some((layer, place) => layer !== this.all[place]);
    this.all = all;
    if (differs) this.revision++;
    return differs || changed;
  }

  /** @param {Layer} layer */
  isShown = (layer) => this.#choices.get(layer.info.name) ?? layer.look.shown;

  /**
   * @param {Layer} layer
   * @param {boolean} shown
   */
  setShown(layer, shown) {
    this.#choices.set(layer.info.name, shown);
    this.revision++;
  }

  forgetPictures() {
    for (const layer of this.all) layer.picture = null;
    this.revision++;
  }

  /** @param {() => void} fetched is called after each layer */
  async fetch(fetched) {
    const revision = this.level?.revision ?? -1;
    for (const layer of this.all.filter(this.isShown)) {
      const isTerrain = layer === this.all[0];
      if (isTerrain && layer.grid && revision === this.#terrainRevision) continue;
      try {
        layer.grid = decode(await fetchBytes(`api/world/layer?name=${encodeURIComponent(layer.info.name)}`), layer.info.kind);
      } catch (error) {
        if (error instanceof Refusal) continue; // it has gone since it was listed
        throw error;
      }
      if (isTerrain) this.#terrainRevision = revision;
      layer.picture = null;
      this.revision++;
      fetched();
    }
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  draw(canvas, camera) {
    const context = sizedContext(canvas, camera);
    context.clearRect(0, 0, camera.width, camera.height);
    if (!this.level) return;
    const { width, height, landmarks } = this.level;
    const [right, bottom] = camera.toWorld(camera.width, camera.height);
    const cells = {
      left: Math.max(0, Math.floor(camera.left) - 1),
      top: Math.max(0, Math.floor(camera.top) - 1),
      right: Math.min(width, Math.ceil(right) + 1),
      bottom: Math.min(height, Math.ceil(bottom) + 1),
    };
    context.scale(camera.scale, camera.scale);
    context.translate(-camera.left, -camera.top);
    context.fillStyle = cssValue('--raised');
    context.fillRect(0, 0, width, height);
    for (const layer of this.all.filter(this.isShown)) {
      const { look, grid } = layer;
      if (grid?.width !== width || grid.height !== height) continue;
      const closeUp = camera.scale >= CLOSE_UP_SCALE && look.closeUp;
      if (!closeUp || look.keepsPixels) {
        context.imageSmoothingEnabled = look.blurred ? camera.scale > 2 : camera.scale * devicePixelRatio < 0.5;
        context.drawImage((layer.picture ??= pictureOf(look, grid)), 0, 0);
      }
      if (closeUp) closeUp(context, grid, cells);
    }
    drawLandmarks(context, landmarks, camera.scale);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Level['landmarks']} landmarks
 * @param {number} scale
 */
function drawLandmarks(context, landmarks, scale) {
  const reach = Math.max(0.95, 5 / scale);
  context.beginPath();
  for (const [x, y] of landmarks) {
    context.moveTo(x + 0.5 - reach, y + 0.5);
    context.lineTo(x + 0.5, y + 0.5 - reach);
    context.lineTo(x + 0.5 + reach, y + 0.5);
    context.lineTo(x + 0.5, y + 0.5 + reach);
    context.closePath();
  }
  Object.assign(context, { strokeStyle: cssValue('--outline'), lineWidth: 4 / scale, lineJoin: 'round' }).stroke();
  Object.assign(context, { strokeStyle: cssValue('--landmark'), lineWidth: 2 / scale }).stroke();
}
