// The way in and out of a game, and the page's buttons and their keys.

import { REASON } from './orrery.js';
import { Controls } from './controls.js';
import { byId, setText } from '../dom.js';
import { Game } from './game.js';

/** The visit under way, or the last. For tests and the console. @type {Game | null} */
export let game = null;

/** These are the tab's own, so a reload is the same player and another tab is not. */
const NAME = 'orrery.play.name';
const SECRET = 'orrery.play.secret';
const IS_IN = 'orrery.play.in';

/** @type {Record<number, string>} */
const ENDINGS = {
  [REASON.quit]: '',
  [REASON.lost]: 'The game cannot be reached. The server may be down, or [websocket] origins may not have this page.',
  [REASON.full]: 'The server is full. Try again when a player has left.',
  [REASON.forged]: 'This server lets in only players with a join token. Open this page as /play#join=TOKEN.',
  [REASON.replaced]: 'You are now playing in another tab.',
};

const nameInput = byId('name', HTMLInputElement);
const controls = new Controls(byId('field'), [byId('move-stick'), byId('aim-stick')], () => game?.steer());
let isJoining = false;

/** @param {string} problem */
function showDoor(problem) {
  byId('game').hidden = true;
  byId('door').hidden = false;
  byId('problem').hidden = !problem;
  setText(byId('problem'), problem);
  nameInput.focus();
}

/** Gives the WebSocket's address, or else says why there is none. */
async function findGame() {
  try {
    const response = await fetch('/api/game');
    if (response.status === 404)
      return showDoor('There is no game on this server. conf/demo.ini and conf/server.ini each serve one.');
    const { port, tls, error } = await response.json();
    if (!response.ok) return showDoor(`The server refuses: ${error}`);
    return `${tls ? 'wss' : 'ws'}://${location.hostname}:${port}`;
  } catch {
    return showDoor('The server cannot be reached.');
  }
}

function ownSecret() {
  const fresh = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, '0'));
  const secret = sessionStorage.getItem(SECRET) ?? fresh.join('');
  sessionStorage.setItem(SECRET, secret);
  return secret;
}

/** @param {import('./orrery.js').Ending} ending */
function end({ reason, why }) {
  sessionStorage.removeItem(IS_IN);
  if (reason === REASON.replaced) sessionStorage.clear(); // A copied tab has both the secret and the token.
  showDoor(ENDINGS[reason] ?? `The server has ended the connection: ${why}.`);
}

/** @param {boolean} watches */
async function join(watches) {
  if (isJoining) return;
  isJoining = true;
  const url = await findGame();
  isJoining = false;
  if (!url) return;
  const name = nameInput.value.trim();
  const token = new URLSearchParams(location.hash.slice(1)).get('join') ?? undefined;
  sessionStorage.setItem(NAME, name);
  sessionStorage.setItem(IS_IN, 'yes');
  byId('door').hidden = true;
  byId('game').hidden = false;
  byId('field').focus();
  const { client } = (game = new Game(url, { name, secret: ownSecret(), token, watches }, controls));
  client.on('state', (state) => state === 'closed' && client.ending && end(client.ending));
}

/** By the id of its button, whose `aria-keyshortcuts` is its key. @type {Record<string, () => void>} */
const ACTIONS = {
  'ready': () => game?.toggleReady(),
  'show-board': () => game?.toggleBoard(),
  'watch': () => game?.toggleWatching(),
  'next': () => game?.followNext(),
  'leave': () => game?.client.leave(),
};

for (const [id, act] of Object.entries(ACTIONS)) {
  byId(id).addEventListener('click', (event) => {
    if (event.detail) byId('field').focus(); // After a click, Space is for shooting again.
    act();
  });
}

addEventListener('keydown', (event) => {
  if (byId('game').hidden || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === 'Escape') game?.toggleBoard(false);
  const id = Object.keys(ACTIONS).find((each) => byId(each).ariaKeyShortcuts === event.key.toUpperCase());
  if (id && byId(id).offsetParent) ACTIONS[id]();
});

byId('join').addEventListener('submit', (event) => {
  event.preventDefault();
  join(event.submitter === byId('join-watch'));
});

nameInput.value ||= sessionStorage.getItem(NAME) ?? '';
if (sessionStorage.getItem(IS_IN)) join(false);
else findGame();
