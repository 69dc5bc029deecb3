// The two teams: who is ready in the lobby, and then the scoreboard.

import { PHASE } from './arena.js';
import { byId, html, setText } from '../dom.js';

/** @typedef {import('./arena.js').Match} Match */
/** @typedef {import('./arena.js').Player} Player */

/** @param {Player} player @param {Match} match */
function rowOf(player, match) {
  const isMine = player === match.me;
  const notes = [isMine && 'you', player.isAway && 'away', player === match.best && '★'];
  const row = html('tr', {},
    html('td', {}, html('bdi', {}, player.name), html('small', {}, notes.filter(Boolean).join(' '))),
    html('td', { class: 'number in-match' }, `${player.kills}`),
    html('td', { class: 'number in-match' }, `${player.deaths}`),
    html('td', { class: 'number in-lobby' }, player.isReady ? '✓ Ready' : 'Not ready'));
  row.classList.toggle('is-mine', isMine);
  row.classList.toggle('is-ready', player.isReady);
  row.classList.toggle('is-away', player.isAway);
  return row;
}

/** @param {Match} match @param {number} team */
function showTeam(match, team) {
  const rows = [...match.players.values()]
    .filter((player) => player.team === team)
    .sort((a, b) => b.kills - a.kills || a.deaths - b.deaths || a.name.localeCompare(b.name))
    .map((player) => rowOf(player, match));
  if (!rows.length) rows.push(html('tr', {}, html('td', { class: 'muted' }, 'Nobody yet')));
  const body = byId(`team-${team}`);
  if (rows.length !== body.children.length || rows.some((row, i) => !row.isEqualNode(body.children[i])))
    body.replaceChildren(...rows);
}

/** @param {Match} match */
function lobbyNote(match) {
  const present = [...match.players.values()].filter((player) => !player.isSpectator && !player.isAway);
  const ready = present.filter((player) => player.isReady).length;
  if (ready === present.length && match.phase === PHASE.waiting)
    return 'Waiting for more players. Another tab on this page is another player.';
  return `${ready} of ${present.length} ready.`;
}

/** @param {Match} match */
export function showBoard(match) {
  const { me, phase } = match;
  const isLobby = phase !== PHASE.started;
  const watching = [...match.players.values()].filter((player) => player.isSpectator);
  byId('board').classList.toggle('is-lobby', isLobby);
  setText(byId('board-title'), phase === PHASE.counting ? `Starting in ${Math.max(match.countdownSeconds, 1)}` :
    isLobby ? 'Lobby' : 'Scoreboard');
  setText(byId('board-note'), isLobby ? lobbyNote(match) : 'Kills and deaths since joining.');
  showTeam(match, 1);
  showTeam(match, 2);
  setText(byId('spectators'), watching.length ? `Watching: ${watching.map(({ name }) => name).join(', ')}` : '');
  byId('ready').hidden = !isLobby || !me || me.isSpectator;
  byId('ready').className = me?.isReady ? '' : 'primary';
  setText(byId('ready-label'), me?.isReady ? 'Not ready' : 'Ready up');
}
