// Keys, the mouse and two thumbs, as the arena's input.

import { STICK } from './movement.js';

/** @typedef {import('./movement.js').Point} Point */

/** By `code`, so that they lie the same on any keyboard: left, right, up, down. */
const MOVE_KEYS = ['KeyA', 'KeyD', 'KeyW', 'KeyS'];
const AIM_KEYS = ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown'];
const STICK_PIXELS = 44;
const DEAD_ZONE = 0.25;

/** A click is held for this long, so that it lasts into a frame of the server's. */
const TAP_MS = 50;

/** At most a full push. @param {Point} way @param {number} full The length that is one. */
function toStick({ x, y }, full) {
  const length = Math.max(Math.hypot(x, y), full);
  return [x, y].map((part) => Math.round((part / length) * STICK));
}

/** A stick that comes to where a thumb lands. */
class Thumb {
  #element;
  #origin = { x: 0, y: 0 };

  /** @type {number | null} */
  pointer = null;
  way = { x: 0, y: 0 };

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  get isPushed() {
    return Math.hypot(this.way.x, this.way.y) > DEAD_ZONE * STICK_PIXELS;
  }

  /** @param {PointerEvent} event */
  press(event) {
    this.pointer = event.pointerId;
    this.#origin = { x: event.clientX, y: event.clientY };
    this.#show(this.#origin);
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (event.pointerId !== this.pointer) return;
    this.way = { x: event.clientX - this.#origin.x, y: event.clientY - this.#origin.y };
    const [dx, dy] = toStick(this.way, STICK_PIXELS).map((part) => (part / STICK) * STICK_PIXELS);
    this.#show({ dx, dy });
  }

  release() {
    this.pointer = null;
    this.way = { x: 0, y: 0 };
    for (const name of ['x', 'y', 'dx', 'dy']) this.#element.style.removeProperty(`--${name}`);
  }

  /** @param {Record<string, number>} pixels */
  #show(pixels) {
    for (const [name, value] of Object.entries(pixels))
      this.#element.style.setProperty(`--${name}`, `${value}px`);
  }
}

export class Controls {
  /** @type {Set<string>} */
  #held = new Set();
  /** Null once keys or a thumb have aimed. @type {Point | null} */
  #mouse = null;
  #aim = [STICK, 0];
  #firesUntilMs = 0;
  #thumbs;

  /**
   * @param {HTMLElement} field @param {HTMLElement[]} sticks To move, and to aim.
   * @param {() => void} onChange
   */
  constructor(field, sticks, onChange) {
    this.#thumbs = sticks.map((stick) => new Thumb(stick));
    /** @template E @param {(event: E) => void} handle */
    const then = (handle) => (/** @type {E} */ event) => {
      handle.call(this, event);
      onChange();
    };
    addEventListener('keydown', (event) => field.offsetParent && then(this.#pressKey)(event));
    addEventListener('keyup', then((event) => this.#held.delete(event.code)));
    addEventListener('blur', then(this.#releaseAll));
    addEventListener('pointermove', (event) => this.#movePointer(event));
    addEventListener('pointerup', then(this.#releasePointer));
    addEventListener('pointercancel', then(this.#releasePointer));
    field.addEventListener('pointerdown', then(this.#pressPointer));
    field.addEventListener('contextmenu', (event) => event.preventDefault());
  }

  /** @param {Point | null} body Where it is on the screen. */
  read(body) {
    const [mover, aimer] = this.#thumbs;
    const keys = this.#wayOf(AIM_KEYS);
    const aimed = aimer.isPushed ? aimer.way : keys.x || keys.y ? keys : null;
    if (aimed) this.#mouse = null;
    const way = aimed ?? (body && this.#mouse && { x: this.#mouse.x - body.x, y: this.#mouse.y - body.y });
    if (way && (way.x || way.y)) this.#aim = toStick(way, 0);
    return {
      move: mover.isPushed ? toStick(mover.way, STICK_PIXELS) : toStick(this.#wayOf(MOVE_KEYS), 1),
      aim: this.#aim,
      is_firing: Boolean(aimed) || this.#held.has('Space') || this.#held.has('Mouse') ||
        performance.now() < this.#firesUntilMs,
    };
  }

  /** @param {string[]} codes */
  #wayOf(codes) {
    const [left, right, up, down] = codes.map((code) => Number(this.#held.has(code)));
    return { x: right - left, y: down - up };
  }

  /** @param {KeyboardEvent} event */
  #pressKey(event) {
    const fires = AIM_KEYS.includes(event.code) ||
      (event.code === 'Space' && !(event.target instanceof HTMLButtonElement));
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (!fires && !MOVE_KEYS.includes(event.code)) return;
    event.preventDefault();
    this.#held.add(event.code);
    if (fires) this.#firesUntilMs = performance.now() + TAP_MS;
  }

  /** @param {PointerEvent} event */
  #pressPointer(event) {
    if (event.pointerType === 'touch') {
      const thumb = this.#thumbs[Number(event.clientX > innerWidth / 2)];
      if (thumb.pointer === null) thumb.press(event);
    } else if (event.button === 0) {
      this.#movePointer(event);
      this.#held.add('Mouse');
      this.#firesUntilMs = performance.now() + TAP_MS;
    }
  }

  /** @param {PointerEvent} event */
  #movePointer(event) {
    if (event.pointerType !== 'touch') this.#mouse = { x: event.clientX, y: event.clientY };
    for (const thumb of this.#thumbs) thumb.drag(event);
  }

  /** @param {PointerEvent} event */
  #releasePointer(event) {
    this.#held.delete('Mouse');
    this.#thumbs.find((thumb) => thumb.pointer === event.pointerId)?.release();
  }

  #releaseAll() {
    this.#held.clear();
    for (const thumb of this.#thumbs) thumb.release();
  }
}
