// The scene of views.c, on @colyseus/schema, with a StateView for each client.
//
// For each line on standard input it plays a tick, and prints its nanoseconds, its bytes, and how many
// entities are in view, over all clients. Moving the entities and finding who sees which are not timed.
import process from 'node:process';
import { createInterface } from 'node:readline';

import { Encoder, StateView, schema, t } from '@colyseus/schema';

const ENTITIES = 10000;
const CLIENTS = 64;
const CELL = 65536;
const SIDE = 256 * CELL;
const RADIUS = 20.5 * CELL;
const MARGIN = 21 * CELL;

/**
 * One coordinate of an entity, in fixed point.
 * @param {number} axis twice the entity's number, and one more for y
 * @param {number} tick
 */
function coordinate(axis, tick) {
  const margin = axis < 2 * CLIENTS ? MARGIN : 0;
  const span = SIDE - 2 * margin;
  let bits = Math.imul(axis + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = (bits ^ (bits >>> 13)) >>> 0;
  const step = CELL / 40 + (Math.imul(bits, 0xc2b2ae35) >>> 16) / 6;
  const way = (bits + Math.floor(step) * tick) % (2 * span);
  return margin + (way < span ? way : 2 * span - way);
}

// Sixty-fourths of a cell in 16 bits are its smallest form that is as exact as ours.
const Entity = schema({ x: t.uint16(), y: t.uint16() }, 'Entity');
const World = schema({ entities: t.map(Entity).view() }, 'World');

Encoder.BUFFER_SIZE = 1 << 20;
const world = new World();
const entities = Array.from({ length: ENTITIES }, () => new Entity());
entities.forEach((entity, number) => world.entities.set(number.toString(36), entity));
const encoder = new Encoder(world);
const clients = Array.from({ length: CLIENTS }, () => ({
  view: new StateView(),
  sees: new Uint8Array(ENTITIES),
  /** @type {number[]} those that come into view in this tick, or leave it */
  crossing: [],
}));
const places = new Int32Array(2 * ENTITIES);

/** @param {number} tick */
function simulate(tick) {
  let inView = 0;
  for (let axis = 0; axis < places.length; axis++) places[axis] = coordinate(axis, tick);
  clients.forEach((client, own) => {
    client.crossing = [];
    for (let number = 0; number < ENTITIES; number++) {
      const dx = places[2 * number] - places[2 * own];
      const dy = places[2 * number + 1] - places[2 * own + 1];
      const sees = Number(dx * dx + dy * dy <= RADIUS * RADIUS);
      if (sees !== client.sees[number]) client.crossing.push(number);
      client.sees[number] = sees;
      inView += sees;
    }
  });
  return inView;
}

function replicate() {
  let bytes = 0;
  for (let number = 0; number < ENTITIES; number++) {
    entities[number].x = (places[2 * number] + 512) >> 10;
    entities[number].y = (places[2 * number + 1] + 512) >> 10;
  }
  for (const { view, sees, crossing } of clients) {
    for (const number of crossing) {
      if (sees[number]) view.add(entities[number]);
      else view.remove(entities[number]);
    }
  }
  const cursor = { offset: 0 };
  encoder.encode(cursor);
  const shared = cursor.offset;
  for (const { view } of clients) bytes += encoder.encodeView(view, shared, cursor).length;
  encoder.discardChanges();
  return bytes;
}

let tick = 0;
createInterface({ input: process.stdin }).on('line', () => {
  const inView = simulate(++tick);
  const start = process.hrtime.bigint();
  const bytes = replicate();
  console.log(`${process.hrtime.bigint() - start} ${bytes} ${inView}`);
});
