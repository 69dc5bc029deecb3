// Draws the map, in the browser's frames, for as long as anything on it changes.
import { onSchemeChange } from '../colours.js';
import { byId } from '../dom.js';
import { Camera } from './camera.js';
import { Crowd } from './crowd.js';
import { Entities } from './entities.js';
import { Layers } from './layers.js';
import { Markers } from './markers.js';
import { Selection } from './selection.js';

/**
 * Makes a User Timing entry, for the browser's profiler and tools/bench/drawing.mjs.
 * @param {string} name
 * @param {number} start
 */
export function measure(name, start) {
  performance.measure(name, { start });
  performance.clearMeasures(name);
}

export class Scene {
  camera = new Camera();
  entities = new Entities();
  layers = new Layers();
  markers = new Markers(byId('markers'));
  selection = new Selection(this.entities);
  #crowd = new Crowd(byId('crowd', HTMLCanvasElement));
  #groundDrawn = '';
  #requested = false;

  constructor() {
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width < 1 || contentRect.height < 1) return;
      this.camera.resize(contentRect.width, contentRect.height);
      this.redraw();
    }).observe(byId('map'));
    onSchemeChange(() => {
      this.layers.forgetPictures();
      this.redraw();
    });
  }

  redraw = () => {
    if (!this.#requested) requestAnimationFrame(() => this.#draw());
    this.#requested = true;
  };

  #draw() {
    const { camera, entities, layers, selection } = this;
    const start = performance.now();
    this.#requested = false;
    if (entities.advance(start)) this.redraw();
    const followed = selection.following && entities.placeOf(selection.index ?? -1);
    if (followed) camera.centreOn(...followed);
    const ground = `${camera.revision} ${layers.revision}`;
    if (ground !== this.#groundDrawn) layers.draw(byId('ground', HTMLCanvasElement), camera);
    this.#groundDrawn = ground;
    this.#crowd.draw(entities, camera);
    this.markers.draw(entities, camera, selection.index);
    measure('draw', start);
  }
}
