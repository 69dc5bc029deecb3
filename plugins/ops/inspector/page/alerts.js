// What is shown in every view: a lost connection, new swaps and faults, and the way to a game.
import { fetchJson, Silence } from './api.js';
import { byId, html, setText } from './dom.js';
import { notify } from './notices.js';
import { currentTroubles, troubles } from './poll.js';
import { onStatus, status } from './status.js';

/** @import { Status } from './types.js' */

let wasLost = false;

function showConnection() {
  const all = currentTroubles();
  const lost = all.some((trouble) => trouble instanceof Silence);
  const banner = byId('trouble');
  banner.hidden = all.length === 0;
  if (lost) setText(banner, 'The connection to the server is lost. Trying again…');
  else if (all.length) setText(banner, `This view is out of date: ${all[0].message}`);
  if (wasLost && !lost) notify('good', 'Connected again.');
  wasLost = lost;

  const state = lost ? 'Offline' : !status ? 'Connecting' : status.paused ? 'Paused' : 'Running';
  setText(byId('clock-state'), state);
  document.body.dataset.state = state;
}

/**
 * @param {Status} now
 * @param {Status | null} before
 */
function announceNews(now, before) {
  if (!before || !byId('view-log').hidden) return;
  const swaps = Math.max(0, now.swaps - before.swaps);
  const faults = Math.max(0, now.faults - before.faults);
  if (swaps) notify('good', 'A plugin was swapped. ', html('a', { href: '#log' }, 'See its migration'));
  if (faults) notify('bad', 'A plugin faulted. ', html('a', { href: '#log' }, 'See its backtrace'));
  if (!swaps && !faults) return;
  const news = byId('news');
  setText(news, String((news.hidden ? 0 : Number(news.textContent)) + swaps + faults));
  news.hidden = false;
}

/**
 * @param {Status} now
 * @param {Status | null} before
 */
async function offerGame(now, before) {
  const served = 'websocket' in now.plugins;
  if (before && served === 'websocket' in before.plugins) return;
  byId('play').hidden = !(served && (await fetchJson('api/game').catch(() => null)));
}

export function startAlerts() {
  troubles.addEventListener('change', showConnection);
  onStatus(showConnection);
  onStatus(announceNews);
  onStatus(offerGame);
}
