// How each layer is drawn. Those of the bundled plugins have looks of their own, and any other is a heat map.
import { cssValue, pixel, seriesColour } from '../colours.js';

/**
 * @typedef {{ width: number, height: number, values: ArrayLike<number> }} Grid
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Cells those in sight; the ends are outside
 *
 * @typedef {object} Look
 * @property {string} title
 * @property {number} order lower ones lie beneath
 * @property {[colour: string, meaning: string][]} key
 * @property {boolean} shown until it is switched off
 * @property {(grid: Grid, pixels: Uint32Array) => void} paint gives each cell one pixel
 * @property {boolean} [blurred]
 * @property {(context: CanvasRenderingContext2D, grid: Grid, cells: Cells) => void} [closeUp]
 *     draws in units of cells, in place of the pixels
 * @property {boolean} [keepsPixels] under the close-up
 */

const [WATER, BLOCKED] = [2, 3];
const [TRAIL, ROAD] = [1, 2];

/**
 * @param {Grid} grid
 * @param {Uint32Array} pixels
 * @param {Uint32Array} palette by value
 */
function lookUp({ values }, pixels, palette) {
  for (let cell = 0; cell < pixels.length; cell++) pixels[cell] = palette[Math.min(values[cell], palette.length - 1)];
}

/**
 * Calls `visit` for each cell in sight whose value is at least `least`. `at` reads a neighbour, or -1 past the edge.
 * @param {Grid} grid
 * @param {Cells} cells
 * @param {number} least
 * @param {(x: number, y: number, at: (right: number, down: number) => number) => void} visit
 */
function eachCell({ width, height, values }, { left, top, right, bottom }, least, visit) {
  let [x, y] = [0, 0];
  /** @type {Parameters<typeof visit>[2]} */
  const at = (dx, dy) => (x + dx < 0 || x + dx >= width || y + dy < 0 || y + dy >= height ? -1 : values[(y + dy) * width + x + dx]);
  for (y = top; y < bottom; y++) for (x = left; x < right; x++) if (values[y * width + x] >= least) visit(x, y, at);
}

/** @type {Look} */
const terrain = {
  title: 'Terrain',
  order: 0,
  key: [['--ground', 'ground'], ['--swamp', 'swamp'], ['--water', 'water'], ['--blocked', 'blocked']],
  shown: true,
  paint({ values }, pixels) {
    // Four shades of each, scattered by a hash, give the ground some grain.
    const palette = Uint32Array.from(this.key.flatMap(([colour]) => [0.98, 0.995, 1.005, 1.02].map((shade) => pixel(colour, 1, shade))));
    for (let cell = 0; cell < pixels.length; cell++) {
      const hash = Math.imul(cell, 0x9e3779b1);
      pixels[cell] = palette[4 * values[cell] + (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 30)];
    }
  },
  keepsPixels: true,
  closeUp(context, grid, cells) {
    context.fillStyle = 'rgb(0 0 0 / 22%)';
    eachCell(grid, cells, WATER, (x, y, at) => {
      if (at(0, 0) === WATER && at(0, -1) !== WATER) context.fillRect(x, y, 1, 0.2);
      if (at(0, 0) === BLOCKED && at(0, 1) !== BLOCKED) context.fillRect(x, y + 0.72, 1, 0.28);
    });
    context.fillStyle = 'rgb(255 255 255 / 16%)';
    eachCell(grid, cells, WATER, (x, y, at) => {
      if (at(0, 0) === WATER && at(0, 1) !== WATER) context.fillRect(x, y + 0.88, 1, 0.12);
      if (at(0, 0) === BLOCKED && at(0, -1) !== BLOCKED) context.fillRect(x, y, 1, 0.12);
    });
  },
};

/** @type {Look} */
const wear = {
  title: 'Wear',
  order: 1,
  key: [['--wear', 'worn']],
  shown: true,
  blurred: true,
  paint: (grid, pixels) => lookUp(grid, pixels, new Uint32Array(256).map((_, value) => pixel('--wear', 0.8 * (value / 255) ** 0.5))),
};

/**
 * Joins each cell of a grade or better to its neighbours.
 * @param {CanvasRenderingContext2D} context
 * @param {Grid} grid
 * @param {Cells} cells
 * @param {number} grade
 */
function drawWays(context, grid, cells, grade) {
  const colour = cssValue(grade === ROAD ? '--road' : '--trail');
  Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth: grade === ROAD ? 0.72 : 0.46, lineCap: 'round' });
  eachCell(grid, cells, grade, (x, y, at) => {
    /** @type {(right: number, down: number) => boolean} */
    const joins = (right, down) => at(right, down) >= grade;
    // One small path for each cell is drawn faster than one large path for all.
    context.beginPath();
    for (const [right, down] of [[0.001, 0], [1, 0], [0, 1], [1, 1], [-1, 1]]) {
      if (!joins(Math.trunc(right), down)) continue;
      context.moveTo(x + 0.5, y + 0.5);
      context.lineTo(x + 0.5 + right, y + 0.5 + down);
    }
    context.stroke();
    // Three or four cells round one corner leave no gap between them.
    for (const [right, down] of [[1, 1], [-1, 1], [1, -1], [-1, -1]]) {
      if (joins(right, 0) && joins(0, down)) context.fillRect(x + 0.5, y + 0.5, right / 2, down / 2);
    }
    // Nor do four round one cell, which would make a ladder of two slanting ways.
    if (joins(0, 1) || !joins(-1, 1) || !joins(1, 1) || !joins(0, 2)) return;
    context.fillRect(x + 0.05, y + 1.05, 0.9, 0.9);
  });
}

/** @type {Look} */
const roads = {
  title: 'Trails and roads',
  order: 2,
  key: [['--trail', 'trail'], ['--road', 'road']],
  shown: true,
  paint: (grid, pixels) => lookUp(grid, pixels, Uint32Array.of(0, pixel('--trail'), pixel('--road'))),
  closeUp(context, grid, cells) {
    drawWays(context, grid, cells, TRAIL);
    drawWays(context, grid, cells, ROAD);
  },
};

/** @type {Look} */
const items = {
  title: 'Items',
  order: 3,
  key: [['--item', 'a pile']],
  shown: true,
  paint: (grid, pixels) => lookUp(grid, pixels, Uint32Array.of(0, pixel('--item', 0.6))),
  closeUp(context, grid, cells) {
    context.fillStyle = cssValue('--item');
    eachCell(grid, cells, 1, (x, y) => context.fillRect(x + 0.34, y + 0.34, 0.32, 0.32));
  },
};

const OWN_LOOKS = new Map([
  ['level.terrain.terrain', terrain],
  ['deform.cells.wear', wear],
  ['road.cells.grade', roads],
  ['inventory.cells.pile', items],
]);

/** These repeat what the roads show. */
const BOOKKEEPING = /^(road|nav)\./;

/**
 * @param {string} name
 * @param {number} place among the layers
 * @returns {Look}
 */
export function lookOf(name, place) {
  const colour = seriesColour(place);
  return OWN_LOOKS.get(name) ?? {
    title: name,
    order: 4,
    key: [[colour, '']],
    shown: !BOOKKEEPING.test(name),
    paint({ values }, pixels) {
      let [least, most] = [Infinity, -Infinity];
      for (let cell = 0; cell < pixels.length; cell++) {
        least = Math.min(least, values[cell]);
        most = Math.max(most, values[cell]);
      }
      const palette = new Uint32Array(65).map((_, step) => pixel(colour, step && 0.15 + step / 100));
      const steps = 64 / (most - least || 1);
      for (let cell = 0; cell < pixels.length; cell++) pixels[cell] = palette[Math.min(64, Math.ceil((values[cell] - least) * steps))];
    },
  };
}
