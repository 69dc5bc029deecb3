// Shows the view that the address names, and hands out the keys.
import { startAlerts } from './alerts.js';
import { startControls } from './controls.js';
import { byId } from './dom.js';
import { graphView } from './flow/graph.js';
import { flowView } from './flow/view.js';
import { frameView } from './frame/view.js';
import { logView } from './log.js';
import { pluginsView } from './plugins/view.js';
import { statusPoll } from './status.js';
import { takeTokenFromAddress } from './token.js';
import { worldView } from './world/view.js';

/** @import { View } from './types.js' */

/** @type {Record<string, View>} */
const views = {
  world: worldView(),
  frame: frameView(),
  plugins: pluginsView(),
  flow: flowView(),
  graph: graphView(),
  log: logView(),
};
let shown = views.world;

function showView() {
  takeTokenFromAddress();
  const [asked, argument = ''] = location.hash.slice(1).split('/');
  const name = Object.hasOwn(views, asked) ? asked : 'world';
  for (const poll of shown.polls) if (!views[name].polls.includes(poll)) poll.stop();
  shown = views[name];
  for (const other of Object.keys(views)) {
    byId(`view-${other}`).hidden = other !== name;
    document.querySelector(`header a[href="#${other}"]`)?.setAttribute('aria-current', other === name ? 'page' : 'false');
  }
  document.title = `${byId(`view-${name}`).getAttribute('aria-label')} · Orrery`;
  shown.show?.(argument);
  for (const poll of shown.polls) poll.start();
}

const showKeys = () => byId('keys', HTMLDialogElement).showModal();

/** @type {Record<string, () => void>} */
const keys = {
  ...startControls(),
  ...Object.fromEntries(Object.keys(views).map((name, place) => [place + 1, () => (location.hash = name)])),
  '?': showKeys,
};

/** @param {KeyboardEvent} event */
function takeKey(event) {
  const target = /** @type {Element} */ (event.target);
  if (event.ctrlKey || event.metaKey || (event.altKey && /^(Arrow|[a-z\d]$)/.test(event.key))) return;
  if (target.closest('dialog, input:not([type=checkbox])')) return;
  // Elsewhere the arrows choose, or scroll.
  if (event.key.startsWith('Arrow') && target.closest('select, aside')) return;
  const name = /^[a-z]$/i.test(event.key) ? `${event.shiftKey ? 'Shift+' : ''}${event.key.toLowerCase()}` : event.key;
  const action = shown.keys?.[name] ?? keys[name];
  if (!action) return;
  event.preventDefault();
  action();
}

byId('show-keys').onclick = showKeys;
addEventListener('keydown', takeKey);
addEventListener('hashchange', showView);
startAlerts();
showView();
statusPoll.start();
