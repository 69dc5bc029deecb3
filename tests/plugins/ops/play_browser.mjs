// The play page, as a player uses it.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { after, before, test } from 'node:test';

import {
  BUILD_DIR, SOURCE_DIR, ending, openPage, scratchFolder, startBrowser, startServer, until,
} from '../../support/browser.mjs';

/* global main */

const SMALL = { viewport: { width: 400, height: 320 } };
const ALONE = { 'lobby.min_players': 1 };

const shared = ending();
let browser;
before(async () => (browser = await startBrowser(shared)));
after(shared.end);

const serve = (t, set = {}) => startServer(t, 'conf/server.ini', {
  set: {
    'level.file.courtyard': `${SOURCE_DIR}/tests/support/pit.ini`, 'inventory.item.charge': 0,
    'lobby.countdown': '0s', 'respawn.delay': '200ms', 'arena.intermission': '1h', ...set,
  },
});

async function open(t, server, options = SMALL) {
  const { page, expectError } = await openPage(t, browser, `${server.url}/play`, options);
  async function ask(question, argument) {
    await page.evaluate(async () => void (globalThis.main ??= await import('/play/main.js')));
    return page.evaluate(question, argument);
  }
  const wait = (question, argument) => until(`${question}`, () => ask(question, argument));
  const sees = (selector, text) => until(`"${text}" in ${selector}`,
    () => page.locator(selector, { hasText: text }).first().isVisible());
  const scores = async () => (await page.locator('.score b').allTextContents()).map(Number);
  return { page, expectError, ask, wait, sees, scores };
}

/** By keyboard alone. */
async function enter(t, server, name, options) {
  const player = await open(t, server, options);
  await player.page.fill('#name', name);
  await player.page.keyboard.press('Enter');
  return player;
}

async function readyUp({ page, sees }) {
  await sees('#ready', 'Ready up');
  await page.keyboard.press('r');
}

test('the page plays beside a UDP bot, all agree on the score, and the next level opens', async (t) => {
  const server = await serve(t, { 'arena.winning_score': 1 });
  const ada = await enter(t, server, 'Ada');
  await readyUp(ada);
  await ada.sees('#board-note', 'Waiting for more players');
  await ada.page.keyboard.down('ArrowRight');

  const [, address] = await server.logged(/enet\S* listening at (\S+)/);
  const bots = spawn(join(BUILD_DIR, 'orrery'), ['bots', address, '--json'], { stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => bots.kill('SIGKILL'));
  let summary = '';
  bots.stdout.on('data', (text) => (summary += text));
  await ada.sees('#headline', 'wins');
  await ada.sees('#board-title', 'Scoreboard');

  // The bot has been sent the result once the server has gone round again.
  await ada.wait((count) => main.game.client.statistics.snapshots > count + 10,
    await ada.ask(() => main.game.client.statistics.snapshots));
  bots.kill('SIGINT');
  await once(bots, 'close');
  const scores = await Promise.all([0, 1].map(async (i) => (await server.ctl(`get arena.frame.scores[${i}]`)).value));
  assert.ok(scores[0] + scores[1] > 0);
  assert.deepEqual(await ada.scores(), scores);
  assert.deepEqual(JSON.parse(summary).scores, scores);

  await server.ctl('set arena.match.intermission_ns 1');
  await ada.sees('#level', 'foundry');
  await ada.sees('#board-title', 'Lobby');
  assert.deepEqual(await ada.scores(), [0, 0]);
  const statistics = await ada.ask(() => main.game.client.statistics);
  assert.ok(statistics.digests > 0 && statistics.mismatches === 0, JSON.stringify(statistics));
});

test('a name stays text through a kill by mouse, a reload and spectating', async (t) => {
  const name = '<script>alert(1)</script>';
  const server = await serve(t, { 'respawn.delay': '1h' });
  const red = await enter(t, server, name);
  await readyUp(red);
  const blue = await enter(t, server, '<img src=x>');
  await blue.sees('#team-1', name);
  await readyUp(blue);

  await red.sees('#health-text', '100');
  await red.page.mouse.move(395, 183); // Level with the pit's middle row.
  await red.page.mouse.down();
  await red.sees('#feed', `${name} shot <img src=x>`);
  await red.page.mouse.up();
  await blue.sees('#headline', `${name} got you`);
  await blue.page.keyboard.press('v');
  await blue.sees('#followed', `Watching ${name}`);
  await red.page.keyboard.press('b');
  await red.sees('#spectators', 'Watching: <img src=x>');
  for (const { page } of [red, blue]) assert.equal(await page.locator('body :is(script, img)').count(), 0);

  const soul = await red.ask(() => main.game.client.soul);
  await red.page.reload();
  await red.sees('#health-text', '100');
  await red.wait(() => main.game.match.me);
  assert.deepEqual(await red.ask(() => [main.game.client.soul, main.game.match.me.kills]), [soul, 1]);

  await red.page.click('#leave');
  await red.sees('#join', 'Your name');
  await blue.sees('#followed', 'Nobody is playing');
  await blue.page.keyboard.press('v');
  await blue.sees('#watch', 'Watch');
  await blue.wait(() => main.game.match.me.team > 0);

  await red.page.click('#join-watch');
  await red.sees('#followed', 'Watching <img src=x>');
});

test('a key moves the Body before the server hears of it, and the two then agree', async (t) => {
  const server = await serve(t, ALONE);
  const ada = await enter(t, server, 'Ada');
  await readyUp(ada);
  await ada.wait(() => main.game.client.predicted());

  await ada.ask(() => {
    const { send } = WebSocket.prototype;
    const INPUT = 9;
    WebSocket.prototype.send = function sendUnlessHeld(packet) {
      if (!globalThis.holdsInput || packet[1] !== INPUT) send.call(this, packet);
    };
    globalThis.holdsInput = true;
  });
  await ada.page.keyboard.down('a');
  await ada.wait(() => main.game.client.predicted().x < 2.4);
  assert.equal(await ada.ask(() => main.game.client.body.place.x), 2.5);

  await ada.ask(() => (globalThis.holdsInput = false));
  await ada.wait(() => main.game.client.body.place.x === 1.375); // Flush with the wall.
  await ada.wait(() => Math.abs(main.game.client.predicted().x - 1.375) < 1e-3);
});

test('a browser that draws slowly leaves frames out, and so has time for its packets', async (t) => {
  const ada = await enter(t, await serve(t), 'Ada');
  await ada.sees('#ready', 'Ready up');
  const [frames, drawings] = await ada.ask(async () => {
    const { Field } = await import('/play/field.js');
    const counts = [0, 0];
    Field.prototype.draw = () => {
      for (const endMs = performance.now() + 50; performance.now() < endMs;);
      counts[1]++;
    };
    for (; counts[1] < 3; counts[0]++) await new Promise(requestAnimationFrame);
    Field.prototype.draw = () => {};
    return counts;
  });
  assert.ok(frames >= drawings + 2, `${drawings} drawings in ${frames} frames`);
});

test("the page's movement is the arena's, for every push of the stick", async (t) => {
  const folder = scratchFolder(t);
  const speeds = [5 * 65536, 123457, 1024 * 65536];
  writeFileSync(join(folder, 'table.c'), `
    #include "protocol.h"
    #include <stdio.h>
    int main(void) {
        const orr_fixed speeds[] = {${speeds}};
        for (int i = 0; i < ${speeds.length} << 16; i++) {
            const arena_input input = {.move = {(int8_t)i, (int8_t)(i >> 8)}};
            const orr_point velocity = arena_velocity(&input, speeds[i >> 16]);
            fwrite(&velocity, sizeof velocity, 1, stdout);
        }
    }`);
  execFileSync(process.env.CC ?? 'cc',
    [`-I${SOURCE_DIR}/abi`, `-I${SOURCE_DIR}/plugins/game/arena`, 'table.c', '-o', 'table'], { cwd: folder });
  const table = execFileSync(join(folder, 'table'), { maxBuffer: Infinity });
  const { velocity } = await import('../../../plugins/ops/inspector/page/play/movement.js');
  for (let i = 0; i < speeds.length << 16; i++) {
    const [x, y] = velocity([(i << 24) >> 24, (i << 16) >> 24], speeds[i >> 16]);
    assert.ok(x === table.readInt32LE(8 * i) && y === table.readInt32LE(8 * i + 4), `push ${i}`);
  }
});

test('two thumbs move and shoot on a narrow screen', async (t) => {
  const server = await serve(t, ALONE);
  const ada = await enter(t, server, 'Ada', { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true });
  await ada.page.tap('#ready');
  await ada.sees('#move-stick', 'Move');
  const screen = await ada.page.context().newCDPSession(ada.page);
  const touch = (type, ...touchPoints) => screen.send('Input.dispatchTouchEvent', { type, touchPoints });
  await touch('touchStart', { id: 0, x: 80, y: 550 }, { id: 1, x: 300, y: 550 });
  await touch('touchMove', { id: 0, x: 140, y: 550 }, { id: 1, x: 300, y: 490 });
  await ada.wait(() => main.game.client.body.place.x > 3);
  await until('a shot', async () => (await server.ctl('get arena.shots')).value > 0);
  assert.deepEqual(await ada.ask(() => main.game.client.body.tables['arena.body'].aim), [0, -127]);
});

test('a lost connection is shown, and play goes on when the server is back', async (t) => {
  const set = { ...ALONE, 'plugins.journal': 'on', 'journal.path': join(scratchFolder(t), 'match.journal') };
  const server = await serve(t, set);
  const [, port] = await server.logged(/ws:\/\/[\d.]+:(\d+)/);
  const ada = await enter(t, server, 'Ada');
  await readyUp(ada);
  await ada.sees('#health-text', '100');
  const soul = await ada.ask(() => main.game.client.soul);

  await server.stop();
  await ada.sees('#headline', 'Connection lost');
  await serve(t, { ...set, 'websocket.port': port });
  await ada.sees('#health-text', '100');
  assert.equal(await ada.ask(() => main.game.client.soul), soul);
  await ada.page.keyboard.down('d');
  await ada.wait(() => main.game.client.body.place.x > 3);
});

test('the page says so if there is no game, if it is full, or if it is refused', async (t) => {
  const { page, sees, expectError } = await open(t, await startServer(t, 'conf/world.ini'));
  expectError(/api\/game|403/);
  await sees('#problem', 'There is no game on this server');

  for (const [problem, set] of Object.entries({
    'The server is full': { 'arena.bots': 1, 'flow.max_souls': 1 },
    'The game cannot be reached': { 'websocket.origins': 'https://example.com' },
  })) {
    await page.goto(`${(await serve(t, set)).url}/play`);
    await page.click('#join-watch');
    await sees('#problem', problem);
  }
});
