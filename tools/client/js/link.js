// One WebSocket, which carries messages until it ends.

import { Reader, Writer, fromText } from './bytes.js';
import { Malformed, REASON, TYPE, VERSION } from './protocol.js';

/**
 * @typedef {object} Listener
 * @property {(type: number, body: Reader) => void} hear
 * @property {(ending: import('./protocol.js').Ending) => void} end Once, unless `close` came first.
 */

const MAX_NAME_BYTES = 31;

/** @param {number} way @param {string} name @param {Uint8Array} credential */
export function hello(way, name, credential) {
  const plain = fromText(name.replace(/\p{Cc}/gu, ' '), MAX_NAME_BYTES);
  return new Writer().n(VERSION).u8(way).bytes(plain).bytes(credential);
}

export class Link {
  #socket;
  #isOver = false;

  /**
   * @param {typeof WebSocket} Socket @param {string} url @param {Writer} greeting A hello.
   * @param {Listener} listener
   */
  constructor(Socket, url, greeting, listener) {
    this.url = url;
    this.listener = listener;
    const socket = (this.#socket = new Socket(url, 'orrery'));
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => this.send(TYPE.hello, greeting);
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onerror = socket.onclose = () => this.#end(REASON.lost, `no connection to ${url}`);
  }

  /** @param {number} type @param {Writer} writer */
  send(type, writer) {
    if (this.#isOver || this.#socket.readyState !== this.#socket.OPEN) return;
    const body = writer.finish();
    this.#socket.send(new Writer().n(body.length).n(type).raw(body).finish());
  }

  close() {
    this.#isOver = true;
    this.#socket.close();
  }

  /** @param {ArrayBuffer | string} data */
  #receive(data) {
    try {
      if (typeof data === 'string') throw new Malformed('a packet is text');
      for (const packet = new Reader(new Uint8Array(data)); packet.left && !this.#isOver;) {
        const [length, type] = [packet.n(), packet.n()];
        const body = new Reader(packet.take(length));
        if (type === TYPE.bye) this.#end(body.n(), body.text());
        else this.listener.hear(type, body);
      }
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      this.#end(REASON.malformed, `the server's packet is malformed: ${error.message}`);
    }
  }

  /** @param {number} reason @param {string} why */
  #end(reason, why) {
    if (this.#isOver) return;
    this.close();
    this.listener.end({ reason, why });
  }
}
