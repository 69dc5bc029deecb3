// The inspector's page, in Chromium, against real servers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import process from 'node:process';
import { after, before, test } from 'node:test';

import { ending, openPage, scratchFolder, SOURCE_DIR, startBrowser, startServer, until } from '../../support/browser.mjs';

const shared = ending();
let browser;
/** A running world, which each test leaves running. */
let world;

before(async () => {
  [browser, world] = await Promise.all([startBrowser(shared), startServer(shared, 'conf/world.ini', { args: ['--dev'] })]);
});
after(shared.end);

const picture = (page, id) => page.locator(id).evaluate((canvas) => canvas.toDataURL());
const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const frameText = (frame) => new RegExp(`^${frame.toLocaleString('en')}$`);

async function pause(t, page) {
  t.after(() => world.ctl('resume'));
  await shows(page, '#clock-state', 'Running');
  await page.getByRole('button', { name: 'Pause' }).click();
  await shows(page, '#clock-state', 'Paused');
}

/** Builds the service template as `door`, with pieces of its source replaced. */
function buildDoor(folder, file, replacements) {
  let source = readFileSync(join(SOURCE_DIR, 'tools/templates/service/NAME.c'), 'utf8').replaceAll('@NAME@', 'door');
  for (const [piece, replacement] of replacements) {
    assert.ok(source.includes(piece), piece);
    source = source.replace(piece, replacement);
  }
  writeFileSync(join(folder, 'door.c'), source);
  const [compiler, ...flags] = (process.env.CC ?? 'cc').split(' ');
  execFileSync(compiler, [...flags, '-g', '-shared', '-fPIC', `-I${SOURCE_DIR}/abi`, 'door.c', '-o', file], { cwd: folder });
  return join(folder, file);
}

test('hobs walk and the ground wears, and a table can be switched off', async (t) => {
  const { page } = await openPage(t, browser, world.url);
  await shows(page, '#tables li', /hob\s*500/);
  await page.waitForResponse(/layer\?name=inventory/);
  for (const id of ['#crowd', '#ground']) {
    const first = await picture(page, id);
    await until(`${id} to change`, async () => (await picture(page, id)) !== first);
  }

  await page.getByRole('checkbox', { name: /hob/ }).uncheck();
  const isBlank = (canvas) => !canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  await until('the hobs to go', () => page.locator('#crowd').evaluate(isBlank));
});

test('the controls pause, step, change the speed and rewind', async (t) => {
  const { page } = await openPage(t, browser, world.url);
  await pause(t, page);
  const { frame } = await world.ctl('status');
  await page.keyboard.press('s');
  await shows(page, '#clock-frame', frameText(frame + 1));
  assert.equal((await world.ctl('status')).frame, frame + 1);

  await page.keyboard.press(']');
  await until('double speed', async () => (await world.ctl('status')).speed === 2);
  await page.getByLabel('Speed').selectOption('1');
  await until('normal speed', async () => (await world.ctl('status')).speed === 1);

  await page.getByRole('button', { name: 'Rewind' }).click();
  await until('an earlier frame', async () => (await world.ctl('status')).frame < frame);
  await page.getByRole('button', { name: 'Resume' }).click();
  await shows(page, '#clock-state', 'Running');
});

test('an entity that is clicked shows its live fields', async (t) => {
  const { page } = await openPage(t, browser, world.url);
  await pause(t, page);
  await world.ctl('set world.entity[7].position.x 0.25');
  await world.ctl('set world.entity[7].position.y 0.25');
  t.after(() => world.ctl('rewind 1'));
  await page.goto(`${world.url}/#world/7`);
  await shows(page, '#selection-fields div', /position\.x\s*0\.25$/);
  const ring = await page.locator('.ring').boundingBox();
  await page.keyboard.press('Escape');
  await page.locator('#selection').waitFor({ state: 'hidden' });

  await page.mouse.click(ring.x + ring.width / 2, ring.y + ring.height / 2);
  await shows(page, '#selection-name', /^Entity 7$/);
  await world.ctl('set world.entity[7].position.x 0.75');
  await shows(page, '#selection-fields div', /position\.x\s*0\.75$/);
  await page.keyboard.press('n');
  await shows(page, '#selection-name', /^Entity 8$/);
});

test('a setting is edited, a bad value is refused in words, and polling leaves the edit alone', async (t) => {
  const { page, expectError } = await openPage(t, browser, `${world.url}/#plugins/hob`);
  expectError(/status of 40[09].*api\/ctl/);
  const speed = page.getByRole('textbox', { name: 'speed' });
  await speed.fill('"1 fast"');
  await speed.press('Enter');
  await shows(page, '.setting .error', 'is not a number');

  await speed.fill('6');
  await world.ctl('set hob.budget 9999');
  await until('a poll', async () => (await page.getByRole('textbox', { name: 'budget' }).inputValue()) === '9999');
  await page.keyboard.press('Enter');
  await shows(page, '.setting .done', 'Applied');
  assert.equal((await world.ctl('get hob.speed')).value, '6');

  await page.locator('summary', { hasText: 'census' }).click();
  await shows(page, '.block .fields div', /count\s*500/);
  await page.getByRole('button', { name: 'Disable' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Disable' }).click();
  await shows(page, '.notice', /Cannot disable hob: .* cannot stop without it/);
});

test('the keys reach each view, which alone is polled', async (t) => {
  const { page } = await openPage(t, browser, `${world.url}/#log`);
  await page.keyboard.press('2');
  await shows(page, '#by-plugin tr', 'hob');
  await shows(page, '#budgets tr', /hob.*waiting/);
  await page.keyboard.press('4');
  await shows(page, '#no-flow', 'No game flow');
  const asked = new Set();
  page.on('request', (request) => asked.add(new URL(request.url()).pathname));
  await page.keyboard.press('5');
  await page.locator('.node.ran').first().waitFor();
  asked.delete('/api/flow');
  assert.deepEqual([...asked].filter((path) => path.startsWith('/api/')).sort(), ['/api/graphs', '/api/status']);
});

test('a swap appears with its migration, and a fault with its backtrace', async (t) => {
  const [folder, builds] = [scratchFolder(t), scratchFolder(t)];
  const hinges = [
    ['uint64_t ticks;', 'int64_t hinges; $&'],
    ['ORR_TYPE(tally_type, tally,', '$& ORR_FIELD(tally, hinges, ORR_I64),'],
  ];
  buildDoor(folder, 'door.so', []);
  writeFileSync(join(folder, 'door.ini'), '[kernel]\nrate = 30hz\n');
  const server = await startServer(t, join(folder, 'door.ini'), { args: ['--dev', '--plugins', folder] });
  const { page } = await openPage(t, browser, server.url);
  await shows(page, '#no-world', 'No level is open');
  await shows(page, '#clock-state', 'Running');

  await server.ctl(`swap door "${buildDoor(builds, 'hinged.so', hinges)}"`);
  await page.getByRole('link', { name: 'See its migration' }).dispatchEvent('click'); // It is soon gone.
  await shows(page, '#reports .report', /Swap.*swapped door.*door\.state\.hinges is added/s);

  const crash = ['self->state->ticks++;', '*(volatile int *)0 = 0;'];
  await server.ctl(`swap door "${buildDoor(builds, 'broken.so', [...hinges, crash])}"`);
  await shows(page, '#reports .report', /Fault.*"door".*take_turn at .*door\.c:\d+/s);
  await page.goto(`${server.url}/#plugins/door`);
  await shows(page, '#plugin .report', 'take_turn');
  await shows(page, '#plugin .badge', 'back on an earlier build');
});

test('a player named <script> stays text', async (t) => {
  const server = await startServer(t, 'conf/demo.ini', { set: { 'hob.count': 5 } });
  const { page: player } = await openPage(t, browser, `${server.url}/play`, { viewport: { width: 400, height: 400 } });
  await player.locator('#name').fill('<script>');
  await player.keyboard.press('Enter');
  // A bot may shoot the player at any time, but not in a pause.
  await until('a pause in which the player has a body', async () => {
    await server.ctl('step 5');
    const { bodies } = await (await fetch(`${server.url}/api/world`)).json();
    return bodies.some(({ name }) => name === '<script>');
  });
  const { page } = await openPage(t, browser, server.url);
  await page.getByRole('link', { name: 'Play' }).waitFor();
  await shows(page, '.marker.player', '<script>');
  await page.getByRole('button', { name: '<script>' }).click();
  await shows(page, '#selection-name', '<script>');
  await shows(page, '#selection-fields', 'position.x');
  await page.keyboard.press('4');
  await shows(page, '#souls td', '<script>');
  await shows(page, '#connections td', '<script>');
  assert.equal(await page.locator('body script').count(), 0);
});

test('a page from another origin can read and change nothing', async (t) => {
  const other = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<p>Another site'));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  t.after(() => other.close().closeAllConnections());
  const { page, expectError } = await openPage(t, browser, `http://127.0.0.1:${other.address().port}`);
  expectError(/CORS|Failed to load resource|frame/i);

  const read = await page.evaluate(async (url) => {
    const attempt = (path, options) => fetch(url + path, options).then((response) => response.text(), () => '');
    return Promise.all([
      attempt('/api/status'),
      attempt('/metrics', { mode: 'no-cors' }),
      attempt('/api/ctl', { method: 'POST', body: 'pause' }),
      attempt('/api/ctl', { method: 'POST', body: 'pause', mode: 'no-cors' }),
      attempt('/api/ctl', { method: 'POST', body: 'pause', mode: 'no-cors', referrerPolicy: 'no-referrer' }),
    ]);
  }, world.url);
  assert.equal(read.join(''), '');
  assert.equal((await world.ctl('status')).paused, false);

  // In a frame, it could trick a click out of the controls.
  await page.evaluate((src) => new Promise((onload) => document.body.append(Object.assign(document.createElement('iframe'), { src, onload }))), world.url);
  assert.equal(await page.frameLocator('iframe').locator('#pause').count(), 0);
});

test('a lost connection is shown, and so is its return', async (t) => {
  const first = await startServer(t, 'conf/world.ini');
  const { page } = await openPage(t, browser, first.url);
  await shows(page, '#tables li', /hob\s*500/);
  await first.stop();
  await shows(page, '[role=alert]', 'The connection to the server is lost');
  await shows(page, '#clock-state', 'Offline');

  await startServer(t, 'conf/world.ini', { set: { 'inspector.port': new URL(first.url).port, 'hob.count': 7 } });
  await shows(page, '#tables li', /hob\s*7$/);
  await page.getByRole('alert').waitFor({ state: 'hidden' });
});

test('a token is taken from the address, and asked for when it is wrong', async (t) => {
  const token = 'a-token-for-this-test-0123456789';
  const file = join(scratchFolder(t), 'token');
  writeFileSync(file, token, { mode: 0o600 });
  const server = await startServer(t, 'conf/world.ini', { set: { 'inspector.token_file': file } });
  const { page, expectError } = await openPage(t, browser, `${server.url}/#token=wrong`);
  expectError(/status of 401/);
  await shows(page, '#token-note', 'refused');
  assert.equal(page.url(), `${server.url}/`);
  await page.getByRole('textbox', { name: 'Token' }).fill(token);
  await page.keyboard.press('Enter');
  await shows(page, '#clock-state', 'Running');
  await page.reload();
  await shows(page, '#clock-state', 'Running');
});
