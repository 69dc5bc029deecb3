// The Plugins view: the list, and the plugin that is chosen from it.
import { fetchJson } from '../api.js';
import { byId, html, keyedList, patch } from '../dom.js';
import { logPoll, onLog } from '../log.js';
import { Poll } from '../poll.js';
import { pluginDetail, STATE_TONES } from './detail.js';

/** @import { Plugins, View } from '../types.js' */
/** @typedef {{ name: string, state: string, note: string, chosen: boolean }} Entry */

/** @param {string} id */
function entryList(id) {
  return keyedList(byId(id), (/** @type {Entry} */ entry) => entry.name, () => {
    const element = html('li');
    return {
      element,
      update({ name, state, note, chosen }) {
        const dot = html('span', { class: `dot ${STATE_TONES[state] ?? ''}`, role: 'img', 'aria-label': state, title: state });
        const attributes = { href: `#plugins/${name}`, 'aria-current': String(chosen) };
        patch(element, html('a', attributes, dot, name, html('span', { class: 'muted' }, note)));
      },
    };
  });
}

/** @returns {View} */
export function pluginsView() {
  const [showOn, showOff] = [entryList('plugins-on'), entryList('plugins-off')];
  /** @type {Plugins | null} */
  let answer = null;
  /** @type {ReturnType<typeof pluginDetail> | null} */
  let detail = null;
  let asked = '';
  const statePoll = new Poll(2000, async () => detail?.readState());

  function render() {
    if (!answer) return;
    const on = answer.plugins.toSorted((a, b) => a.name.localeCompare(b.name));
    const names = ['kernel', ...on.map(({ name }) => name), ...answer.off];
    const chosen = [asked, detail?.name, answer.plugins.find(({ tier }) => tier === 1)?.name].find((name) => name && names.includes(name)) ?? 'kernel';
    /** @type {(name: string, state: string, tier?: number) => Entry} */
    const entry = (name, state, tier) => ({ name, state, note: tier ? `tier ${tier}` : '', chosen: name === chosen });
    showOn([entry('kernel', 'running'), ...on.map(({ name, state, tier }) => entry(name, state, tier))]);
    showOff(answer.off.toSorted().map((name) => entry(name, 'off')));
    if (detail?.name !== chosen) {
      detail = pluginDetail(byId('plugin'), chosen, () => statePoll.refresh());
      byId('plugin').scrollTop = 0;
      byId('plugin-list').querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
    }
    detail.update(answer);
    detail.updateReports();
  }

  const listPoll = new Poll(2000, async () => {
    answer = await fetchJson('api/plugins');
    render();
  });
  onLog(() => detail?.updateReports());
  return {
    polls: [listPoll, statePoll, logPoll],
    show(argument) {
      asked = argument;
      render();
    },
  };
}
