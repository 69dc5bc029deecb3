// The rig of the browser tests: a real `orrery run`, and Chromium. `make check-browser` sets BUILD_DIR
// and SOURCE_DIR.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import process from 'node:process';

import { chromium } from 'playwright-core';

export const BUILD_DIR = resolve(process.env.BUILD_DIR ?? 'build');
export const SOURCE_DIR = resolve(process.env.SOURCE_DIR ?? '.');

/** How long anything is waited for. It only ends a test that would hang. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

/**
 * Whatever has an end: a test's context, or `ending()`.
 * @typedef {{ after(cleanUp: () => unknown): void }} Owner
 */

/** An owner for what several tests share. `end` cleans up, the latest first. */
export function ending() {
  /** @type {(() => unknown)[]} */
  const cleanUps = [];
  return {
    /** @param {() => unknown} cleanUp */
    after: (cleanUp) => void cleanUps.unshift(cleanUp),
    async end() {
      /** @type {unknown[]} */
      const failures = [];
      for (const cleanUp of cleanUps.splice(0)) await Promise.resolve().then(cleanUp).catch((error) => failures.push(error));
      if (failures.length) throw failures[0];
    },
  };
}

/** @type {WeakMap<Owner, Owner>} */
const endings = new WeakMap();

/**
 * A test's own hooks stop at the first that fails, which would leave servers and pages running.
 * @param {Owner} owner
 * @param {() => unknown} cleanUp
 */
function atEnd(owner, cleanUp) {
  if (!endings.has(owner)) {
    const all = ending();
    endings.set(owner, all);
    owner.after(all.end);
  }
  endings.get(owner)?.after(cleanUp);
}

/**
 * Asks until the answer is truthy, and returns it.
 * @template T
 * @param {string} what
 * @param {() => T | Promise<T>} ask
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, ask) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const answer = await ask();
    if (answer) return answer;
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await new Promise((wake) => setTimeout(wake, 25));
  }
}

/** @param {Owner} owner */
export function scratchFolder(owner) {
  const folder = mkdtempSync(join(tmpdir(), 'orrery-'));
  atEnd(owner, () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** @param {Owner} owner */
export async function startBrowser(owner) {
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find(existsSync);
  assert.ok(executablePath, 'chromium is not on the PATH; `make check-deps` installs it');
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  atEnd(owner, () => browser.close());
  return browser;
}

/**
 * Runs a config with the inspector on and every port free, and returns once it has logged its address.
 * @param {Owner} owner
 * @param {string} config from the top of the checkout
 * @param {{ set?: Record<string, string | number>, args?: string[] }} [options] `--set`s, and other words
 */
export async function startServer(owner, config, { set = {}, args = [] } = {}) {
  const settings = { 'plugins.inspector': 'on', 'inspector.port': 0, 'enet.port': 0, 'websocket.port': 0, ...set };
  const words = Object.entries(settings).flatMap(([key, value]) => ['--set', `${key}=${value}`]);
  const folder = mkdtempSync(join(tmpdir(), 'orrery-'));
  const child = spawn(join(BUILD_DIR, 'orrery'), ['run', resolve(SOURCE_DIR, config), ...words, ...args], {
    env: { ...process.env, XDG_RUNTIME_DIR: folder },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  let ended = false;
  child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  const closed = once(child, 'close').finally(() => (ended = true));

  async function stop() {
    child.kill();
    const timer = setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS);
    await closed.finally(() => clearTimeout(timer));
    rmSync(folder, { recursive: true, force: true });
  }
  atEnd(owner, stop);

  /** @param {RegExp} pattern */
  const logged = (pattern) =>
    until(`${pattern} in the log`, () => pattern.exec(log) ?? void assert.ok(!ended, `the server ended:\n${log}`));

  const [url] = await logged(/http:\/\/[^\s/]+:\d+/);

  /**
   * Gives a command of `orrery ctl`, and returns its answer.
   * @param {string} line
   * @returns {Promise<any>}
   */
  async function ctl(line) {
    const response = await fetch(`${url}/api/ctl`, { method: 'POST', body: line, headers: { Origin: url } });
    const answer = await response.json();
    assert.ok(response.ok, `${line}: ${answer.error}`);
    return answer;
  }

  return { url, ctl, logged, log: () => log, stop };
}

/**
 * Opens a page, with storage of its own. Its owner fails on any error in the page or on its console,
 * and on a request to another host. Chromium logs each failed request as an error; a test that
 * provokes one names it to `expectError`.
 * @param {Owner} owner
 * @param {import('playwright-core').Browser} browser
 * @param {string} url
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
export async function openPage(owner, browser, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1100, height: 700 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  /** @type {string[]} */
  const problems = [];
  /** @type {RegExp[]} */
  const expected = [];
  /** @param {string} address */
  const checkHost = (address) => {
    const { hostname } = new URL(address);
    if (hostname && hostname !== new URL(url).hostname) problems.push(`a request to another host: ${address}`);
  };
  page.on('request', (request) => checkHost(request.url()));
  page.on('websocket', (socket) => checkHost(socket.url()));
  page.on('pageerror', (error) => problems.push(error.stack ?? error.message));
  page.on('console', (message) => {
    if (message.type() === 'error') problems.push(`${message.text()} (${message.location().url})`);
  });
  // A test may stop its server while the page is open, and so at any point of a request.
  expected.push(/net::ERR_(CONNECTION_|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE|CONTENT_LENGTH_MISMATCH)/);
  atEnd(owner, async () => {
    await context.close();
    assert.deepEqual(problems.filter((problem) => !expected.some((pattern) => pattern.test(problem))), []);
  });
  await page.goto(url);
  /** @param {RegExp} pattern */
  const expectError = (pattern) => void expected.push(pattern);
  return { page, expectError };
}
