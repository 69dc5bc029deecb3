// Lays a graph out in columns, with each node to the right of its sources. An edge that passes a column
// gets a lane in it, and so crosses no node.

/** @import { GraphNode } from '../types.js' */

/**
 * @typedef {{ column: number, row: number }} Place rows may be fractions
 * @typedef {Place & { height: number, from: Place[], onward?: Slot }} Slot a node's, or a lane's
 */

const LANE_HEIGHT = 0.3;

/**
 * Puts each slot as near to what leads into it as the others leave room for. Returns the rows used.
 * @param {Slot[]} column
 */
function arrange(column) {
  for (const slot of column) slot.row = slot.from.reduce((sum, { row }) => sum + row, 0) / (slot.from.length || 1);
  let free = -0.5;
  for (const slot of column.sort((a, b) => a.row - b.row)) {
    slot.row = Math.max(free + slot.height / 2, slot.row);
    free = slot.row + slot.height / 2;
  }
  return free + 0.5;
}

/** @param {GraphNode[]} nodes */
export function layOut(nodes) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  /** @type {Map<GraphNode, { node: GraphNode, place: Slot, routes: Place[][] }>} */
  const placed = new Map();
  /** @type {Slot[][]} */
  const columns = [];
  /** @param {Slot} slot */
  function add(slot) {
    (columns[slot.column] ??= []).push(slot);
    return slot;
  }

  /**
   * The edges from one node share its lanes.
   * @param {Slot} source
   * @param {Slot} reader
   */
  function route(source, reader) {
    const slots = [source];
    let last = source;
    while (last.column < reader.column - 1) {
      last = last.onward ??= add({ column: last.column + 1, row: 0, height: LANE_HEIGHT, from: [last] });
      slots.push(last);
    }
    reader.from.push(last);
    return [...slots, reader];
  }

  /**
   * @param {GraphNode} node
   * @returns {Slot}
   */
  function visit(node) {
    let entry = placed.get(node);
    if (entry) return entry.place;
    /** @type {Slot} */
    const place = { column: 0, row: 0, height: 1, from: [] };
    // It is noted before its sources are visited, so that a cycle ends.
    placed.set(node, (entry = { node, place, routes: [] }));
    const sources = node.sources.flatMap((id) => byId.get(id) ?? []).map(visit);
    place.column = 1 + Math.max(-1, ...sources.map(({ column }) => column));
    entry.routes = sources.map((source) => route(source, place));
    return add(place);
  }

  // From the ends backwards, so that the sources of one node are neighbours.
  nodes.toReversed().forEach(visit);
  const rows = Math.max(0, ...columns.filter(Boolean).map(arrange));
  return { placed: [...placed.values()].sort((a, b) => a.place.column - b.place.column), columns: columns.length, rows };
}
