// What a game looks objects up in.

import { KIND, idOf } from './replica.js';

/** @typedef {import('./replica.js').Replica} Replica */

export class World {
  #placed;
  #unplaced;

  /** @param {Map<string, Replica>} placed @param {Map<string, Replica>} unplaced */
  constructor(placed = new Map(), unplaced = new Map()) {
    this.#placed = placed;
    this.#unplaced = unplaced;
  }

  /** Each object once, though it may be in both streams for a while. */
  *[Symbol.iterator]() {
    yield* this.#placed.values();
    for (const replica of this.#unplaced.values())
      if (!this.#placed.has(replica.id)) yield replica;
  }

  /** The objects that have a table. @param {string} table */
  all(table) {
    return [...this].filter((replica) => table in replica.tables);
  }

  /** @param {bigint} handle */
  entity(handle) {
    const id = idOf(KIND.entity, handle);
    return this.#placed.get(id) ?? this.#unplaced.get(id);
  }

  /** @param {bigint} handle */
  soul(handle) {
    return this.#unplaced.get(idOf(KIND.soul, handle));
  }

  /** The values of a block's row, such as a plugin's state. @param {string} table */
  row(table, index = 0) {
    return this.#unplaced.get(idOf(KIND.row, BigInt(index), table))?.tables[table];
  }
}
