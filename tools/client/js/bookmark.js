// The way back to a Soul: the server that has it, and its resume token.

/**
 * `sessionStorage` and `localStorage` are both stores.
 * @typedef {object} Store
 * @property {(key: string) => string | null | undefined} getItem
 * @property {(key: string, value: string) => void} setItem
 * @property {(key: string) => void} removeItem
 */

export class Bookmark {
  #store;
  #key;
  #home;

  /** @type {Uint8Array | null} */
  token = null;

  /** @param {string} url @param {Store} [store] */
  constructor(url, store) {
    this.#store = store;
    this.#key = `orrery.resume ${url}`;
    this.url = this.#home = url;
    try {
      const saved = JSON.parse(store?.getItem(this.#key) ?? 'null');
      if (typeof saved?.url !== 'string' || !Array.isArray(saved.token)) return;
      this.url = saved.url;
      this.token = Uint8Array.from(saved.token);
    } catch {
      // What cannot be read is as good as nothing.
    }
  }

  /** @param {string} url @param {Uint8Array} token */
  keep(url, token) {
    this.url = url;
    this.token = token;
    try {
      this.#store?.setItem(this.#key, JSON.stringify({ url, token: [...token] }));
    } catch {
      // With a full store, the token still serves until a reload.
    }
  }

  drop() {
    this.url = this.#home;
    this.token = null;
    this.#store?.removeItem(this.#key);
  }
}
