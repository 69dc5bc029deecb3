// What the pointer, the buttons and the keys do to the map.
import { byId } from '../dom.js';
import { listenForGestures } from './gestures.js';

const ZOOM_STEP = 1.5;
const PAN_PIXELS = 80;
const REACH_PIXELS = 16;

/**
 * Returns the map's keys.
 * @param {import('./scene.js').Scene} scene
 */
export function steer({ camera, entities, selection, redraw }) {
  /**
   * @template {unknown[]} Arguments
   * @param {(...given: Arguments) => void} change
   * @returns {(...given: Arguments) => void}
   */
  const redrawing = (change) => (...given) => {
    change(...given);
    redraw();
  };

  const pan = redrawing((/** @type {number} */ right, /** @type {number} */ down) => {
    selection.follow(false);
    camera.pan(right, down);
  });
  const zoom = redrawing(camera.zoom.bind(camera));
  const fit = redrawing(() => {
    selection.follow(false);
    camera.fit();
  });
  const follow = redrawing(() => selection.follow(!selection.following));
  const deselect = redrawing(() => selection.select(null));

  const tap = redrawing((/** @type {number} */ across, /** @type {number} */ down) => {
    const [atX, atY] = camera.toWorld(across, down);
    const reach = Math.max(0.5, REACH_PIXELS / camera.scale);
    selection.select(entities.best((_, x, y) => {
      const distance = Math.hypot(x - atX, y - atY);
      return distance <= reach ? distance : Infinity;
    }));
  });

  // The unsigned difference wraps round from the last index to the first.
  const selectNext = redrawing((/** @type {number} */ direction) => {
    const from = selection.index ?? -1;
    selection.select(entities.best((index, x, y) => (camera.sees(x, y) ? ((index - from) * direction - 1) >>> 0 : Infinity)));
  });

  const zoomIn = () => zoom(ZOOM_STEP);
  const zoomOut = () => zoom(1 / ZOOM_STEP);
  listenForGestures(byId('map'), { pan, zoom, tap });
  byId('zoom-in').onclick = zoomIn;
  byId('zoom-out').onclick = zoomOut;
  byId('fit').onclick = fit;
  byId('follow').onclick = follow;
  byId('deselect').onclick = deselect;
  return {
    ArrowLeft: () => pan(PAN_PIXELS, 0),
    ArrowRight: () => pan(-PAN_PIXELS, 0),
    ArrowUp: () => pan(0, PAN_PIXELS),
    ArrowDown: () => pan(0, -PAN_PIXELS),
    '+': zoomIn,
    '=': zoomIn,
    '-': zoomOut,
    f: fit,
    l: follow,
    n: () => selectNext(1),
    'Shift+n': () => selectNext(-1),
    Escape: deselect,
  };
}
