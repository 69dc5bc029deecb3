// Paints the level, in tiles that are kept until it or the scale changes.

import { TERRAIN } from './orrery.js';
import { TEAM_COLOURS } from './arena.js';

/** @typedef {import('./movement.js').Level} Level */

const TILE_CELLS = 16;
const MAX_TILES = 64;
const WALL_HEIGHT = 0.25;

/** By terrain, for even cells and for odd ones. */
const FLOORS = [['#1a212c', '#1c2430'], ['#263a2a', '#283d2c'], ['#173a5c', '#183e62']];

/** @param {CanvasRenderingContext2D} pen @param {Level} level @param {number} x @param {number} y */
function paintCell(pen, level, x, y) {
  /** @param {string} colour @param {number[]} box */
  const fill = (colour, [left, top, width, height]) => {
    pen.fillStyle = colour;
    pen.fillRect(x + left, y + top, width, height);
  };
  const isWall = (/** @type {number} */ right, /** @type {number} */ down) =>
    level.terrainAt(x + right, y + down) === TERRAIN.blocked;
  const terrain = level.terrainAt(x, y);

  if (terrain === TERRAIN.blocked) {
    fill('#3b475c', [0, 0, 1, 1]);
    if (!isWall(0, -1)) fill('#586885', [0, 0, 1, 0.06]);
    if (!isWall(-1, 0)) fill('#4a5872', [0, 0, 0.05, 1]);
    if (!isWall(1, 0)) fill('#323d50', [0.95, 0, 0.05, 1]);
    if (!isWall(0, 1)) fill('#293243', [0, 1 - WALL_HEIGHT, 1, WALL_HEIGHT]);
    return;
  }
  fill(FLOORS[terrain]?.[(x + y) & 1] ?? FLOORS[0][0], [0, 0, 1, 1]);
  if (terrain !== TERRAIN.ground) {
    const shift = ((x * 7 + y * 13) % 5) / 16;
    const colour = terrain === TERRAIN.water ? '#2f6497' : '#3f5f42';
    fill(colour, [0.12 + shift, 0.28, 0.26, 0.05]);
    fill(colour, [0.56 - shift, 0.68, 0.26, 0.05]);
  }
  if (isWall(0, -1)) fill('#0004', [0, 0, 1, 0.22]);
  if (isWall(-1, 0)) fill('#0003', [0, 0, 0.14, 1]);
}

/** @param {CanvasRenderingContext2D} pen @param {Level} level */
function paintSpawnPoints(pen, level) {
  pen.lineWidth = 0.06;
  for (const { x, y, team } of level.spawnPoints) {
    const colour = TEAM_COLOURS[team] ?? TEAM_COLOURS[0];
    pen.fillStyle = `${colour}14`;
    pen.strokeStyle = `${colour}50`;
    pen.beginPath();
    pen.roundRect(x - 0.1, y - 0.1, 1.2, 1.2, 0.25);
    pen.fill();
    pen.stroke();
  }
}

export class Ground {
  /** @type {Map<string, HTMLCanvasElement>} */
  #tiles = new Map();
  /** @type {unknown[]} */
  #paintedFor = [];

  /**
   * @param {CanvasRenderingContext2D} pen With no transform.
   * @param {Level} level @param {number} scale Whole pixels to a cell.
   * @param {import('./movement.js').Point} origin The pixel of the level's top left corner.
   */
  draw(pen, level, scale, origin) {
    const key = [level, level.revision, scale];
    if (this.#tiles.size > MAX_TILES || key.some((part, i) => part !== this.#paintedFor[i]))
      this.#tiles.clear();
    this.#paintedFor = key;

    const first = (/** @type {number} */ pixel) =>
      Math.max(Math.floor(-pixel / scale / TILE_CELLS), 0) * TILE_CELLS;
    const right = Math.min(level.width, (pen.canvas.width - origin.x) / scale);
    const bottom = Math.min(level.height, (pen.canvas.height - origin.y) / scale);
    for (let y = first(origin.y); y < bottom; y += TILE_CELLS)
      for (let x = first(origin.x); x < right; x += TILE_CELLS)
        pen.drawImage(this.#tile(level, scale, x, y), origin.x + x * scale, origin.y + y * scale);
  }

  /** @param {Level} level @param {number} scale @param {number} left @param {number} top */
  #tile(level, scale, left, top) {
    const known = this.#tiles.get(`${left},${top}`);
    if (known) return known;
    const tile = document.createElement('canvas');
    const [columns, rows] = [level.width - left, level.height - top].map((n) => Math.min(n, TILE_CELLS));
    [tile.width, tile.height] = [columns * scale, rows * scale];
    const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext('2d'));
    pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    for (let y = top; y < top + rows; y++)
      for (let x = left; x < left + columns; x++) paintCell(pen, level, x, y);
    paintSpawnPoints(pen, level);
    this.#tiles.set(`${left},${top}`, tile);
    return tile;
  }
}
