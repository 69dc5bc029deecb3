// The history as stacked bars, one for each frame.
import { cssValue } from '../colours.js';
import { sizedContext } from '../dom.js';
import * as format from '../format.js';
import { MOST_FRAMES } from './history.js';

/** @import { History, Split } from './history.js' */

const MARGIN = { left: 58, top: 12, bottom: 22 };
const LEAST_BAR_WIDTH = 2;

/**
 * The least of 1, 2 and 5 times a power of ten that is not below `value`.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {History} history
 * @param {{ split: Split, series: { name: string, colour: string }[], toInterval: boolean }} options
 */
export function drawChart(canvas, history, { split, series, toInterval }) {
  const box = { width: canvas.clientWidth, height: canvas.clientHeight };
  const context = sizedContext(canvas, box);
  context.clearRect(0, 0, box.width, box.height);
  context.font = `11px ${cssValue('--font')}`;
  if (!history.frames.length) {
    Object.assign(context, { fillStyle: cssValue('--muted'), textAlign: 'center' }).fillText('No frame has run yet.', box.width / 2, box.height / 2);
    return;
  }

  // A rare long frame runs off the top, and does not flatten the others.
  const topNs = Math.max(1000, toInterval ? 1.15 * history.tickNs : 1.6 * history.summary((frame) => frame.ns).p95);
  const floor = box.height - MARGIN.bottom;
  /** @param {number} ns */
  const yOf = (ns) => floor - Math.min(1, ns / topNs) * (floor - MARGIN.top);
  const width = box.width - MARGIN.left;

  Object.assign(context, { textAlign: 'right', textBaseline: 'middle' });
  for (let ns = 0; ns <= topNs; ns += roundUp(topNs / 5)) {
    Object.assign(context, { fillStyle: cssValue('--line') }).fillRect(MARGIN.left, Math.round(yOf(ns)), width, 1);
    Object.assign(context, { fillStyle: cssValue('--muted') }).fillText(format.duration(ns), MARGIN.left - 8, yOf(ns));
  }

  const room = Math.max(1, Math.min(MOST_FRAMES, Math.floor(width / LEAST_BAR_WIDTH)));
  const frames = history.frames.slice(-room);
  /** @param {number} place */
  const xOf = (place) => Math.round(box.width - ((frames.length - place) * width) / room);
  frames.forEach((frame, place) => {
    let below = 0;
    for (const { name, colour } of series) {
      const ns = frame[split].get(name) ?? 0;
      const [top, bottom] = [Math.round(yOf(below + ns)), Math.round(yOf(below))];
      context.fillStyle = cssValue(colour);
      context.fillRect(xOf(place), top, xOf(place + 1) - xOf(place), bottom - top);
      below += ns;
    }
  });

  context.fillStyle = cssValue('--muted');
  context.fillText(`frame ${format.number(frames[frames.length - 1].frame)}`, box.width, floor + 14);
  Object.assign(context, { textAlign: 'left' }).fillText(`${room} frames earlier`, MARGIN.left, floor + 14);
  if (history.tickNs > topNs) return;
  context.fillStyle = cssValue('--bad');
  context.fillRect(MARGIN.left, Math.round(yOf(history.tickNs)), width, 1);
  context.fillText(`interval, ${format.duration(history.tickNs)}`, MARGIN.left + 4, yOf(history.tickNs) - 8);
}
