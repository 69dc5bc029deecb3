// The server's status, which is polled in every view.
import { fetchJson } from './api.js';
import { Poll } from './poll.js';

/** @import { Status } from './types.js' */

/** @type {Status | null} */
export let status = null;

/** @type {((now: Status, before: Status | null) => void)[]} */
const listeners = [];

/** @param {typeof listeners[0]} listener */
export const onStatus = (listener) => void listeners.push(listener);

export const statusPoll = new Poll(500, async () => {
  /** @type {Status} */
  const now = await fetchJson('api/status');
  const before = status;
  status = now;
  for (const listener of listeners) listener(now, before);
});
