// How a Body moves, for prediction. In the open this is the arena's `arena_velocity` and physics'
// `orr_physics_distance`, to the unit. So is stopping at a flat wall. Corners and circles are only
// close, and the server's next snapshot corrects the rest.

import { CELL, TERRAIN } from './orrery.js';

/** @typedef {import('./orrery.js').Point} Point */
/** @typedef {import('./orrery.js').Level} Level */
/** @typedef {Point & {radius: number}} Circle */
/** @typedef {Circle & {speed: number, obstacles: Circle[]}} Motion */

/** A stick that is pushed all the way. */
export const STICK = 127;

const MAX_SPEED = 1024;
const SECOND_NS = 1_000_000_000n;

/**
 * In fixed-point units a second, as `speed` is.
 * @param {number[]} move @param {number} speed
 */
export function velocity([x, y], speed) {
  const push = Math.ceil(Math.sqrt(x * x + y * y));
  const length = push < STICK ? Math.trunc((speed * push) / STICK) : speed;
  return push ? [Math.trunc((x * length) / push), Math.trunc((y * length) / push)] : [0, 0];
}

/** In cells. @param {number} unitsPerSecond @param {number} deltaNs */
const distance = (unitsPerSecond, deltaNs) =>
  Number((BigInt(unitsPerSecond) * BigInt(Math.min(deltaNs, 1e9))) / SECOND_NS) / CELL;

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Moves `at` straight away from a point, until it is `gap` from it. @param {Point} at @param {Point} from @param {number} gap */
function keepAway(at, from, gap) {
  const [x, y] = [at.x - from.x, at.y - from.y];
  const length = Math.hypot(x, y);
  if (!length || length >= gap) return;
  at.x = from.x + (x / length) * gap;
  at.y = from.y + (y / length) * gap;
}

/** Sides come before corners, so that the seam between two cells catches nothing. */
const NEIGHBOURS = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];

/** @param {Circle} at @param {Level} level */
function keepOutOfWalls(at, level) {
  const [column, row] = [Math.floor(at.x), Math.floor(at.y)];
  for (const [right, down] of NEIGHBOURS) {
    const [x, y] = [column + right, row + down];
    if (level.terrainAt(x, y) === TERRAIN.blocked)
      keepAway(at, { x: clamp(at.x, x, x + 1), y: clamp(at.y, y, y + 1) }, at.radius);
  }
}

/**
 * @param {import('./orrery.js').Client} client
 * @returns {import('./orrery.js').Predictor<Motion>}
 */
export function predictorFor(client) {
  return {
    load(body, place) {
      const { speed = 0, team } = body.tables['arena.body'] ?? {};
      const obstacles = client.world.all('collider').flatMap(({ tables, place: at }) => {
        const isSolid = tables['arena.turret'] || (tables['arena.body']?.team ?? team) !== team;
        return isSolid && at ? [{ ...at, radius: tables.collider.radius }] : [];
      });
      const radius = body.tables.collider?.radius ?? 0;
      return { ...place, radius, speed: clamp(speed, 0, MAX_SPEED), obstacles };
    },

    step(motion, input, deltaNs) {
      const [x, y] = velocity(input.move ?? [0, 0], motion.speed * CELL);
      if (!x && !y) return motion;
      const next = { ...motion, x: motion.x + distance(x, deltaNs), y: motion.y + distance(y, deltaNs) };
      for (const circle of motion.obstacles) keepAway(next, circle, circle.radius + next.radius);
      if (client.level) keepOutOfWalls(next, client.level);
      return next;
    },
  };
}
