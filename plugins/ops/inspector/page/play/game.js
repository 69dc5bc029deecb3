// One visit to the arena: a client, and what shows it.

import { Client } from './orrery.js';
import { COLOURS, readMatch } from './arena.js';
import { byId } from './dom.js';
import { Field } from './field.js';
import { Hud } from './hud.js';
import { predictorFor } from './movement.js';

const HUD_MS = 100;
const DIGEST_MS = 2000;

export class Game {
  #field = new Field(/** @type {HTMLCanvasElement} */ (byId('field')));
  #hud = new Hud();
  #controls;
  #asksToPlay = false;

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

  #drawField() {
    if (this.client.state === 'closed') return;
    requestAnimationFrame(() => this.#drawField());
    this.#field.draw(this.client, this.match, this.steer().aim);
  }

  #showHud() {
    if (this.client.state === 'closed') return;
    setTimeout(() => this.#showHud(), HUD_MS);
    this.#hud.show(this.client, this.match);
  }
}
