// The Flow view: the state stack, Souls and connections.
import { fetchJson } from '../api.js';
import { teamColour } from '../colours.js';
import { byId, html, patch } from '../dom.js';
import * as format from '../format.js';
import { Poll } from '../poll.js';
import { badge, showTerms, swatch, table } from '../widgets.js';

/** @import { Connection, Flow, Soul, View } from '../types.js' */

/** @param {Soul} soul */
function presence({ dropped, joined }) {
  if (dropped) return badge('dropped', 'warning');
  return joined ? badge('joined', 'good') : badge('joining');
}

const soulTable = () =>
  table(byId('souls'), {
    label: 'Souls',
    empty: 'Nobody has joined.',
    key: (/** @type {Soul} */ soul) => soul.soul,
    columns: [
      { title: 'Name', class: 'name', cell: ({ name }) => name },
      { title: 'Team', cell: ({ team }) => (team ? html('span', { class: 'keyed' }, swatch(teamColour(team)), String(team)) : '–') },
      { title: 'State', cell: presence },
      { title: 'Body', cell: ({ entity }) => (entity === null ? '–' : html('a', { href: `#world/${entity}` }, `entity ${entity}`)) },
      { title: 'Where', cell: ({ local }) => (local ? 'local' : 'remote') },
      { title: 'Soul', cell: ({ soul }) => html('code', {}, soul) },
      { title: 'Account', cell: ({ account }) => html('code', {}, account) },
    ],
  });

const connectionTable = () =>
  table(byId('connections'), {
    label: 'Connections',
    empty: 'No client is connected.',
    key: (/** @type {Connection & { name: string, key: string }} */ connection) => connection.key,
    columns: [
      { title: 'Player', class: 'name', cell: ({ name }) => name },
      { title: 'State', cell: ({ state }) => badge(state, state === 'Playing' ? 'good' : 'plain') },
      { title: 'Round trip', class: 'number time', cell: (connection) => format.duration(1e6 * connection.round_trip_ms) },
      { title: 'Received', class: 'number time', cell: (connection) => format.bytes(connection.bytes_in) },
      { title: 'Sent', class: 'number time', cell: (connection) => format.bytes(connection.bytes_out) },
      { title: 'Queued', class: 'number time', cell: (connection) => format.bytes(connection.queued_bytes) },
      { title: 'Transport', cell: ({ transport }) => transport },
      { title: 'Address', cell: ({ address }) => html('code', {}, address) },
    ],
  });

/** @param {Flow} answer */
function showSummary({ flow, souls, connections }) {
  byId('no-flow').hidden = flow !== null;
  if (!flow) return;
  showTerms(byId('flow-figures'), [
    ['Mode', flow.mode || '–'],
    ['Level', flow.level || '–'],
    ['Game', flow.paused ? 'paused' : 'running'],
    ['Souls', format.number(souls.length)],
    ['Connections', connections ? format.number(connections.length) : 'offline'],
  ]);
  const states = flow.states.map((name, depth) => html('li', { 'aria-current': String(depth === flow.states.length - 1) }, name));
  patch(byId('states'), ...(states.length ? states : [html('li', {}, 'no state')]));
}

/** @returns {View} */
export function flowView() {
  const showSouls = soulTable();
  const showConnections = connectionTable();
  const poll = new Poll(500, async () => {
    /** @type {Flow} */
    const answer = await fetchJson('api/flow');
    const names = new Map(answer.souls.map(({ soul, name }) => [soul, name]));
    showSummary(answer);
    showSouls(answer.souls);
    showConnections((answer.connections ?? []).map((connection, place) => ({
      ...connection,
      name: names.get(connection.soul ?? '') ?? '–',
      key: `${connection.address} ${connection.soul ?? place}`,
    })));
  });
  return { polls: [poll] };
}
