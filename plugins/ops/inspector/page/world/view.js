// The World view: keeps the scene and the legend up to date.
import { fetchBytes, fetchJson } from '../api.js';
import { byId, setText } from '../dom.js';
import * as format from '../format.js';
import { Poll } from '../poll.js';
import { layerLegend, playerLegend, tableLegend } from './legend.js';
import { measure, Scene } from './scene.js';
import { steer } from './steering.js';

/** @import { Level, View, World } from '../types.js' */

/** @param {Level | null} level */
function showLevel(level) {
  setText(byId('level-name'), level ? level.name || 'A built level' : 'No level');
  const facts = level ? [`${level.width} × ${level.height} cells`] : [];
  if (level?.landmarks.length) facts.push(`${format.counted(level.landmarks.length, 'landmark')} ◇`);
  setText(byId('level-facts'), facts.join(' · '));
}

/** @returns {View} */
export function worldView() {
  const scene = new Scene();
  const { camera, entities, layers, markers, selection, redraw } = scene;
  /** What the camera was last fitted to. */
  let fitted = '';

  /** @param {number} index */
  function reveal(index) {
    selection.select(index);
    const place = entities.placeOf(index);
    if (place && !camera.sees(...place)) camera.centreOn(...place);
    redraw();
  }

  /** @param {Level | null} level */
  function fitNewWorld(level) {
    const shape = level ? `${level.name} ${level.width} ${level.height}` : entities.indexes.length ? 'entities' : '';
    byId('no-world').hidden = shape !== '';
    if (shape && shape !== fitted) camera.fit(level ? { left: 0, top: 0, width: level.width, height: level.height } : entities.bounds());
    fitted = shape;
  }

  const layerPoll = new Poll(2000, () => layers.fetch(redraw));
  const showPlayers = playerLegend(reveal);
  const showTables = tableLegend(entities, redraw);
  const showLayers = layerLegend(layers, () => {
    layerPoll.refresh();
    redraw();
  });

  const worldPoll = new Poll(500, async (afresh) => {
    /** @type {World} */
    const world = await fetchJson('api/world');
    if (afresh) layers.take({ level: null, layers: [], bodies: [] });
    if (layers.take(world)) layerPoll.refresh();
    fitNewWorld(world.level);
    selection.bodies = world.bodies;
    markers.take(world.bodies);
    showLevel(world.level);
    showLayers(layers.all);
    showPlayers(world.bodies);
    redraw();
  });

  const entityPoll = new Poll(100, async () => {
    const answer = await fetchBytes('api/world/entities');
    const start = performance.now();
    if (entities.take(answer, start)) redraw();
    showTables(entities.tables);
    measure('take entities', start);
  });

  return {
    polls: [worldPoll, entityPoll, layerPoll, selection.poll],
    keys: steer(scene),
    show(argument) {
      if (/^\d+$/.test(argument)) reveal(Number(argument));
    },
  };
}
