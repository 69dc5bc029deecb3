// The clock, and the commands that drive it.
import { byId, html, keyedList, setText } from './dom.js';
import * as format from './format.js';
import { command } from './notices.js';
import { onStatus, status } from './status.js';

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const REWIND_SECONDS = 5;

/** Returns the controls' keys. */
export function startControls() {
  const speed = byId('speed', HTMLSelectElement);
  const showSpeeds = keyedList(speed, Number, (/** @type {number} */ factor) => ({
    element: html('option', { value: String(factor) }, `${factor}×`),
    update() {},
  }));
  /** @param {number} factor */
  function showSpeed(factor) {
    showSpeeds([...SPEEDS, factor].sort((a, b) => a - b));
    speed.value = String(factor);
  }
  showSpeed(1);

  /** @param {number | undefined} factor */
  async function setSpeed(factor) {
    if (factor === undefined) return;
    showSpeed(factor);
    if (!(await command('speed', String(factor)))) showSpeed(status?.speed ?? 1);
  }

  onStatus((now, before) => {
    setText(byId('pause-label'), now.paused ? 'Resume' : 'Pause');
    byId('pause').classList.toggle('primary', now.paused);
    setText(byId('clock-frame'), format.number(now.frame));
    setText(byId('clock-time'), format.stopwatch(now.time_ns));
    if (now.speed !== before?.speed) showSpeed(now.speed);
  });

  const pause = () => command(status?.paused ? 'resume' : 'pause');
  const step = () => command('step');
  const rewind = () => command('rewind', String(REWIND_SECONDS));
  byId('pause').onclick = pause;
  byId('step').onclick = step;
  byId('rewind').onclick = rewind;
  speed.onchange = () => setSpeed(Number(speed.value));
  return {
    p: pause,
    s: step,
    'Shift+r': rewind,
    '[': () => setSpeed(SPEEDS.findLast((factor) => factor < Number(speed.value))),
    ']': () => setSpeed(SPEEDS.find((factor) => factor > Number(speed.value))),
  };
}
