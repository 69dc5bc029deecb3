// The token that a server beyond loopback wants. It lasts as long as the tab.
import { byId } from './dom.js';

const KEY = 'orrery.token';

/** Moves a token out of the address, from where it could be bookmarked or shared. */
export function takeTokenFromAddress() {
  const [, written] = /^#token=(.*)/.exec(location.hash) ?? [];
  if (written === undefined) return;
  // A plus sign in a token is no blank.
  const given = new URLSearchParams(`token=${written.replaceAll('+', '%2B')}`).get('token') ?? '';
  if (/^[ -~]+$/.test(given)) sessionStorage.setItem(KEY, given);
  history.replaceState(null, '', location.pathname);
}

export const token = () => sessionStorage.getItem(KEY);

/** @type {Promise<void> | null} */
let asking = null;

/** Resolves once the dialog closes. Requests that were refused together share one. */
export function askForToken() {
  asking ??= new Promise((resolve) => {
    const dialog = byId('ask-token', HTMLDialogElement);
    const input = byId('token', HTMLInputElement);
    byId('token-note').textContent = `${token() ? 'That token was refused. ' : ''}It is in the file that [inspector] token_file names.`;
    input.value = '';
    dialog.onclose = () => {
      if (input.validity.valid) sessionStorage.setItem(KEY, input.value.trim());
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}
