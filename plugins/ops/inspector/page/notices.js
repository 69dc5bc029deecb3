// Says what has just happened, beside the controls.
import { ctl } from './api.js';
import { byId, html } from './dom.js';
import { refreshAll } from './poll.js';

const SHOWN_MS = 7000;
const MOST = 3;

/**
 * @param {'good' | 'bad'} tone
 * @param {(Node | string)[]} content
 */
export function notify(tone, ...content) {
  const close = html('button', { 'aria-label': 'Dismiss' }, '×');
  const notice = html('div', { class: `notice ${tone}` }, html('p', {}, ...content), close);
  close.onclick = () => notice.remove();
  const notices = byId('notices');
  [...notices.children].find((other) => other.textContent === notice.textContent)?.remove();
  notices.append(notice);
  if (notices.children.length > MOST) notices.firstElementChild?.remove();
  const expire = () => (notice.matches(':hover, :focus-within') ? setTimeout(expire, SHOWN_MS) : notice.remove());
  setTimeout(expire, SHOWN_MS);
}

/**
 * Gives a command, and shows what the server reports or why it refuses. Returns whether it took effect.
 * @param {string[]} words
 */
export async function command(...words) {
  try {
    const answer = await ctl(...words);
    if (answer.report?.length) notify('good', answer.report.join('\n'));
    refreshAll();
    return true;
  } catch (error) {
    notify('bad', html('b', {}, `Cannot ${words.join(' ')}: `), /** @type {Error} */ (error).message);
    return false;
  }
}
