// The lists beside the map: players, tables of entities, and layers.
import { teamColour } from '../colours.js';
import { byId, html, keyedList, patch } from '../dom.js';
import * as format from '../format.js';
import { swatch } from '../widgets.js';

/** @import { Body } from '../types.js' */
/** @import { Entities, Table } from './entities.js' */
/** @import { Layer, Layers } from './layers.js' */

/** A player who has lost their body stays listed this long, so that the list does not jump with each respawn. */
const LINGER_MS = 8000;

/**
 * @param {boolean} checked
 * @param {(checked: boolean) => void} changed
 * @param {(Node | string)[]} content
 */
function toggle(checked, changed, ...content) {
  const box = html('input', { type: 'checkbox' });
  box.checked = checked;
  box.onchange = () => changed(box.checked);
  return html('label', {}, box, ...content);
}

/** @param {(index: number) => void} select */
export function playerLegend(select) {
  /** @type {Map<string, Body & { seenMs: number }>} */
  const players = new Map();
  const show = playerButtons(select);
  return (/** @type {Body[]} */ bodies) => {
    const nowMs = performance.now();
    for (const body of bodies) players.set(body.soul, { ...body, seenMs: nowMs });
    for (const { soul, seenMs } of players.values()) if (nowMs - seenMs > LINGER_MS) players.delete(soul);
    const listed = [...players.values()].map((player) => ({ ...player, absent: player.seenMs < nowMs }));
    show(listed.sort((a, b) => a.team - b.team || a.name.localeCompare(b.name)));
  };
}

/** @param {(index: number) => void} select */
function playerButtons(select) {
  return keyedList(byId('players'), (/** @type {Body & { absent: boolean }} */ body) => body.soul, () => {
    const button = html('button');
    return {
      element: html('li', {}, button),
      update(body) {
        button.onclick = () => body.absent || select(body.entity);
        button.setAttribute('aria-disabled', String(body.absent));
        const team = html('span', { class: 'muted' }, body.team ? `team ${body.team}` : '');
        patch(button, swatch(teamColour(body.team)), html('span', { class: 'name' }, body.name), team);
      },
    };
  });
}

/**
 * @param {Entities} entities
 * @param {() => void} changed
 */
export function tableLegend({ hidden }, changed) {
  return keyedList(byId('tables'), (/** @type {Table} */ table) => table.name, ({ name, colour }) => {
    const count = html('span', { class: 'muted number' });
    /** @param {boolean} shown */
    function choose(shown) {
      hidden[shown ? 'delete' : 'add'](name);
      changed();
    }
    const label = toggle(!hidden.has(name), choose, swatch(colour), html('span', { class: 'name' }, name), count);
    return { element: html('li', {}, label), update: (table) => patch(count, format.number(table.count)) };
  });
}

/**
 * @param {Layers} layers
 * @param {() => void} changed
 */
export function layerLegend(layers, changed) {
  return keyedList(byId('layers'), (/** @type {Layer} */ layer) => layer.info.name, (layer) => {
    const { title, key } = layer.look;
    /** @param {boolean} shown */
    function choose(shown) {
      layers.setShown(layer, shown);
      changed();
    }
    const lone = key.length === 1 ? [swatch(key[0][0])] : [];
    const label = toggle(layers.isShown(layer), choose, html('span', { class: 'name' }, title), ...lone);
    const element = html('li', { title: [layer.info.name, layer.info.help].filter(Boolean).join(': ') }, label);
    const chips = key.map(([colour, meaning]) => html('li', {}, swatch(colour), meaning));
    if (key.length > 1) element.append(html('ul', { class: 'chips' }, ...chips));
    return { element, update() {} };
  });
}
