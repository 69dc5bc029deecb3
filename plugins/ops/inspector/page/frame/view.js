// The Frame view: where the time goes, and what is waiting.
import { fetchJson } from '../api.js';
import { onSchemeChange, SERIES, seriesColour } from '../colours.js';
import { byId, html, patch } from '../dom.js';
import * as format from '../format.js';
import { Poll } from '../poll.js';
import { status } from '../status.js';
import { badge, meter, pluginLink, showTerms, swatch, table } from '../widgets.js';
import { drawChart } from './chart.js';
import { History, THE_REST } from './history.js';

/** @import { Plugin, Plugins, View } from '../types.js' */
/** @import { Split, Summary } from './history.js' */
/** @typedef {Summary & { name: string, colour: string, ofFrame: number, ofInterval: number }} Series */

/**
 * @param {string} id
 * @param {'Phase' | 'Plugin'} title
 */
function timeTable(id, title) {
  return table(byId(id), {
    label: `Time by ${title.toLowerCase()}`,
    empty: 'Nothing has taken any time yet.',
    key: (/** @type {Series} */ series) => series.name,
    columns: [
      { title, cell: ({ name, colour }) => html('span', { class: 'keyed' }, swatch(colour), name) },
      { title: 'Of the frame', class: 'roomy', cell: ({ ofFrame, colour }) => meter(ofFrame, colour) },
      { title: 'Median', class: 'number time', cell: ({ p50 }) => format.duration(p50) },
      { title: 'p99', class: 'number time roomy', cell: ({ p99 }) => format.duration(p99) },
      { title: 'Worst', class: 'number time roomy', cell: ({ max }) => format.duration(max) },
      { title: 'Of the interval', class: 'number', cell: ({ ofInterval }) => format.percent(ofInterval) },
    ],
  });
}

/** @param {Plugin} plugin */
const backlogsOf = (plugin) => plugin.metrics.filter(({ name }) => name.includes('backlog'));

/** @param {Plugin} plugin */
function backlogCell(plugin) {
  const badges = backlogsOf(plugin).map(({ name, value }) =>
    badge(`${name === 'backlog' ? '' : `${name}: `}${format.number(value)} waiting`, value ? 'warning' : 'good'));
  return badges.length ? html('span', {}, ...badges) : '–';
}

function budgetPoll() {
  const show = table(byId('budgets'), {
    label: 'Budgets and backlogs',
    empty: 'No plugin has a budget or a backlog.',
    key: (/** @type {Plugin} */ plugin) => plugin.name,
    columns: [
      { title: 'Plugin', cell: ({ name }) => pluginLink(name) },
      { title: 'Items in a turn', class: 'number', cell: ({ budget }) => (budget ? format.number(budget) : 'no limit') },
      { title: 'Backlog', class: 'number', cell: backlogCell },
    ],
  });
  return new Poll(2000, async () => {
    /** @type {Plugins} */
    const { plugins } = await fetchJson('api/plugins');
    show(plugins.filter((plugin) => plugin.budget || backlogsOf(plugin).length));
  });
}

/**
 * @param {Summary} whole
 * @param {number} tickNs
 */
function showFigures(whole, tickNs) {
  /** @param {number} ns */
  const time = (ns) => html('span', { class: ns > tickNs ? 'error' : '' }, format.duration(ns));
  const load = whole.mean / tickNs;
  showTerms(byId('frame-figures'), [
    ['Interval', format.duration(tickNs), 'The time on the wall clock between two ticks'],
    ['In use', html('span', {}, format.percent(load), meter(load, load > 0.8 ? '--bad' : '--good')), 'The mean frame, as a share of the interval'],
    ['Median', time(whole.p50)],
    ['p95', time(whole.p95)],
    ['p99', time(whole.p99)],
    ['Worst', time(whole.max)],
    ['Dropped ticks', format.number(status?.dropped_ticks ?? 0), 'Since the server started'],
  ]);
}

/** @returns {View} */
export function frameView() {
  const history = new History();
  const canvas = byId('history', HTMLCanvasElement);
  const splitChoice = byId('split', HTMLSelectElement);
  const toInterval = byId('to-interval', HTMLInputElement);
  const showPhases = timeTable('by-phase', 'Phase');
  const showPlugins = timeTable('by-plugin', 'Plugin');
  /** Plugins keep the order and the colours that they first had, so that nothing jumps. @type {string[]} */
  const ranking = [];

  function render() {
    if (!history.tickNs || !canvas.clientWidth) return;
    const whole = history.summary((frame) => frame.ns);
    /** @type {(split: Split, name: string) => Summary} */
    const summaryOf = (split, name) => history.summary((frame) => frame[split].get(name));
    /** @type {(split: Split, names: string[]) => Series[]} */
    const seriesOf = (split, names) =>
      names.flatMap((name, place) => {
        if (!history.names[split].includes(name)) return [];
        const summary = summaryOf(split, name);
        const shares = { ofFrame: summary.mean / (whole.mean || 1), ofInterval: summary.mean / history.tickNs };
        const colour = name === THE_REST ? '--line-strong' : place < SERIES ? seriesColour(place) : '--muted';
        return { name, colour, ...summary, ...shares };
      });

    const newcomers = history.names.plugins.filter((name) => name !== THE_REST && !ranking.includes(name));
    ranking.push(...newcomers.sort((a, b) => summaryOf('plugins', b).p50 - summaryOf('plugins', a).p50));
    const all = { phases: seriesOf('phases', history.names.phases), plugins: seriesOf('plugins', [...ranking, THE_REST]) };
    showFigures(whole, history.tickNs);
    showPhases(all.phases);
    showPlugins(all.plugins);

    const split = /** @type {Split} */ (splitChoice.value);
    drawChart(canvas, history, { split, series: all[split], toInterval: toInterval.checked });
    patch(byId('history-key'), ...all[split].map(({ name, colour }) => html('li', {}, swatch(colour), name)));
  }

  splitChoice.onchange = toInterval.onchange = render;
  new ResizeObserver(() => requestAnimationFrame(render)).observe(canvas);
  onSchemeChange(render);
  return { polls: [new Poll(500, (afresh) => history.fetch(afresh).then(render)), budgetPoll()] };
}
