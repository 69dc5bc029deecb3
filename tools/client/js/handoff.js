// Carries an acceptance and a ticket between two servers.

import { Writer } from './bytes.js';
import { Link, hello } from './link.js';
import { TYPE, WAY } from './protocol.js';

const STEP = Object.freeze({ offer: 0, acceptance: 1, ticket: 2, failure: 3 });
const KNOCK_TIMEOUT_MS = 10_000;

export class Handoff {
  /** @type {Link | null} */
  #knock = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #home;
  #host;

  /** @param {Link} home @param {import('./session.js').Host} host */
  constructor(home, host) {
    this.#home = home;
    this.#host = host;
  }

  /** Takes a step from the old server. @param {import('./bytes.js').Reader} body */
  hear(body) {
    const step = body.u8();
    if (step === STEP.offer) {
      body.text();
      const addresses = body.list(() => body.text());
      this.#knockAt(addresses.find((url) => /^wss?:\/\//.test(url)), body.bytes());
    } else if (step === STEP.ticket && this.#knock) {
      const link = this.#knock;
      link.send(TYPE.handoff, new Writer().u8(STEP.ticket).bytes(body.bytes()));
      this.#knock = null;
      this.#host.moveTo(link);
    }
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#knock?.close();
    this.#knock = null;
  }

  /** @param {string | undefined} url @param {Uint8Array} pass */
  #knockAt(url, pass) {
    this.cancel();
    if (!url) return this.#fail('the server has no WebSocket address');
    const greeting = hello(WAY.knock, this.#host.name, pass);
    try {
      this.#knock = new Link(this.#host.Socket, url, greeting, {
        hear: (type, body) => {
          if (type !== TYPE.handoff || body.u8() !== STEP.acceptance) return;
          clearTimeout(this.#timer);
          this.#home.send(TYPE.handoff, new Writer().u8(STEP.acceptance).bytes(body.bytes()));
        },
        end: ({ why }) => this.#fail(why),
      });
      this.#timer = setTimeout(() => this.#fail(`${url} does not answer`), KNOCK_TIMEOUT_MS);
    } catch {
      this.#fail(`cannot connect to ${url}`); // It is no URL, or not one that this page may use.
    }
  }

  /** @param {string} why */
  #fail(why) {
    this.cancel();
    this.#home.send(TYPE.handoff, new Writer().u8(STEP.failure).text(why));
  }
}
