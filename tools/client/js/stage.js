// All that one travel brings: a level, and the objects in it.

import { Download, Level } from './level.js';
import { KIND } from './replica.js';
import { Replication } from './replication.js';
import { World } from './world.js';

/** @typedef {import('./bytes.js').Reader} Reader */

const LEVELS_KEPT = 8;

export class Stage {
  /** @type {Download | null} */
  #download = null;
  /** @type {Replication | null} */
  #shown = null;
  #levels;
  #levelName;
  #levelKey;

  /** @type {Level | null} */
  level = null;
  /** @type {Replication | null} */
  replication = null;
  world = new World();

  /** @param {Reader} travel @param {Map<string, Uint8Array>} levels Those that the client keeps. */
  constructor(travel, levels) {
    this.number = travel.n();
    this.mode = travel.text();
    this.#levelName = travel.text();
    const [uuid, checksum, bytes] = [travel.text(), travel.u64(), travel.n()];
    this.#levels = levels;
    this.#levelKey = `${uuid}/${checksum}`;
    const kept = levels.get(this.#levelKey);
    if (kept) this.level = new Level(this.#levelName, kept);
    else if (uuid) this.#download = new Download({ checksum, bytes });
  }

  get wantsLevel() {
    return this.#download !== null;
  }

  /** False while `world` still has the objects of an earlier schema. */
  get isCurrent() {
    return this.#shown === this.replication;
  }

  /** True if that was the last part. @param {Reader} body */
  hearLevel(body) {
    const whole = body.n() === this.number && this.#download?.add(body.n(), body.bytes());
    if (!whole) return false;
    this.level = new Level(this.#levelName, whole);
    this.#download = null;
    this.#levels.set(this.#levelKey, whole);
    if (this.#levels.size > LEVELS_KEPT) this.#levels.delete([...this.#levels.keys()][0]);
    return true;
  }

  /** @param {Reader} body @param {import('./session.js').Statistics} statistics */
  hearSchema(body, statistics) {
    this.replication = new Replication(body, statistics);
    if (!this.#shown) this.#show(this.replication);
  }

  /** @param {Reader} body */
  hearUpdate(body) {
    if (!this.replication) return;
    const touched = this.replication.hearUpdate(body);
    if (this.isCurrent) this.#patchCells(touched);
    else if (this.replication.isWhole) this.#show(this.replication);
  }

  /** @param {Replication} replication */
  #show(replication) {
    const old = this.world;
    this.#shown = replication;
    this.world = new World(replication.placed.replicas, replication.unplaced.replicas);
    this.#patchCells([...old, ...this.world]);
  }

  /** @param {import('./replica.js').Replica[]} touched */
  #patchCells(touched) {
    for (const { kind, key, id } of touched) {
      if (kind !== KIND.cells) continue;
      this.level?.patch(Number(key), this.#shown?.unplaced.replicas.get(id)?.tables.cells?.terrain);
    }
  }
}
