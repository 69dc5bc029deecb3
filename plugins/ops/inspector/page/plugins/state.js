// Browses a plugin's blocks, through `get`.
import { readState } from '../api.js';
import { html, keyedList, patch, setText } from '../dom.js';
import * as format from '../format.js';
import { badge, scroller, showTerms } from '../widgets.js';

/** @import { Block } from '../types.js' */

const PAGE_ROWS = 10;

/**
 * @param {string} label
 * @param {[string, unknown][]} values whose paths go on from `label` with an index
 */
function rowTable(label, values) {
  /** @type {Map<string, Map<string, unknown>>} */
  const rows = new Map();
  /** @type {Set<string>} */
  const fields = new Set();
  for (const [path, value] of values) {
    const [, row, field] = /^\[(\d+)\]\.(.*)/.exec(path.slice(label.length)) ?? [];
    if (!row) continue;
    fields.add(field);
    rows.set(row, (rows.get(row) ?? new Map()).set(field, value));
  }
  const titles = ['Row', ...fields].map((title) => html('th', { scope: 'col' }, title));
  const body = [...rows].map(([row, cells]) => {
    const texts = [...fields].map((field) => (cells.has(field) ? format.stateValue(cells.get(field)) : ''));
    return html('tr', {}, html('th', { scope: 'row' }, row), ...texts.map((text) => html('td', {}, text)));
  });
  return scroller(label, html('table', { class: 'rows' }, html('thead', {}, html('tr', {}, ...titles)), html('tbody', {}, ...body)));
}

/**
 * @param {string} plugin
 * @param {Block} block
 * @param {() => void} changed asks for a reading soon
 */
function blockBrowser(plugin, block, changed) {
  const path = `${plugin}.${block.name}`;
  const summary = html('summary');
  const note = html('p', { class: 'muted' });
  const fields = html('dl', { class: 'fields' });
  const rows = html('div');
  const from = html('input', { type: 'number', min: '0', value: '0' });
  const [earlier, later] = [html('button', {}, 'Earlier'), html('button', {}, 'Later')];
  const pager = html('div', { class: 'pager', hidden: '' }, html('label', {}, 'From row ', from), earlier, later);
  const element = html('details', { class: 'block' }, summary, html('div', {}, note, fields, rows, pager));

  const firstRow = () => Math.max(0, Math.min(block.rows - 1, Math.trunc(from.valueAsNumber) || 0));
  /** @param {number} step */
  function turn(step) {
    from.valueAsNumber = firstRow() + step;
    from.valueAsNumber = firstRow();
    changed();
  }
  earlier.onclick = () => turn(-PAGE_ROWS);
  later.onclick = () => turn(PAGE_ROWS);
  from.onchange = element.ontoggle = changed;

  /** @param {Block} latest */
  function update(latest) {
    block = latest;
    const size = html('span', { class: 'muted' }, `${format.counted(block.rows, 'row')} · ${format.bytes(block.bytes)}`);
    patch(summary, html('code', {}, block.name), size, badge(block.class), badge(block.scope));
    pager.hidden = block.rows <= PAGE_ROWS;
  }

  async function read() {
    if (!element.open || !element.isConnected) return;
    const count = block.rows;
    const first = count > PAGE_ROWS ? firstRow() : 0;
    const range = count === 1 ? '0' : `${first}..${Math.min(count, first + PAGE_ROWS) - 1}`;
    const empty = { values: [], note: `No rows. Each would have ${block.fields.map(({ name }) => name).join(', ')}.` };
    const answer = count ? await readState(`${path}[${range}]`) : empty;
    setText(note, answer.note);
    patch(rows, ...(count > 1 && answer.values.length ? [rowTable(path, answer.values)] : []));
    showTerms(fields, (count === 1 ? answer.values : []).map(([full, value]) => {
      const name = full.slice(path.length).replace(/^(\[0\])?\./, '');
      return [name, format.stateValue(value), block.fields.find((field) => field.name === name)?.help];
    }));
  }
  return { element, update, read };
}

/**
 * @param {HTMLElement} parent
 * @param {string} plugin
 * @param {() => void} changed asks for `read` to be called soon
 */
export function stateBrowser(parent, plugin, changed) {
  /** @type {Map<string, () => Promise<void>>} */
  const readers = new Map();
  const show = keyedList(parent, (/** @type {Block} */ block) => block.name, (block) => {
    const browser = blockBrowser(plugin, block, changed);
    readers.set(block.name, browser.read);
    return browser;
  });
  return {
    show,
    /** Reads the blocks that are open. */
    async read() {
      for (const read of readers.values()) await read();
    },
  };
}
