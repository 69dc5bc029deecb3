// The time that the inspector's page takes to draw 100,000 hobs, in Chromium with no GPU.
//
//   make bench-drawing [BENCH_MAP=FILE]
//
// `draw` is the page's own work in one frame, and `take entities` its work on one answer. Chromium puts
// off some painting until later, so the time from one frame to the next is given too: 16.7 ms at best.
import { resolve } from 'node:path';
import process from 'node:process';

import { ending, openPage, startBrowser, startServer } from '../../tests/support/browser.mjs';

const HOBS = 100_000;
const WARM_UP_FRAMES = 600;
const SCENE_MS = 5000;

/**
 * Runs in the page. Returns the milliseconds of each thing, by its name.
 * @param {{ ms: number, panning: boolean }} scene
 */
async function record({ ms, panning }) {
  /** @type {Record<string, number[]>} */
  const times = { draw: [], 'take entities': [], 'frame to frame': [] };
  const observer = new PerformanceObserver((list) => list.getEntries().forEach((entry) => times[entry.name].push(entry.duration)));
  observer.observe({ type: 'measure' });
  const start = await new Promise(requestAnimationFrame);
  for (let last = start, frame = 0; last < start + ms; frame++) {
    if (panning) document.body.dispatchEvent(new KeyboardEvent('keydown', { key: frame % 2 ? 'ArrowLeft' : 'ArrowRight', bubbles: true }));
    const now = await new Promise(requestAnimationFrame);
    times['frame to frame'].push(now - last);
    last = now;
  }
  observer.disconnect();
  return times;
}

/**
 * @param {string} scene
 * @param {Record<string, number[]>} times
 */
function print(scene, times) {
  for (const [name, samples] of Object.entries(times)) {
    samples.sort((a, b) => a - b);
    const at = (/** @type {number} */ share) => (samples[Math.ceil(share * samples.length) - 1] ?? NaN).toFixed(1).padStart(8);
    console.log(`${scene.padEnd(22)}${name.padEnd(16)}${at(0.5)}${at(0.95)}${at(1)}${String(samples.length).padStart(9)}`);
  }
}

const owner = ending();
try {
  const server = await startServer(owner, 'tools/bench/tick.ini', { set: { 'level.map': resolve(process.argv[2]), 'hob.count': HOBS } });
  await server.ctl(`step ${WARM_UP_FRAMES}`);
  await server.ctl('resume');
  const { page } = await openPage(owner, await startBrowser(owner), server.url, { viewport: { width: 1440, height: 900 } });
  await page.locator('#tables li', { hasText: HOBS.toLocaleString('en') }).waitFor();
  console.log(`${`${HOBS} hobs, 1440 x 900, in ms`.padEnd(38)}     p50     p95     max  samples`);
  for (const [scene, zooms] of /** @type {const} */ ([['whole map', 0], ['zoomed in', 6]])) {
    for (let zoom = 0; zoom < zooms; zoom++) await page.keyboard.press('+');
    await page.evaluate(record, { ms: 1000, panning: false });
    print(scene, await page.evaluate(record, { ms: SCENE_MS, panning: false }));
    print(`${scene}, panning`, await page.evaluate(record, { ms: SCENE_MS, panning: true }));
  }
} finally {
  await owner.end();
}
