// The records of snapshots, or of updates, and the objects that they leave.

import { CELL, Malformed } from './protocol.js';
import { KIND, Replica, idOf } from './replica.js';

/** @typedef {import('./bits.js').BitReader} BitReader */
/** @typedef {import('./protocol.js').Point} Point */
/** @typedef {{number: number, frame: number, usualAge: number, stillFrame: number}} Snapshot */
/** @typedef {{replica: Replica, ring: (Point | undefined)[]}} Slot */

const RING = 16;
const STEPS_PER_CELL = 64;

/** @param {BitReader} bits @param {boolean} isExact */
function readPlace(bits, isExact) {
  const unit = isExact ? CELL : STEPS_PER_CELL;
  return { x: Number(bits.signedW()) / unit, y: Number(bits.signedW()) / unit };
}

/** @param {BitReader} bits @param {Slot} slot @param {Snapshot} snapshot @param {number} order */
function readMove(bits, { replica, ring }, snapshot, order) {
  const isUsual = bits.flag();
  if (!isUsual && !bits.flag()) return bits.flag() ? readPlace(bits, replica.isOwn) : replica.place;
  const from = ring[(snapshot.number - (isUsual ? snapshot.usualAge : bits.b(4))) % RING];
  if (!from) throw new Malformed('a move starts from a snapshot that did not have its object');
  return {
    x: from.x + bits.signedG(order) / STEPS_PER_CELL,
    y: from.y + bits.signedG(order) / STEPS_PER_CELL,
  };
}

export class Stream {
  /** @type {Map<number, Slot>} */
  #slots = new Map();
  #tables;

  /**
   * Its objects, by their `id`.
   * @type {Map<string, Replica>}
   */
  replicas = new Map();

  /** @param {import('./schema.js').Table[]} tables */
  constructor(tables) {
    this.#tables = tables;
  }

  /**
   * Gives the objects that have come, changed or gone.
   * @param {BitReader} bits @param {Snapshot | null} snapshot null for an update
   */
  apply(bits, snapshot) {
    const [gapOrder, moveOrder] = [bits.b(5), bits.b(5)];
    const touched = [];
    for (let left = bits.g(4), id = -1; left > 0; left--) {
      id += 1 + bits.g(gapOrder);
      const before = this.#slots.get(id);
      const isChange = bits.flag();
      if (isChange) this.#change(bits, before, snapshot, moveOrder);
      else if (bits.flag()) this.#enter(bits, id, snapshot);
      else this.#remove(id);
      const after = this.#slots.get(id);
      if (before && before !== after) touched.push(before.replica);
      if (after) touched.push(after.replica);
    }
    return touched;
  }

  digest() {
    let sum = 0;
    for (const { replica } of this.#slots.values()) sum = (sum + replica.digest()) >>> 0;
    return sum;
  }

  /** @param {BitReader} bits @param {number} id @param {Snapshot | null} snapshot */
  #enter(bits, id, snapshot) {
    const kind = bits.b(3);
    const key = BigInt.asUintN(64, bits.w() | (bits.w() << 32n));
    const isOwn = bits.flag();
    const tables = [];
    for (let left = bits.g(0); left > 0; left--) tables.push(this.#tables[bits.g(2)]);
    if (!tables.every(Boolean) || (kind === KIND.row && !tables.length))
      throw new Malformed('an entry names a table that the schema lacks');

    const name = idOf(kind, key, tables[0]?.name);
    let slot = this.#slots.get(id);
    if (slot?.replica.id !== name) {
      this.#remove(id);
      slot = { replica: new Replica(kind, key, name), ring: [] };
      this.#slots.set(id, slot);
    }
    this.replicas.set(name, slot.replica);
    slot.replica.isOwn = isOwn;
    if (snapshot) this.#place(slot, readPlace(bits, isOwn), snapshot);
    slot.replica.describe(bits, tables);
  }

  /**
   * @param {BitReader} bits @param {Slot | undefined} slot @param {Snapshot | null} snapshot
   * @param {number} moveOrder
   */
  #change(bits, slot, snapshot, moveOrder) {
    if (!slot) throw new Malformed('a change is for an object that is not there');
    const place = snapshot && readMove(bits, slot, snapshot, moveOrder);
    if (place) this.#place(slot, place, snapshot);
    if (bits.flag()) slot.replica.change(bits);
  }

  /** @param {Slot} slot @param {Point} place @param {Snapshot} snapshot */
  #place(slot, place, snapshot) {
    slot.ring[snapshot.number % RING] = place;
    slot.replica.moveTo(place, snapshot.frame, snapshot.stillFrame);
  }

  /** @param {number} id */
  #remove(id) {
    const replica = this.#slots.get(id)?.replica;
    this.#slots.delete(id);
    if (replica && this.replicas.get(replica.id) === replica) this.replicas.delete(replica.id);
  }
}
