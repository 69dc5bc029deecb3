// The players' names, and the ring round the selected entity. They are elements, so their text is sharp.
import { teamColour } from '../colours.js';
import { html, keyedList, setText } from '../dom.js';

/** @import { Body } from '../types.js' */

export class Markers {
  #ring = html('div', { class: 'marker ring', hidden: '' });
  #players = html('div');
  #show = keyedList(this.#players, (/** @type {Body} */ body) => body.soul, () => {
    const name = html('span');
    const element = html('div', { class: 'marker player', hidden: '' }, name);
    return {
      element,
      update(body) {
        setText(name, body.name);
        element.dataset.entity = String(body.entity);
        element.style.background = `var(${teamColour(body.team)})`;
      },
    };
  });

  /** @param {HTMLElement} parent */
  constructor(parent) {
    parent.append(this.#players, this.#ring);
  }

  /** @param {Body[]} bodies */
  take(bodies) {
    this.#show(bodies);
  }

  /**
   * @param {import('./entities.js').Entities} entities
   * @param {import('./camera.js').Camera} camera
   * @param {number | null} selected
   */
  draw(entities, camera, selected) {
    /** @type {(marker: HTMLElement, index: number, side: number) => void} */
    const put = (marker, index, side) => {
      const place = entities.placeOf(index);
      marker.hidden = !place || !camera.sees(...place);
      if (!place || marker.hidden) return;
      const [x, y] = camera.toScreen(...place);
      marker.style.width = marker.style.height = `${side}px`;
      marker.style.transform = `translate(${x - side / 2}px, ${y - side / 2}px)`;
    };
    const side = Math.max(10, 0.85 * camera.scale);
    for (const marker of this.#players.querySelectorAll('div')) put(marker, Number(marker.dataset.entity), side);
    put(this.#ring, selected ?? -1, side + 12);
  }
}
