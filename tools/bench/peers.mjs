// The graphs of scenes.c, on a JavaScript signal library. One process plays one of them, so that the
// compiler sees nothing else.
//
//   node peers.mjs alien-signals|@preact/signals-core pull|effect SCENE ROUNDS
//
// For each line on standard input it plays two batches, and prints the nanoseconds of the second and
// the checksum of both.
import process from 'node:process';
import { createInterface } from 'node:readline';

import * as preact from '@preact/signals-core';
import * as alien from 'alien-signals';

const CHAIN = 1000;
const FAN = 1000;
const DIAMOND = 100;
const LEAVES = 10000;
const SWITCHES = 100;

/**
 * A node is whatever its library makes. The functions are constant and tiny, so they are inlined.
 * @typedef {object} Library
 * @property {(value: number) => any} root
 * @property {(compute: () => number) => any} computed
 * @property {(node: any) => number} get
 * @property {(node: any, value: number) => void} set
 * @property {(run: () => void) => unknown} effect
 * @property {(run: () => void) => void} batch
 */

/** @type {Record<string, Library>} */
const libraries = {
  'alien-signals': {
    root: alien.signal,
    computed: alien.computed,
    get: (node) => node(),
    set: (node, value) => node(value),
    effect: alien.effect,
    batch: (run) => {
      alien.startBatch();
      run();
      alien.endBatch();
    },
  },
  '@preact/signals-core': {
    root: preact.signal,
    computed: preact.computed,
    get: (node) => node.value,
    set: (node, value) => {
      node.value = value;
    },
    effect: preact.effect,
    batch: preact.batch,
  },
};

const [libraryName, mode, sceneName, rounds] = process.argv.slice(2);
const { root, computed, get, set, effect, batch } = libraries[libraryName];

/**
 * @param {any[]} nodes
 * @returns {number}
 */
function sum(nodes) {
  let total = 0;
  for (let i = 0; i < nodes.length; i++) total += get(nodes[i]);
  return total;
}

/**
 * @param {any} source
 * @param {number} width
 * @returns {any[]}
 */
function fanOut(source, width) {
  return Array.from({ length: width }, (_, i) => computed(() => get(source) + i + 1));
}

/** @type {Record<string, () => {write: (round: number) => void, outputs: any[]}>} */
const scenes = {
  chain() {
    const source = root(0);
    let tail = source;
    for (let i = 0; i < CHAIN; i++) {
      const previous = tail;
      tail = computed(() => get(previous) + 1);
    }
    return { write: (round) => set(source, round), outputs: [tail] };
  },

  fan() {
    const source = root(0);
    return { write: (round) => set(source, round), outputs: fanOut(source, FAN) };
  },

  diamond() {
    const source = root(0);
    const sides = fanOut(source, DIAMOND);
    return { write: (round) => set(source, round), outputs: [computed(() => sum(sides))] };
  },

  tree() {
    const nodes = Array.from({ length: 2 * LEAVES });
    for (let at = 2 * LEAVES - 1; at > 0; at--) {
      const [left, right] = [nodes[2 * at], nodes[2 * at + 1]];
      nodes[at] = at >= LEAVES ? root(0) : computed(() => get(left) + get(right));
    }
    const seed = Int32Array.of(1);
    /** @param {number} round */
    const write = (round) => {
      for (let i = 0; i < LEAVES / 100; i++) {
        seed[0] = Math.imul(seed[0], 1664525) + 1013904223;
        set(nodes[LEAVES + ((seed[0] >>> 8) % LEAVES)], round);
      }
    };
    return { write, outputs: [nodes[1]] };
  },

  switch() {
    const [side, even, odd] = [root(0), root(0), root(0)];
    /** @param {number} round */
    const write = (round) => {
      set(side, round % 2);
      set(round % 2 ? odd : even, round);
    };
    const outputs = Array.from({ length: SWITCHES }, (_, i) =>
      computed(() => get(get(side) ? odd : even) + i + 3),
    );
    return { write, outputs };
  },
};

const { write, outputs } = scenes[sceneName]();
let round = 0;
let result = 0;
const writeRound = () => write(round);
const read = () => {
  result = sum(outputs);
};

// Either library keeps other books for a node that an effect watches, and may be faster so.
const hasEffect = mode === 'effect';
if (hasEffect) effect(read);

/**
 * @param {number} count
 * @returns {number}
 */
function playBatch(count) {
  let checksum = 0;
  for (let i = 0; i < count; i++) {
    round++;
    if (hasEffect) {
      batch(writeRound);
    } else {
      writeRound();
      read();
    }
    checksum += result;
  }
  return checksum;
}

createInterface({ input: process.stdin }).on('line', () => {
  let checksum = playBatch(Number(rounds));
  const start = process.hrtime.bigint();
  checksum += playBatch(Number(rounds));
  process.stdout.write(`${process.hrtime.bigint() - start} ${checksum}\n`);
});
