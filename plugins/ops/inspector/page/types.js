// The server's answers, as api.md describes them. Only tsc reads this file.

/**
 * @typedef {object} Status
 * @property {number} frame
 * @property {number} time_ns
 * @property {boolean} paused
 * @property {number} speed
 * @property {number} dropped_ticks
 * @property {number} swaps
 * @property {number} faults
 * @property {Record<string, Record<string, number>>} plugins
 */

/**
 * @typedef {{ key: string, text: string, place: string | null, help: string | null, needs_restart: boolean }} Setting
 * @typedef {{ name: string, value: number, counter: boolean, help: string | null }} Metric
 * @typedef {{ name: string, class: string, scope: string, rows: number, bytes: number,
 *             fields: { name: string, kind: string, help: string | null }[] }} Block
 * @typedef {{ id: string, provider: string | null, optional: boolean }} Need
 * @typedef {{ name: string, version: string | null, help: string | null, tier: number, lifetime: string, scope: string,
 *             observer: boolean, priority: number, every: number, budget: number, pinned: string | null, build: string,
 *             path: string | null, state: string, went_back: boolean, provides: string[], needs: Need[],
 *             settings: Setting[], metrics: Metric[], blocks: Block[] }} Plugin
 * @typedef {{ plugins: Plugin[], kernel: { settings: Setting[] }, off: string[] }} Plugins
 */

/**
 * @typedef {{ tick_ns: number, phases: string[], plugins: string[],
 *             frames: { serial: number, frame: number, ns: number, phases: number[], plugins: number[] }[] }} Frames
 */

/**
 * @typedef {{ serial: number, time_ms: number, frame: number, level: string, plugin: string | null, message: string }} Line
 * @typedef {{ id: number, time_ms: number, frame: number, topic: string, lines: string[] }} Report
 * @typedef {{ serial: number, lines: Line[], reports: Report[] }} Log
 */

/**
 * @typedef {{ name: string, width: number, height: number, revision: number, identity: string,
 *             landmarks: [number, number][] }} Level
 * @typedef {{ name: string, kind: string, help: string | null }} LayerInfo
 * @typedef {{ entity: number, soul: string, name: string, team: number }} Body
 * @typedef {{ level: Level | null, layers: LayerInfo[], bodies: Body[] }} World
 */

/**
 * @typedef {{ soul: string, account: string, name: string, team: number, local: boolean, joined: boolean,
 *             dropped: boolean, entity: number | null }} Soul
 * @typedef {{ soul: string | null, transport: string, address: string, state: string, round_trip_ms: number,
 *             bytes_in: number, bytes_out: number, queued_bytes: number }} Connection
 * @typedef {{ flow: { states: string[], mode: string | null, level: string | null, paused: boolean } | null,
 *             souls: Soul[], connections: Connection[] | null }} Flow
 */

/**
 * @typedef {{ id: number, name: string | null, form: string, runs: number, changed: boolean, sources: number[] }} GraphNode
 * @typedef {{ plugin: string, node_count: number, edge_count: number, nodes: GraphNode[] }} Graph
 */

/**
 * One of the page's views. Its polls run only while it is shown.
 * @typedef {object} View
 * @property {import('./poll.js').Poll[]} polls
 * @property {(argument: string) => void} [show] takes what follows the view's name in the address
 * @property {Record<string, () => void>} [keys]
 */

export {};
