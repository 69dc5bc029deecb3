// One connection's life, from its welcome to play. Nothing in it outlasts the connection.

import { Writer } from './bytes.js';
import { Clock } from './clock.js';
import { Handoff } from './handoff.js';
import { InputLog } from './input.js';
import { decode, encode } from './layout.js';
import { Prediction } from './prediction.js';
import { CELL, FLOW, Malformed, TYPE, VERSION } from './protocol.js';
import { NO_RULES, readRules } from './rules.js';
import { Stage } from './stage.js';

/** @typedef {import('./bytes.js').Reader} Reader */
/** @typedef {import('./client.js').Events} Events */
/** @typedef {import('./layout.js').Values} Values */
/** @typedef {{room: string, soul: bigint, account: bigint, isResumed: boolean}} Welcome */
/** @typedef {{construct: bigint, entity: bigint, x: number, y: number, frame: number}} Spawn */
/** @typedef {Record<'snapshots' | 'corrections' | 'digests' | 'mismatches' | 'schemas', number>} Statistics */

/**
 * What a session needs of its client.
 * @typedef {object} Host
 * @property {string} name
 * @property {typeof WebSocket} Socket
 * @property {Values} input
 * @property {import('./prediction.js').Predictor<any> | null} predictor
 * @property {Map<string, Uint8Array>} levels
 * @property {Statistics} statistics
 * @property {number} digestEveryMs
 * @property {<Name extends keyof Events>(name: Name, detail: Events[Name]) => void} emit
 * @property {(state: import('./client.js').State) => void} enter
 * @property {(stage: Stage) => Promise<Values | void>} load Gives the loadout.
 * @property {(link: import('./link.js').Link) => void} moveTo
 */

const SILENCE_MS = 2000;
const PING_MS = Object.freeze({ synchronizing: 30, usual: 1000, inSilence: 5000 });

/** However fast the frames come, a client stays within the server's limit on bytes. */
const LEAST_GAP_MS = Object.freeze({ receipt: 20, input: 10 });

/** @param {Reader} body */
export function readWelcome(body) {
  if (body.n() !== VERSION) throw new Malformed('a welcome has another version');
  const [room, soul, account] = [body.text(), body.u64(), body.u64()];
  body.n(); // The interval and the frame, which every pong has too.
  body.n();
  return { welcome: { room, soul, account, isResumed: body.u8() !== 0 }, token: body.bytes() };
}

export class Session {
  #link;
  #host;
  #handoff;
  #rules = NO_RULES;
  #inputs = new InputLog(NO_RULES.input);
  #isPlaying = false;
  #isOver = false;
  #heardMs = performance.now();
  #pingedMs = -Infinity;
  #digestAskedMs = -Infinity;
  #receiptMs = -Infinity;
  #inputMs = -Infinity;
  /** @type {Writer | null} */
  #owedReceipt = null;

  clock = new Clock();
  prediction = new Prediction(this.#inputs, this.clock);
  /** @type {Stage | null} */
  stage = null;
  /** @type {Spawn | null} */
  spawn = null;

  /** @param {import('./link.js').Link} link @param {Welcome} welcome @param {Host} host */
  constructor(link, welcome, host) {
    this.#link = link;
    this.#host = host;
    this.#handoff = new Handoff(link, host);
    this.welcome = welcome;
  }

  get isSilent() {
    return !this.#isOver && performance.now() - this.#heardMs > SILENCE_MS;
  }

  get body() {
    return this.spawn ? this.stage?.world.entity(this.spawn.entity) : undefined;
  }

  end() {
    this.#isOver = true;
    this.#isPlaying = false;
    this.#handoff.cancel();
    this.prediction.forget();
  }

  /** Sends whatever is due. */
  tick() {
    const nowMs = performance.now();
    const pace = this.isSilent ? 'inSilence' : this.clock.isSynchronized ? 'usual' : 'synchronizing';
    if (nowMs - this.#pingedMs >= PING_MS[pace]) {
      this.#pingedMs = nowMs;
      this.#link.send(TYPE.ping, this.clock.ping(nowMs));
    }
    if (this.#owedReceipt && nowMs - this.#receiptMs >= LEAST_GAP_MS.receipt) {
      this.#link.send(TYPE.receipt, this.#owedReceipt);
      this.#sendInput();
      this.#owedReceipt = null;
      this.#receiptMs = nowMs;
    }
    if (!this.#isPlaying || this.isSilent) return;
    const frame = Math.floor(this.clock.predictedFrame(nowMs)) + 1;
    this.#inputs.offer(this.#host.input, frame, this.clock.shownFrame(nowMs));
    if (nowMs - this.#inputMs < LEAST_GAP_MS.input || !this.#inputs.takeTurn(frame)) return;
    this.#inputMs = nowMs;
    this.#sendInput();
  }

  /** @param {string} name @param {Values} values */
  send(name, values) {
    const message = this.#rules.messages.find((each) => each.name === name);
    if (!this.#isPlaying || !message?.maySend) return false;
    const { type, layout } = message;
    this.#link.send(type, new Writer().u16(layout.stamp).raw(encode(layout, values)));
    return true;
  }

  /** @param {number} type @param {Reader} body */
  hear(type, body) {
    this.#heardMs = performance.now();
    switch (type) {
      case TYPE.pong: return this.#hearPong(body);
      case TYPE.rules: return this.#hearRules(body);
      case TYPE.refusal: return this.#hearRefusal(body);
      case TYPE.flow: return this.#hearFlow(body);
      case TYPE.level: return this.stage?.hearLevel(body) && this.#load(this.stage);
      case TYPE.schema: return this.#hearSchema(body);
      case TYPE.snapshot: return this.#hearSnapshot(body);
      case TYPE.update: return this.stage?.hearUpdate(body);
      case TYPE.handoff: return this.#handoff.hear(body);
      default: return this.#hearMessage(type, body);
    }
  }

  /** @param {Reader} body */
  #hearPong(body) {
    const wasSynchronized = this.clock.isSynchronized;
    this.clock.hearPong(body, this.#heardMs);
    if (this.clock.isSynchronized && !wasSynchronized)
      this.#link.send(TYPE.flow, this.clock.report(new Writer().u8(FLOW.synchronized)));
  }

  /** @param {Reader} body */
  #hearRules(body) {
    const before = this.#rules.input;
    this.#rules = readRules(body);
    const { input } = this.#rules;
    if (input.stamp !== before.stamp || input.bytes !== before.bytes) this.#inputs.restart(input);
  }

  /** @param {Reader} body */
  #hearRefusal(body) {
    const [type, reason] = [body.n(), body.n()];
    if (type === TYPE.handoff) this.#handoff.cancel();
    const name = this.#rules.messages.find((each) => each.type === type)?.name ??
      Object.keys(TYPE)[type] ?? `${type}`;
    this.#host.emit('refusal', { name, reason });
  }

  /** @param {number} type @param {Reader} body */
  #hearMessage(type, body) {
    const message = this.#rules.messages.find((each) => each.type === type);
    if (!message || body.u16() !== message.layout.stamp) return;
    this.#host.emit('message', { name: message.name, values: decode(message.layout, body.rest()) });
  }

  /** @param {Reader} body */
  #hearFlow(body) {
    switch (body.u8()) {
      case FLOW.travel:
        return this.#travel(new Stage(body, this.#host.levels));
      case FLOW.serverReady:
        if (body.n() !== this.stage?.number) return;
        this.#isPlaying = true;
        return this.#host.enter('playing');
      case FLOW.confirm:
        return this.#setSpawn({
          construct: body.u64(), entity: body.u64(),
          x: body.i32() / CELL, y: body.i32() / CELL, frame: body.n(),
        });
      case FLOW.reject:
        return this.#host.emit('spawnRefused', { reason: body.n() });
      case FLOW.bodyLost:
        return this.#setSpawn(null);
    }
  }

  /** @param {Spawn | null} spawn */
  #setSpawn(spawn) {
    this.spawn = spawn;
    this.prediction.forget();
    this.#host.emit('body', spawn);
  }

  /** @param {Stage} stage */
  #travel(stage) {
    this.stage = stage;
    this.#isPlaying = false;
    this.#owedReceipt = null;
    this.#inputs.restart();
    if (this.spawn) this.#setSpawn(null);
    this.#link.send(TYPE.flow, new Writer().u8(FLOW.loading).n(stage.number).u8(+stage.wantsLevel));
    if (!this.#isOver) this.#host.enter('loading');
    if (!stage.wantsLevel) this.#load(stage);
  }

  /** @param {Stage} stage */
  async #load(stage) {
    const values = await this.#host.load(stage);
    if (stage !== this.stage || this.#isOver) return;
    const { loadout } = this.#rules;
    const ready = new Writer().u8(FLOW.levelReady).n(stage.number).u16(loadout.stamp);
    this.#link.send(TYPE.flow, ready.bytes(values ? encode(loadout, values) : new Uint8Array()));
    this.#host.enter('waiting');
  }

  /** @param {Reader} body */
  #hearSchema(body) {
    this.stage?.hearSchema(body, this.#host.statistics);
    this.#host.statistics.schemas++;
  }

  /** @param {Reader} body */
  #hearSnapshot(body) {
    const replication = this.stage?.replication;
    if (!replication?.hearSnapshot(body)) return;
    this.#host.statistics.snapshots++;
    this.clock.hearSnapshot(replication.frame, this.#heardMs);
    if (this.#host.digestEveryMs && this.#heardMs - this.#digestAskedMs >= this.#host.digestEveryMs) {
      this.#digestAskedMs = this.#heardMs;
      replication.wantsDigest = true;
    }
    this.#owedReceipt = replication.receipt();
    if (this.stage?.isCurrent) {
      this.#reconcile(replication.frame);
      this.#inputs.settle(replication.frame);
    }
    this.tick(); // A hidden page's timers are slow, but its messages are not.
  }

  /** @param {number} frame */
  #reconcile(frame) {
    const { body } = this;
    const { predictor, statistics } = this.#host;
    if (!predictor || !body?.place) return this.prediction.forget();
    const state = predictor.load(body, body.place);
    if (this.prediction.reconcile(predictor, state, frame, this.#heardMs)) statistics.corrections++;
  }

  #sendInput() {
    const message = this.#isPlaying && this.#inputs.write(this.spawn?.construct ?? 0n);
    if (message) this.#link.send(TYPE.input, message);
  }
}
