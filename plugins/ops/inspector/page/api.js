// Requests to the server.
import { askForToken, token } from './token.js';

const READ_TIMEOUT_MS = 10_000;

/** The server answered with a failure. */
export class Refusal extends Error {}

/** The server did not answer. */
export class Silence extends Error {}

/**
 * @param {string} path
 * @param {string} [body] makes it a command, which may take any time
 * @returns {Promise<ArrayBuffer>}
 */
export async function fetchBytes(path, body) {
  const sent = token();
  /** @type {RequestInit} */
  const options = body === undefined ? { signal: AbortSignal.timeout(READ_TIMEOUT_MS) } : { method: 'POST', body };
  if (sent) options.headers = { Authorization: `Bearer ${sent}` };
  let response, content;
  try {
    response = await fetch(path, options);
    content = await response.arrayBuffer();
  } catch (cause) {
    throw new Silence('the server does not answer', { cause });
  }
  if (response.ok) return content;
  if (response.status !== 401) throw new Refusal(reason(content) ?? `the server answered with status ${response.status}`);
  if (token() === sent) await askForToken();
  return fetchBytes(path, body);
}

/** @param {BufferSource} content */
export const parseJson = (content) => JSON.parse(new TextDecoder().decode(content));

/** @param {ArrayBuffer} content */
function reason(content) {
  try {
    return parseJson(content).error;
  } catch {
    return null; // a proxy's page, say
  }
}

/** @param {string} path */
export const fetchJson = async (path) => parseJson(await fetchBytes(path));

/** @param {string} word */
const quoted = (word) => `"${word.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/**
 * Gives a command of `orrery ctl`.
 * @param {string[]} words
 */
export const ctl = async (...words) => parseJson(await fetchBytes('api/ctl', words.map(quoted).join(' ')));

/**
 * What lies at or under a path, by path; or why that cannot be read.
 * @param {string} path
 * @returns {Promise<{ values: [string, unknown][], note: string }>}
 */
export async function readState(path) {
  try {
    const answer = await ctl('get', path);
    const values = Object.entries(answer.values ?? { [answer.path]: answer.value });
    return { values, note: answer.cut ? 'There is more than can be listed at once.' : '' };
  } catch (error) {
    if (error instanceof Refusal) return { values: [], note: error.message };
    throw error;
  }
}
