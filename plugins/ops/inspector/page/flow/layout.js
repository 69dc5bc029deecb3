// Lays a graph out in columns, with each node to the right of its sources.

/** @import { GraphNode } from '../types.js' */

/**
 * Gives each node a column and a row. Rows may be fractions, and are at least 1 apart.
 * @param {GraphNode[]} nodes
 * @returns {Map<number, { column: number, row: number }>} by id
 */
export function layOut(nodes) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  /** @type {Map<number, { column: number, row: number }>} */
  const places = new Map();
  /** @type {GraphNode[][]} */
  const columns = [];
  /** @param {GraphNode} node */
  const sourcesOf = (node) => node.sources.flatMap((id) => byId.get(id) ?? []);

  /** @param {GraphNode} node */
  function placeOf(node) {
    let place = places.get(node.id);
    if (place) return place;
    // It is noted before its sources are visited, so that a cycle ends.
    places.set(node.id, (place = { column: 0, row: 0 }));
    place.column = 1 + Math.max(-1, ...sourcesOf(node).map((source) => placeOf(source).column));
    (columns[place.column] ??= []).push(node);
    return place;
  }
  // From the ends backwards, so that the sources of one node are neighbours.
  nodes.toReversed().forEach(placeOf);

  for (const column of columns.filter(Boolean)) {
    const wishes = column.map((node) => {
      const rows = sourcesOf(node).map((source) => placeOf(source).row);
      return { node, row: rows.reduce((sum, row) => sum + row, 0) / (rows.length || 1) };
    });
    let free = 0;
    for (const { node, row } of wishes.sort((a, b) => a.row - b.row)) {
      placeOf(node).row = Math.max(free, row);
      free = placeOf(node).row + 1;
    }
  }
  return places;
}
