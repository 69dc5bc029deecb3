// A player, from one connection to the next.

import { Bookmark } from './bookmark.js';
import { Writer, fromText } from './bytes.js';
import { Link, hello } from './link.js';
import { REASON, TYPE, WAY } from './protocol.js';
import { Session, readWelcome } from './session.js';
import { World } from './world.js';

/** @typedef {import('./layout.js').Values} Values */
/** @typedef {import('./level.js').Level} Level */
/** @typedef {import('./protocol.js').Ending} Ending */
/** @typedef {import('./protocol.js').Point} Point */
/** @typedef {'connecting' | 'loading' | 'waiting' | 'playing' | 'reconnecting' | 'closed'} State */

/**
 * @typedef {object} Options
 * @property {string} [name] It is cut to 31 bytes.
 * @property {string} [secret] Of 16 to 256 bytes. The same one is the same account.
 * @property {string | (() => string | Promise<string>)} [token] For a server with a join secret.
 *   A token works once, so a function can get one for each join.
 * @property {import('./bookmark.js').Store} [store] Keeps the resume token over a reload.
 * @property {(level: Level | null, mode: string) => Values | void | Promise<Values | void>} [load]
 *   Called with each travel. The server waits for it. It may give the loadout.
 * @property {number} [retryForMs] How long it tries to get back; 120,000 by default.
 * @property {number} [digestEveryMs] How often it checks its copy; never by default.
 * @property {typeof WebSocket} [WebSocket] Where there is no global one.
 */

/**
 * @typedef {object} Events
 * @property {State} state
 * @property {import('./session.js').Welcome} welcome
 * @property {{name: string, values: Values}} message
 * @property {import('./session.js').Spawn | null} body The Soul has got one, or lost it.
 * @property {{reason: number}} spawnRefused
 * @property {{name: string, reason: number}} refusal The server has dropped a message.
 */

const TICK_MS = 8;
const RETRY_MS = Object.freeze({ first: 100, longest: 2000 });

/** @type {number[]} */
const MAY_RESUME = [
  REASON.lost, REASON.full, REASON.closed, REASON.timeout, REASON.stalled, REASON.stopping,
];
/** @type {number[]} */
const BAD_TOKEN = [REASON.forged, REASON.expired, REASON.used];
/** @type {number[]} */
const SOUL_HAS_LEFT = [REASON.quit, REASON.kicked, REASON.handedOver];

export class Client {
  #options;
  #bookmark;
  /** @type {import('./session.js').Host} */
  #host;
  /** @type {Link | null} */
  #link = null;
  /** The latest to be welcomed. It stays after its end, to be shown. @type {Session | null} */
  #session = null;
  /** @type {Set<{name: string, listener: (detail: any) => void}>} */
  #listeners = new Set();
  /** @type {{untilMs: number, waitMs: number} | null} */
  #retry = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retryTimer;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #ticker;

  /** @type {State} */
  state = 'connecting';

  /** Why the latest connection ended; null after a welcome. @type {Ending | null} */
  ending = null;

  statistics = { snapshots: 0, corrections: 0, digests: 0, mismatches: 0, schemas: 0 };

  /**
   * Starts to connect. No event comes before the caller has had time to listen.
   * @param {string} url @param {Options} [options]
   */
  constructor(url, options = {}) {
    this.#options = options;
    this.#bookmark = new Bookmark(url, options.store);
    this.#host = {
      name: options.name ?? '',
      Socket: options.WebSocket ?? globalThis.WebSocket,
      input: {},
      predictor: null,
      levels: new Map(),
      statistics: this.statistics,
      digestEveryMs: options.digestEveryMs ?? 0,
      emit: (name, detail) => this.#emit(name, detail),
      enter: (state) => this.#enter(state),
      load: (stage) => this.#load(stage),
      moveTo: (link) => this.#moveTo(link),
    };
    if (!this.#host.Socket) throw new TypeError('there is no WebSocket here; pass one as an option');
    this.#connect();
  }

  get soul() { return this.#session?.welcome.soul ?? 0n; }
  get mode() { return this.#session?.stage?.mode ?? ''; }
  get level() { return this.#session?.stage?.level ?? null; }
  get world() { return this.#session?.stage?.world ?? new World(); }
  get roundTripMs() { return this.#session?.clock.roundTripMs ?? 0; }

  /** The entity that the player steers. */
  get body() { return this.#session?.body ?? null; }

  /** Nothing has come for two seconds, as when the server is paused. */
  get isSilent() { return this.#session?.isSilent ?? false; }

  /**
   * Returns a function that stops the listening.
   * @template {keyof Events} Name
   * @param {Name} name @param {(detail: Events[Name]) => void} listener
   */
  on(name, listener) {
    const entry = { name, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  /** @param {string} name @param {(values: Values) => void} listener */
  onMessage(name, listener) {
    return this.on('message', (message) => message.name === name && listener(message.values));
  }

  /**
   * False unless the client is playing, and the mode takes that message.
   * @param {string} name @param {Values} [values]
   */
  send(name, values = {}) {
    return this.#session?.send(name, values) ?? false;
  }

  /** It holds until the next, also over a travel or a drop. @param {Values} values */
  setInput(values) {
    this.#host.input = values;
    this.#session?.tick();
  }

  /**
   * @template {Point} Predicted
   * @param {import('./prediction.js').Predictor<Predicted> | null} predictor
   */
  predict(predictor) {
    this.#host.predictor = predictor;
  }

  /** The predictor's state of the Body, as of now; or null. */
  predicted(nowMs = performance.now()) {
    return this.#session?.prediction.at(nowMs) ?? null;
  }

  /**
   * Where to draw an object: predicted if it is the Body, and otherwise between two snapshots.
   * @param {import('./replica.js').Replica} replica @returns {Point | null}
   */
  placeOf(replica, nowMs = performance.now()) {
    const predicted = replica === this.body ? this.predicted(nowMs) : null;
    return predicted ?? replica.placeAt(this.#session?.clock.shownFrame(nowMs) ?? Infinity);
  }

  /** Quits, so the Soul leaves at once. */
  leave() {
    this.#link?.send(TYPE.bye, new Writer().n(REASON.quit).text(''));
    this.#close({ reason: REASON.quit, why: 'the player has left' });
  }

  /** Hangs up. The Soul waits out its grace period, and the store keeps the way back to it. */
  disconnect() {
    this.#close({ reason: REASON.lost, why: 'the client has hung up' });
  }

  async #connect() {
    const { url, token: resumeToken } = this.#bookmark;
    try {
      const credential = await (resumeToken ?? this.#credential());
      if (this.state === 'closed') return;
      const way = resumeToken ? WAY.resume : WAY.join;
      const greeting = hello(way, this.#host.name, credential);
      this.#link = new Link(this.#host.Socket, url, greeting, this.#awaitWelcome(way));
    } catch (error) {
      this.#lose({ reason: REASON.lost, why: `cannot connect to ${url}: ${error}` });
    }
  }

  async #credential() {
    const { token, secret } = this.#options;
    return fromText((typeof token === 'function' ? await token() : token) ?? secret ?? '');
  }

  /** @param {number} way @returns {import('./link.js').Listener} */
  #awaitWelcome(way) {
    return {
      hear: (type, body) => type === TYPE.welcome && this.#link && this.#begin(this.#link, body),
      end: (ending) => {
        if (way !== WAY.resume || !BAD_TOKEN.includes(ending.reason)) return this.#lose(ending);
        this.#bookmark.drop(); // That Soul is gone, but the player may join anew.
        this.#connect();
      },
    };
  }

  /** @param {Link} link @param {import('./bytes.js').Reader} body */
  #begin(link, body) {
    const { welcome, token } = readWelcome(body);
    const session = (this.#session = new Session(link, welcome, this.#host));
    link.listener = {
      hear: (type, message) => session.hear(type, message),
      end: (ending) => this.#lose(ending),
    };
    this.#bookmark.keep(link.url, token);
    this.#ticker = setInterval(() => session.tick(), TICK_MS);
    this.#retry = this.ending = null;
    this.#emit('welcome', welcome);
  }

  /** @param {import('./stage.js').Stage} stage */
  async #load({ level, mode }) {
    try {
      return await this.#options.load?.(level, mode);
    } catch (error) {
      this.#close({ reason: REASON.lost, why: `the level cannot be loaded: ${error}` });
    }
  }

  /** @param {Link} link One that has passed a handoff's ticket on. */
  #moveTo(link) {
    this.#hangUp();
    this.#link = link;
    link.listener = this.#awaitWelcome(WAY.knock);
    this.#enter('connecting');
  }

  /** @param {Ending} ending */
  #lose(ending) {
    if (this.state === 'closed') return;
    const nowMs = performance.now();
    this.#retry ??= { untilMs: nowMs + (this.#options.retryForMs ?? 120_000), waitMs: RETRY_MS.first };
    const { untilMs, waitMs } = this.#retry;
    if (!this.#session || !MAY_RESUME.includes(ending.reason) || nowMs >= untilMs)
      return this.#close(ending);

    // At random, so that a server that is back is not met by all its players at once.
    this.#hangUp();
    this.#retryTimer = setTimeout(() => this.#connect(), waitMs * (0.5 + Math.random() / 2));
    this.#retry.waitMs = Math.min(2 * waitMs, RETRY_MS.longest);
    this.ending = ending;
    this.#enter('reconnecting');
  }

  /** @param {Ending} ending */
  #close(ending) {
    if (this.state === 'closed') return;
    this.#hangUp();
    if (SOUL_HAS_LEFT.includes(ending.reason)) this.#bookmark.drop();
    this.ending = ending;
    this.#enter('closed');
  }

  #hangUp() {
    clearInterval(this.#ticker);
    clearTimeout(this.#retryTimer);
    this.#session?.end();
    this.#link?.close();
    this.#link = null;
  }

  /** @param {State} state */
  #enter(state) {
    if (state === this.state) return;
    this.state = state;
    this.#emit('state', state);
  }

  /** @template {keyof Events} Name @param {Name} name @param {Events[Name]} detail */
  #emit(name, detail) {
    for (const entry of [...this.#listeners]) {
      try {
        if (entry.name === name) entry.listener(detail);
      } catch (error) {
        // A listener's mistake is reported, and does not cost the rest of the packet.
        queueMicrotask(() => { throw error; });
      }
    }
  }
}
