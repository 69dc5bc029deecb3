// The selected entity, and its live fields.
import { readState } from '../api.js';
import { byId, setText } from '../dom.js';
import * as format from '../format.js';
import { Poll } from '../poll.js';
import { showTerms } from '../widgets.js';

export class Selection {
  /** @type {number | null} */
  index = null;
  following = false;
  /** @type {import('../types.js').Body[]} */
  bodies = [];
  poll = new Poll(500, () => this.#read());
  #entities;

  /** @param {import('./entities.js').Entities} entities */
  constructor(entities) {
    this.#entities = entities;
  }

  /** @param {number | null} index */
  select(index) {
    if (index === this.index) return;
    this.index = index;
    if (byId('selection').contains(document.activeElement)) byId('map').focus();
    byId('selection').hidden = index === null;
    if (index === null) this.follow(false);
    this.#show([], '');
    this.poll.refresh();
  }

  /** @param {boolean} following */
  follow(following) {
    this.following = following && this.index !== null;
    byId('follow').setAttribute('aria-pressed', String(this.following));
  }

  async #read() {
    const { index } = this;
    if (index === null) return;
    if (!this.#entities.placeOf(index)) return this.#show([], 'It is not in the world now.');
    const { values, note } = await readState(`world.entity[${index}]`);
    if (index === this.index) this.#show(values, note);
  }

  /**
   * @param {[string, unknown][]} values
   * @param {string} note
   */
  #show(values, note) {
    const body = this.bodies.find(({ entity }) => entity === this.index);
    setText(byId('selection-name'), body ? `${body.name} (entity ${this.index})` : `Entity ${this.index ?? ''}`);
    setText(byId('selection-note'), note);
    showTerms(byId('selection-fields'), values.map(([path, value]) => [path.slice(path.indexOf('].') + 2), format.stateValue(value)]));
  }
}
