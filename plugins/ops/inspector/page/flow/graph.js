// The Graph view: each adaptive program's nodes, with those that have just recomputed lit.
import { fetchJson } from '../api.js';
import { byId, html, keyedList, setText, svg } from '../dom.js';
import * as format from '../format.js';
import { Poll } from '../poll.js';
import { pluginLink, scroller } from '../widgets.js';
import { layOut } from './layout.js';

/** @import { Graph, GraphNode, View } from '../types.js' */
/** @import { Place } from './layout.js' */

const NODE = { width: 176, height: 46 };
const PITCH = { x: 232, y: 60 };
const MOST_LETTERS = 20;
/** A graph shrinks this far to fit, and then scrolls. */
const LEAST_SCALE = 0.75;

/** @param {GraphNode} node */
const nameOf = (node) => node.name || `#${node.id}`;

/** @param {Place} place */
const cornerOf = ({ column, row }) => [2 + column * PITCH.x, 2 + row * PITCH.y];

/**
 * An edge, which runs level through each column and bends between them.
 * @param {Place[]} route
 */
function curve(route) {
  const gap = PITCH.x - NODE.width;
  const points = route.map(cornerOf).map(([x, y]) => [x, y + NODE.height / 2]);
  const bends = points.slice(1).map(([x, y], before) => `H${x - gap}C${x - gap / 2} ${points[before][1]} ${x - gap / 2} ${y} ${x} ${y}`);
  return `M${points[0]}${bends.join('')}`;
}

/**
 * Draws the nodes and edges, and returns each node's parts by its id.
 * @param {SVGSVGElement} drawing
 * @param {GraphNode[]} nodes
 */
function draw(drawing, nodes) {
  const { placed, columns, rows } = layOut(nodes);
  const names = new Map(nodes.map((node) => [node.id, nameOf(node)]));
  const parts = new Map(placed.map(({ node, place, routes }) => {
    const name = nameOf(node);
    const sources = node.sources.filter((id) => names.has(id));
    const edges = svg('g', { class: 'edges' }, ...routes.map((route) => svg('path', { d: curve(route) })));
    const runs = svg('text', { x: '12', y: '36', class: 'runs' });
    const box = svg('g', { class: 'node', role: 'listitem', transform: `translate(${cornerOf(place)})` },
      svg('title', {}, sources.length ? `${name}, from ${sources.map((id) => names.get(id)).join(', ')}` : name),
      svg('rect', { width: String(NODE.width), height: String(NODE.height), rx: '7' }),
      svg('text', { x: '12', y: '20' }, name.length > MOST_LETTERS ? `${name.slice(0, MOST_LETTERS - 1)}…` : name),
      runs);
    return [node.id, { box, edges, runs }];
  }));
  drawing.replaceChildren(...[...parts.values()].map(({ edges }) => edges), ...[...parts.values()].map(({ box }) => box));
  const [right, bottom] = cornerOf({ column: Math.max(0, columns - 1), row: Math.max(0, rows - 1) });
  const [width, height] = [right + NODE.width + 2, bottom + NODE.height + 2];
  drawing.setAttribute('viewBox', `0 0 ${width} ${height}`);
  drawing.style.width = `clamp(${LEAST_SCALE * width}px, 100%, ${width}px)`;
  return parts;
}

/** @param {Graph} first */
function graphCard({ plugin }) {
  const drawing = svg('svg', { class: 'graph', role: 'list' });
  const facts = html('p', { class: 'muted' });
  const key = [['', 'at rest'], ['ran', 'recomputed'], ['ran changed', 'has a new value']]
    .map(([look, meaning]) => html('li', {}, html('span', { class: `swatch node-key ${look}` }), meaning));
  const heading = html('div', { class: 'heading' }, html('h2', {}, pluginLink(plugin)), html('ul', { class: 'chips' }, ...key));
  let shape = '';
  let parts = draw(drawing, []);
  /** @type {Map<number, number>} */
  let earlierRuns = new Map();

  /** @param {Graph} graph */
  function update({ nodes, node_count, edge_count }) {
    const latestShape = JSON.stringify(nodes.map(({ id, name, sources }) => [id, name, sources]));
    if (latestShape !== shape) parts = draw(drawing, nodes);
    shape = latestShape;
    let recomputed = 0;
    for (const node of nodes) {
      const { box, edges, runs } = /** @type {NonNullable<ReturnType<typeof parts.get>>} */ (parts.get(node.id));
      const more = Math.max(0, node.runs - (earlierRuns.get(node.id) ?? node.runs));
      if (more) recomputed++;
      for (const part of [box, edges]) part.classList.toggle('ran', more > 0);
      box.classList.toggle('changed', node.changed);
      setText(runs, `${node.form} · ${format.counted(node.runs, 'run')}${more ? ` +${format.number(more)}` : ''}`);
    }
    earlierRuns = new Map(nodes.map(({ id, runs }) => [id, runs]));
    const drawn = nodes.length < node_count ? `, of which ${nodes.length} are drawn` : '';
    setText(facts, `${format.counted(node_count, 'node')}${drawn} · ${format.counted(edge_count, 'edge')} · ${recomputed} just recomputed`);
  }
  return { element: html('section', { class: 'card' }, heading, facts, scroller(`The graph of ${plugin}`, drawing)), update };
}

/** @returns {View} */
export function graphView() {
  const show = keyedList(byId('graphs'), (/** @type {Graph} */ graph) => graph.plugin, graphCard);
  const poll = new Poll(1000, async () => {
    /** @type {{ graphs: Graph[] }} */
    const { graphs } = await fetchJson('api/graphs');
    byId('no-graph').hidden = graphs.length > 0;
    show(graphs);
  });
  return { polls: [poll] };
}
