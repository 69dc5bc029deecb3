// A section's settings, each in a form of its own.
import { ctl } from '../api.js';
import { html, keyedList, setText } from '../dom.js';
import { refreshAll } from '../poll.js';

/** @import { Setting } from '../types.js' */

/**
 * @param {string} section
 * @param {Setting} setting
 */
function settingForm(section, setting) {
  const path = `${section}.${setting.key}`;
  const input = html('input', { id: `set-${path}`, autocomplete: 'off', spellcheck: 'false', 'aria-describedby': `about-${path}` });
  const apply = html('button', { class: 'primary', hidden: '' }, 'Apply');
  const about = html('p', { id: `about-${path}`, class: 'muted' });
  const outcome = html('p', { role: 'status' });
  const element = html('form', { class: 'setting' }, html('label', { for: input.id }, setting.key), html('div', {}, input, apply), about, outcome);
  /** The server's text. Whatever else is in the input is an edit, which no update touches. */
  let known = '';

  /** @type {(text: string, tone: string) => void} */
  function say(text, tone) {
    setText(outcome, text);
    outcome.className = tone;
    input.setAttribute('aria-invalid', String(tone === 'error'));
    if (input.value === known && document.activeElement === apply) input.focus();
    apply.hidden = input.value === known;
  }

  input.oninput = () => say('', '');
  input.onkeydown = ({ key }) => {
    if (key !== 'Escape') return;
    input.value = known;
    say('', '');
  };
  element.onsubmit = async (event) => {
    event.preventDefault();
    const text = input.value;
    if (text === known) return;
    try {
      await ctl('set', `${path}=${text}`);
      known = text;
      say('Applied. The config file is not changed.', 'done');
      refreshAll();
    } catch (error) {
      say(/** @type {Error} */ (error).message, 'error');
    }
  };

  /** @param {Setting} latest */
  function update({ text, help, place, needs_restart }) {
    if (input.value === known && text !== known) input.value = text ?? '';
    known = text ?? '';
    apply.hidden = input.value === known;
    input.readOnly = needs_restart;
    setText(about, [help, needs_restart && 'Changing it needs a restart.', place && `(${place.replace(/^\S*\//, '')})`].filter(Boolean).join(' '));
  }
  return { element, update };
}

/**
 * Returns the function that shows a section's settings in `parent`.
 * @param {HTMLElement} parent
 * @param {string} section
 */
export const settingList = (parent, section) =>
  keyedList(parent, (/** @type {Setting} */ setting) => setting.key, (setting) => settingForm(section, setting));
