// The protocol's numbers.

export const VERSION = 1;

/** Fixed-point units to a cell. */
export const CELL = 65536;

export const TYPE = Object.freeze({
  hello: 0, welcome: 1, bye: 2, ping: 3, pong: 4, rules: 5, refusal: 6, flow: 7, level: 8,
  input: 9, receipt: 10, schema: 11, snapshot: 12, update: 13, handoff: 14,
});

export const WAY = Object.freeze({ join: 0, resume: 1, knock: 2 });

export const FLOW = Object.freeze({
  travel: 0, serverReady: 1, confirm: 2, reject: 3, bodyLost: 4,
  synchronized: 5, loading: 6, levelReady: 7,
});

/** Why a connection has ended, or a message was refused. `lost` is an end with no bye. */
export const REASON = Object.freeze({
  lost: 0, quit: 1, version: 2, malformed: 3, outOfTurn: 4, tooLarge: 5, tooMany: 6, forged: 7,
  expired: 8, used: 9, full: 10, closed: 11, timeout: 12, stalled: 13, replaced: 14, kicked: 15,
  handedOver: 16, stopping: 17, notYourBody: 18, unknownMessage: 19,
});

/** @typedef {{reason: number, why: string}} Ending */
/** @typedef {{x: number, y: number}} Point In cells. */

/** What a decoder throws. It ends the connection, and never leaves the client. */
export class Malformed extends Error {}
