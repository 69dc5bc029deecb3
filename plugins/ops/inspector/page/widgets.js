// The pieces that several views are made of.
import { html, keyedList, patch } from './dom.js';

/** @typedef {Node | string} Content */

/**
 * @template T
 * @typedef {{ title: string, cell(item: T): Content, class?: string }} Column
 */

/**
 * Puts a table in `parent`, and returns the function that fills it.
 * @template T
 * @param {HTMLElement} parent
 * @param {{ label: string, empty: string, key(item: T): unknown, columns: Column<T>[] }} shape
 * @returns {(items: T[]) => void}
 */
export function table(parent, { label, empty, key, columns }) {
  const body = html('tbody');
  const titles = columns.map((column) => html('th', { scope: 'col', class: column.class ?? '' }, column.title));
  const frame = scroller(label, html('table', { 'aria-label': label }, html('thead', {}, html('tr', {}, ...titles)), body));
  const nothing = html('p', { class: 'nothing', hidden: '' }, empty);
  parent.append(frame, nothing);
  const show = keyedList(body, key, () => {
    const element = html('tr');
    return {
      element,
      update: (item) => patch(element, ...columns.map((column) => html('td', { class: column.class ?? '' }, column.cell(item)))),
    };
  });
  return (items) => {
    show(items);
    frame.hidden = items.length === 0;
    nothing.hidden = items.length > 0;
  };
}

/**
 * A box that scrolls, by keyboard too.
 * @param {string} label
 * @param {Content[]} content
 */
export const scroller = (label, ...content) =>
  html('div', { class: 'scroller', role: 'group', 'aria-label': label, tabindex: '0' }, ...content);

/**
 * Fills a `dl`.
 * @param {HTMLElement} list
 * @param {[term: string, value: Content, help?: string | null][]} entries
 */
export function showTerms(list, entries) {
  const groups = entries.map(([term, value, help]) =>
    html('div', help ? { title: help } : {}, html('dt', {}, term), html('dd', {}, value)));
  patch(list, ...groups);
}

/**
 * @param {string} text
 * @param {'good' | 'warning' | 'bad' | 'plain'} tone
 */
export const badge = (text, tone = 'plain') => html('span', { class: `badge ${tone}` }, text);

/** @param {string} colour the name of a CSS variable */
export function swatch(colour) {
  const element = html('span', { class: 'swatch' });
  element.style.background = `var(${colour})`;
  return element;
}

/**
 * @param {number} share from 0 to 1
 * @param {string} colour the name of a CSS variable
 */
export function meter(share, colour) {
  const filled = swatch(colour);
  filled.style.width = `${Math.min(100, 100 * share).toFixed(1)}%`;
  return html('span', { class: 'meter' }, filled);
}

/** @param {string} name */
export const pluginLink = (name) => html('a', { href: `#plugins/${name}` }, name);
