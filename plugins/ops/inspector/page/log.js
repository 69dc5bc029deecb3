// The log, and the reports of changes and faults.
import { fetchJson } from './api.js';
import { byId, html, keyedList, patch } from './dom.js';
import * as format from './format.js';
import { Poll } from './poll.js';
import { badge, table } from './widgets.js';

/** @import { Line, Log, Report, View } from './types.js' */

const MOST_LINES = 500;
const MOST_REPORTS = 100;

/** Each has the latest first. */
export const log = { lines: /** @type {Line[]} */ ([]), reports: /** @type {Report[]} */ ([]) };

/** @type {(() => void)[]} */
const listeners = [];
let serial = 0;

/** @param {() => void} listener */
export const onLog = (listener) => void listeners.push(listener);

export const logPoll = new Poll(500, async (afresh) => {
  const after = afresh ? 0 : serial;
  /** @type {Log} */
  const news = await fetchJson(`api/log?after=${after}`);
  if (after && news.serial === after) return;
  if (!after) Object.assign(log, { lines: [], reports: [] });
  // A serial that has gone back is another server's.
  serial = news.serial < after ? 0 : news.serial;
  log.lines = [...news.lines.reverse(), ...log.lines].slice(0, MOST_LINES);
  const reports = new Map([...log.reports, ...news.reports].map((report) => [report.id, report]));
  log.reports = [...reports.values()].sort((a, b) => b.id - a.id).slice(0, MOST_REPORTS);
  for (const listener of listeners) listener();
});

/** @param {Report} report */
function reportBadge({ topic, lines }) {
  if (topic === 'fault') return badge('Fault', 'bad');
  return lines.some((line) => line.startsWith('swapped')) ? badge('Swap', 'good') : badge('Change');
}

/**
 * Returns the function that shows reports in `parent`.
 * @param {HTMLElement} parent
 */
export function reportList(parent) {
  return keyedList(parent, (/** @type {Report} */ report) => report.id, ({ topic }) => {
    const element = html('article', { class: `report ${topic}` });
    return {
      element,
      update(report) {
        const [headline = '', ...rest] = report.lines;
        const when = `${format.timeOfDay(report.time_ms)} · frame ${format.number(report.frame)}`;
        patch(element, reportBadge(report), html('p', {}, headline), html('time', {}, when), html('pre', {}, rest.join('\n').replace(/^ {2}/gm, '')));
      },
    };
  });
}

/** @returns {View} */
export function logView() {
  const filter = byId('log-filter', HTMLInputElement);
  const showReports = reportList(byId('reports'));
  const showLines = table(byId('lines'), {
    label: 'Log lines, the latest first',
    empty: 'No lines to show.',
    key: (/** @type {Line} */ line) => line.serial,
    columns: [
      { title: 'Time', class: 'muted', cell: (line) => format.timeOfDay(line.time_ms) },
      { title: 'Frame', class: 'number muted roomy', cell: (line) => format.number(line.frame) },
      { title: 'Level', class: 'roomy', cell: (line) => html('span', { class: `level ${line.level}` }, line.level) },
      { title: 'From', cell: (line) => line.plugin ?? 'kernel' },
      { title: 'Message', class: 'message', cell: (line) => html('span', { class: line.level }, line.message) },
    ],
  });

  function render() {
    if (byId('view-log').hidden) return;
    const sought = filter.value.toLowerCase();
    showLines(log.lines.filter((line) => `${line.level} ${line.plugin ?? 'kernel'} ${line.message}`.toLowerCase().includes(sought)));
    showReports(log.reports);
    byId('no-reports').hidden = log.reports.length > 0;
    byId('news').hidden = true;
  }
  filter.oninput = render;
  onLog(render);
  return { polls: [logPoll], show: render };
}
