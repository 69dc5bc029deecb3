// All that lies over the field: the score, the banner, the kills and the player's health.

import { FULL_HEALTH, PHASE, TEAM_NAMES } from './arena.js';
import { showBoard } from './board.js';
import { byId, html, setText } from '../dom.js';

/** @typedef {import('./arena.js').Client} Client */
/** @typedef {import('./arena.js').Match} Match */
/** @typedef {{headline: string, detail?: string, team?: number}} Banner */

const FEED_LINES = 5;
const FEED_MS = 6000;
const NOTICE_MS = 2500;

/** What keeps the player from the match, if anything. @param {Client} client @returns {Banner | null} */
function troubleOf(client) {
  if (client.state === 'reconnecting')
    return { headline: 'Connection lost', detail: 'Trying to get back. Your place is kept for a while.' };
  if (client.isSilent) return { headline: 'The server is quiet', detail: 'It may be paused.' };
  if (client.state === 'connecting') return { headline: 'Connecting…' };
  if (client.state !== 'playing') return { headline: 'Loading…', detail: client.level?.name };
  if (client.mode !== 'arena')
    return { headline: 'No arena here', detail: `The server runs ${client.mode ? `the mode “${client.mode}”` : 'no mode'}.` };
  if (!client.statistics.schemas)
    return { headline: 'Nothing to see', detail: 'The server needs replication = on under [plugins].' };
  return null;
}

export class Hud {
  /** @type {Banner & {untilMs: number}} */
  #notice = { headline: '', untilMs: 0 };
  #killer = '';

  winningScore = 0;
  respawnsMs = 0;
  wantsBoard = false;

  constructor() {
    byId('feed').replaceChildren();
  }

  /** Shows a banner for a moment. @param {string} headline @param {string} detail */
  notify(headline, detail) {
    this.#notice = { headline, detail, untilMs: performance.now() + NOTICE_MS };
  }

  /** @param {Match} match @param {Record<string, any>} kill */
  showKill(match, kill) {
    const [killer, victim] = [kill.killer, kill.victim].map((soul) => {
      const player = match.players.get(soul);
      return html('bdi', { class: `team-${player?.team ?? 0}` }, player?.name ?? (soul ? 'Someone' : 'A turret'));
    });
    const isMine = [kill.killer, kill.victim].includes(match.me?.soul);
    const line = html('li', { class: isMine ? 'is-mine' : '' }, killer, ' shot ', victim);
    if (kill.victim === match.me?.soul) this.#killer = killer.textContent ?? '';
    const feed = byId('feed');
    feed.append(line);
    if (feed.children.length > FEED_LINES) feed.firstElementChild?.remove();
    setTimeout(() => line.remove(), FEED_MS);
  }

  /** @param {Client} client @param {Match} match */
  show(client, match) {
    const trouble = troubleOf(client);
    const isBoardShown = !trouble && (this.wantsBoard || match.phase !== PHASE.started || match.winner > 0);
    const banner = trouble ?? this.#newsOf(match);
    byId('game').classList.toggle('is-cut-off', client.state === 'reconnecting' || client.isSilent);
    byId('game').classList.toggle('has-body', Boolean(client.body) && !trouble && !isBoardShown);
    byId('banner').className = banner ? `is-shown team-${banner.team ?? 0}` : '';
    setText(byId('headline'), banner?.headline ?? '');
    setText(byId('detail'), banner?.detail ?? '');
    byId('board').hidden = !isBoardShown;
    byId('show-board').ariaExpanded = `${isBoardShown}`;
    if (isBoardShown) showBoard(match);

    setText(byId('level'), client.level?.name || 'Arena');
    setText(byId('round-trip'), trouble ? '' : `${Math.ceil(client.roundTripMs)} ms`);
    setText(byId('goal'), this.winningScore ? `first to ${this.winningScore}` : '');
    match.scores.forEach((score, i) => {
      setText(byId(`score-${i + 1}`), `${score}`);
      setProgress(`progress-${i + 1}`, score, this.winningScore);
    });
    showVitals(trouble ? undefined : client.body?.tables['arena.body']);
    showFollowed(match);
  }

  /** @param {Match} match @returns {Banner | null} */
  #newsOf({ winner, scores, best, me }) {
    if (winner) {
      const detail = `${Math.max(...scores)} to ${Math.min(...scores)}.${best ? ` ${best.name} scored most.` : ''}`;
      return { headline: `${TEAM_NAMES[winner]} wins`, detail, team: winner };
    }
    if (me?.isRespawning && !me.isSpectator) {
      const seconds = Math.max(Math.ceil((this.respawnsMs - performance.now()) / 1000), 1);
      return { headline: this.#killer ? `${this.#killer} got you` : 'You are down', detail: `Back in ${seconds}…` };
    }
    return performance.now() < this.#notice.untilMs ? this.#notice : null;
  }
}

/** @param {Record<string, any> | undefined} body */
function showVitals(body) {
  byId('vitals').hidden = !body;
  if (!body) return;
  setProgress('health', body.health, Math.max(body.health, FULL_HEALTH));
  byId('health').classList.toggle('is-low', body.health <= 0.3 * FULL_HEALTH);
  setText(byId('health-text'), `${body.health}`);
  setText(byId('charges'), `◆ ${body.items} ${body.items === 1 ? 'charge' : 'charges'}`);
  byId('charges').classList.toggle('has-some', body.items > 0);
}

/** @param {Match} match */
function showFollowed({ me, players, watched }) {
  const followed = players.get(watched);
  byId('following').hidden = !me?.isSpectator;
  byId('next').hidden = !followed;
  setText(byId('watch-label'), me?.isSpectator ? 'Play' : 'Watch');
  setText(byId('followed'), followed ? `Watching ${followed.name}` : 'Nobody is playing');
}

/** @param {string} id @param {number} value @param {number} max */
function setProgress(id, value, max) {
  Object.assign(byId(id), { max: Math.max(max, 1), value });
}
