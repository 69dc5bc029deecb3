// The mode's input, loadout and messages.

import { readLayout } from './layout.js';

/** @typedef {import('./layout.js').Layout} Layout */
/** @typedef {{type: number, name: string, maySend: boolean, layout: Layout}} Message */
/** @typedef {{input: Layout, loadout: Layout, messages: Message[]}} Rules */

const CLIENT_MAY_SEND = 2;
const EMPTY = { stamp: 0, bytes: 0, fields: [] };

/** @type {Rules} */
export const NO_RULES = { input: EMPTY, loadout: EMPTY, messages: [] };

/** @param {import('./bytes.js').Reader} reader @returns {Rules} */
export function readRules(reader) {
  return {
    input: readLayout(reader),
    loadout: readLayout(reader),
    messages: reader.list(() => ({
      type: reader.n(),
      name: reader.text(),
      maySend: (reader.u8() & CLIENT_MAY_SEND) !== 0,
      layout: readLayout(reader),
    })),
  };
}
