// The Graph view: each adaptive program's nodes, with those that have just recomputed lit.
import { fetchJson } from '../api.js';
import { byId, html, keyedList, setText, svg } from '../dom.js';
import * as format from '../format.js';
import { Poll } from '../poll.js';
import { pluginLink, scroller } from '../widgets.js';
import { layOut } from './layout.js';

/** @import { Graph, GraphNode, View } from '../types.js' */

const NODE = { width: 176, height: 46 };
const PITCH = { x: 244, y: 60 };
const MOST_LETTERS = 20;

/** @param {GraphNode} node */
const nameOf = (node) => node.name || `#${node.id}`;

/**
 * @param {number[]} from
 * @param {number[]} to
 */
function curve([fromX, fromY], [toX, toY]) {
  const [start, bend] = [fromX + NODE.width, (PITCH.x - NODE.width) * 0.6];
  const [y1, y2] = [fromY + NODE.height / 2, toY + NODE.height / 2];
  return `M${start} ${y1}C${start + bend} ${y1} ${toX - bend} ${y2} ${toX} ${y2}`;
}

/**
 * Draws the nodes and edges, and returns each node's parts by its id.
 * @param {SVGSVGElement} drawing
 * @param {GraphNode[]} nodes
 */
function draw(drawing, nodes) {
  const corners = new Map([...layOut(nodes)].map(([id, { column, row }]) => [id, [2 + column * PITCH.x, 2 + row * PITCH.y]]));
  const names = new Map(nodes.map((node) => [node.id, nameOf(node)]));
  const parts = new Map(nodes.map((node) => {
    const corner = corners.get(node.id) ?? [0, 0];
    const name = nameOf(node);
    const sources = node.sources.filter((id) => corners.has(id));
    const edges = svg('g', { class: 'edges' }, ...sources.map((id) => svg('path', { d: curve(corners.get(id) ?? corner, corner) })));
    const runs = svg('text', { x: '12', y: '36', class: 'runs' });
    const box = svg('g', { class: 'node', role: 'listitem', transform: `translate(${corner})` },
      svg('title', {}, sources.length ? `${name}, from ${sources.map((id) => names.get(id)).join(', ')}` : name),
      svg('rect', { width: String(NODE.width), height: String(NODE.height), rx: '7' }),
      svg('text', { x: '12', y: '20' }, name.length > MOST_LETTERS ? `${name.slice(0, MOST_LETTERS - 1)}…` : name),
      runs);
    return [node.id, { box, edges, runs }];
  }));
  drawing.replaceChildren(...[...parts.values()].map(({ edges }) => edges), ...[...parts.values()].map(({ box }) => box));
  drawing.setAttribute('width', String(Math.max(0, ...[...corners.values()].map(([x]) => x + NODE.width + 2))));
  drawing.setAttribute('height', String(Math.max(0, ...[...corners.values()].map(([, y]) => y + NODE.height + 2))));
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
