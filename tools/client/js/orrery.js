// A client for Orrery's wire protocol, over WebSocket. README.md shows how to use it.

export { Client } from './client.js';
export { TERRAIN } from './level.js';
export { CELL, REASON } from './protocol.js';
export { KIND } from './replica.js';

/** @typedef {import('./client.js').Options} Options */
/** @typedef {import('./client.js').Events} Events */
/** @typedef {import('./layout.js').Values} Values */
/** @typedef {import('./level.js').Level} Level */
/** @typedef {import('./protocol.js').Ending} Ending */
/** @typedef {import('./protocol.js').Point} Point */
/** @typedef {import('./replica.js').Replica} Replica */
/** @typedef {import('./world.js').World} World */
/**
 * @template {Point} State
 * @typedef {import('./prediction.js').Predictor<State>} Predictor
 */
