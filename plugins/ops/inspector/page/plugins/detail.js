// All about one plugin.
import { byId, html, patch, setText } from '../dom.js';
import * as format from '../format.js';
import { log, reportList } from '../log.js';
import { command } from '../notices.js';
import { badge, pluginLink, showTerms } from '../widgets.js';
import { settingList } from './settings.js';
import { stateBrowser } from './state.js';

/** @import { Plugin, Plugins } from '../types.js' */

const MOST_REPORTS = 5;

/** @type {Record<string, 'good' | 'warning' | 'bad' | undefined>} */
export const STATE_TONES = { running: 'good', waiting: 'warning', paused: 'bad' };

/** @param {string} name */
function disableIfConfirmed(name) {
  const dialog = byId('confirm', HTMLDialogElement);
  setText(byId('confirm-title'), `Disable ${name}?`);
  dialog.returnValue = '';
  dialog.onclose = () => dialog.returnValue === 'yes' && command('disable', name);
  dialog.showModal();
}

/** @param {(Node | string)[]} items */
const listed = (items) => (items.length ? html('span', { class: 'listed' }, ...items.map((item) => html('span', {}, item))) : '–');

/** @param {string} path is wrapped after its slashes */
const pathCode = (path) => html('code', {}, ...path.split(/(?<=\/)/).flatMap((part) => [part, html('wbr')]));

/**
 * @param {Plugin} plugin
 * @param {Plugin[]} all
 * @returns {Parameters<typeof showTerms>[1]}
 */
function factsOf(plugin, all) {
  const needs = plugin.needs.map(({ id, provider, optional }) => {
    const name = provider && provider !== 'kernel' ? html('a', { href: `#plugins/${provider}` }, id) : id;
    return html('span', {}, name, html('span', { class: 'muted' }, optional ? (provider ? ' (optional)' : ' (absent)') : ''));
  });
  const users = all.filter((other) => other.needs.some(({ provider }) => provider === plugin.name));
  return [
    ['Tier', String(plugin.tier)],
    ['Lifetime', plugin.lifetime],
    ['Turns need', plugin.scope, 'Its turns are skipped while this scope is closed'],
    ['Build', html('code', {}, plugin.build || '–')],
    ['Provides', listed(plugin.provides)],
    ['Needs', listed(needs)],
    ['Needed by', listed(users.map(({ name }) => pluginLink(name)))],
    ['File', pathCode(plugin.path || '–')],
    ...(plugin.pinned ? [/** @type {[string, string]} */ (['Cannot be swapped', plugin.pinned])] : []),
  ];
}

/**
 * @param {string} name
 * @param {Plugin | undefined} plugin
 */
function titleOf(name, plugin) {
  if (!plugin) return name === 'kernel' ? [name] : [name, badge('off')];
  const badges = [badge(plugin.state === 'paused' ? 'paused by a fault' : plugin.state, STATE_TONES[plugin.state])];
  if (plugin.went_back) badges.push(badge('back on an earlier build', 'warning'));
  if (plugin.observer) badges.push(badge('observer'));
  return [name, html('span', { class: 'muted' }, plugin.version ?? ''), ...badges];
}

/**
 * Fills `parent`. The name may be `kernel`, or that of a plugin that is off.
 * @param {HTMLElement} parent
 * @param {string} name
 * @param {() => void} changed asks for `readState` to be called soon
 */
export function pluginDetail(parent, name, changed) {
  const [title, help, power] = [html('h2', { class: 'title' }), html('p', { class: 'muted' }), html('button')];
  const [facts, metrics] = [html('dl', { class: 'facts' }), html('dl', { class: 'fields' })];
  const [settings, blocks, reports] = [html('div'), html('div'), html('div', { class: 'reports' })];
  /** @type {(heading: string, content: HTMLElement) => HTMLElement} */
  const card = (heading, content) => html('section', { class: 'card optional' }, html('h2', {}, heading), content);
  parent.replaceChildren(
    html('section', { class: 'card wide' }, html('div', { class: 'heading' }, title, power), help, facts),
    html('div', { class: 'wide' }, card('Changes and faults', reports)),
    html('div', { class: 'stack' }, card('Settings', settings)),
    html('div', { class: 'stack' }, card('Metrics', metrics), card('State', blocks)),
  );
  const showSettings = settingList(settings, name);
  const showReports = reportList(reports);
  const state = stateBrowser(blocks, name, changed);

  return {
    name,
    readState: state.read,

    /** @param {Plugins} answer */
    update({ plugins, kernel }) {
      const plugin = plugins.find((other) => other.name === name);
      const isKernel = name === 'kernel';
      patch(title, ...titleOf(name, plugin));
      const otherwise = isKernel ? 'It ticks the frames, and owns every plugin’s state.' : 'Enabling it also starts the plugins that it needs.';
      setText(help, plugin ? (plugin.help ?? '') : otherwise);
      setText(power, plugin ? 'Disable' : 'Enable');
      power.hidden = isKernel;
      power.classList.toggle('primary', !plugin);
      power.onclick = () => (plugin ? disableIfConfirmed(name) : command('enable', name));
      showTerms(facts, plugin ? factsOf(plugin, plugins) : []);
      showTerms(metrics, (plugin?.metrics ?? []).map((metric) => [metric.name, format.number(metric.value), metric.help]));
      showSettings((isKernel ? kernel : plugin)?.settings ?? []);
      state.show(plugin?.blocks ?? []);
    },

    updateReports() {
      // A path is no mention: any folder might have a plugin's name.
      const mentions = (/** @type {string} */ line) => line.replace(/\S*\/\S*/g, '').split(/[^\w-]+/).includes(name);
      showReports(log.reports.filter(({ lines }) => lines.some(mentions)).slice(0, MOST_REPORTS));
    },
  };
}
