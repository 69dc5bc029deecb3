// One visit to the arena: a client, and what shows it.

import { Client } from './orrery.js';
import { COLOURS, readMatch } from './arena.js';
import { byId } from '../dom.js';
import { Field } from './field.js';
import { Hud } from './hud.js';
import { predictorFor } from './movement.js';

const HUD_MS = 100;
const DIGEST_MS = 2000;
const SLOW_FRAME_MS = 40;
const MOST_REST_MS = 250;

export class Game {
  #field = new Field(byId('field', HTMLCanvasElement));
  #hud = new Hud();
  #controls;
  #asksToPlay = false;
  #restsUntilMs = 0;

  /**
   * @param {string} url
   * @param {{name: string, secret: string, token?: string, watches: boolean}} player
   * @param {import('./controls.js').Controls} controls
   */
  constructor(url, { watches, ...player }, controls) {
    const colour = parseInt(player.secret.slice(0, 2), 16) % COLOURS;
    this.#controls = controls;
    this.client = new Client(url, {
      ...player,
      store: sessionStorage,
      digestEveryMs: DIGEST_MS,
      load: (_, mode) => (mode === 'arena' ? { colour } : undefined),
    });
    this.client.predict(predictorFor(this.client));
    this.#listen();
    if (watches) {
      const stop = this.client.on('state', () => this.#spectate(true) && stop());
    }
    this.#drawField();
    this.#showHud();
  }

  get match() {
    return readMatch(this.client);
  }

  /** Sends what the controls say. */
  steer() {
    const { client } = this;
    const place = client.body && client.placeOf(client.body);
    const input = this.#controls.read(place && this.#field.camera.toScreen(place));
    client.setInput(client.body ? input : {});
    return input;
  }

  toggleReady() {
    this.client.send('ready', { is_ready: !this.match.me?.isReady });
  }

  toggleBoard(isWanted = !this.#hud.wantsBoard) {
    this.#hud.wantsBoard = isWanted;
    this.#hud.show(this.client, this.match);
  }

  toggleWatching() {
    this.#asksToPlay = Boolean(this.match.me?.isSpectator);
    this.#spectate(!this.#asksToPlay);
  }

  followNext() {
    const { me, players, watched } = this.match;
    const souls = [...players.values()].filter((each) => !each.isSpectator).map((each) => each.soul);
    if (me?.isSpectator) this.#spectate(true, souls[(souls.indexOf(watched) + 1) % souls.length]);
  }

  /** @param {boolean} watches */
  #spectate(watches, followed = 0n) {
    return this.client.send('spectate', { is_spectator: watches, followed });
  }

  #listen() {
    const { client } = this;
    const hud = this.#hud;
    client.on('body', (spawn) => spawn && this.#field.showSpawn(spawn));
    client.onMessage('manifest', (manifest) => (hud.winningScore = Number(manifest.winning_score)));
    client.onMessage('respawning', (wait) => (hud.respawnsMs = performance.now() + Number(wait.delay_ns) / 1e6));
    client.onMessage('shot', (shot) => this.#field.showShot(client, this.match, shot));
    client.onMessage('kill', (kill) => {
      this.#field.showKill(this.match, kill.victim);
      hud.showKill(this.match, kill);
    });
    client.onMessage('spectating', (answer) => {
      if (this.#asksToPlay && answer.is_spectator) hud.notify('No seat is free', 'Ask again when a player has left.');
      this.#asksToPlay = false;
    });
  }

  /**
   * A browser hands over only a few packets between two frames, so after slow ones they would pile up without end.
   * Each is therefore followed by a rest.
   * @param {number} [drawnMs] When the frame before this began, if it was drawn.
   */
  #drawField(drawnMs) {
    if (this.client.state === 'closed') return;
    const nowMs = performance.now();
    const tookMs = nowMs - (drawnMs ?? nowMs);
    if (tookMs > SLOW_FRAME_MS) this.#restsUntilMs = nowMs + Math.min(tookMs, MOST_REST_MS);
    const draws = nowMs >= this.#restsUntilMs;
    requestAnimationFrame(() => this.#drawField(draws ? nowMs : undefined));
    const { aim } = this.steer();
    if (draws) this.#field.draw(this.client, this.match, aim);
  }

  #showHud() {
    if (this.client.state === 'closed') return;
    setTimeout(() => this.#showHud(), HUD_MS);
    this.#hud.show(this.client, this.match);
  }
}
