// The JavaScript client, in Chromium, against real servers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { after, before, test } from 'node:test';

import {
  BUILD_DIR, SOURCE_DIR, ending, openPage, scratchFolder, startBrowser, startServer, until,
} from '../support/browser.mjs';

/* global orrery, client, connect, wire, heard */

const shared = ending();
let page;
before(async () => {
  const { url } = await serve(shared);
  ({ page } = await openPage(shared, await startBrowser(shared), `${url}/play`)); // Its policy allows sockets.
});
after(shared.end);

async function serve(t, set = {}, args = []) {
  const server = await startServer(t, 'conf/server.ini', {
    set: { 'lobby.min_players': 1, 'lobby.countdown': '0s', ...set },
    args,
  });
  const [address, port] = await server.logged(/ws:\/\/[\d.]+:(\d+)/);
  return { ...server, address, port };
}

function secretFile(t) {
  const path = join(scratchFolder(t), 'secret');
  writeFileSync(path, 'a secret that is long enough for a server');
  return path;
}

/** Gives the page `connect`, whose sockets keep what they hear and can lose or delay it. */
async function install() {
  globalThis.client?.disconnect();
  const wire = { packets: [], socket: null, lagMs: 0, loses: () => false };
  class Tapped extends WebSocket {
    set onmessage(listener) {
      wire.socket = this;
      super.onmessage = (event) => {
        wire.packets.push(event.data);
        if (wire.lagMs) setTimeout(listener, wire.lagMs, event);
        else listener(event);
      };
    }

    send(packet) {
      if (!wire.loses(packet)) super.send(packet);
    }
  }
  const orrery = await import('/tools/client/js/orrery.js');
  const heard = { state: [], welcome: [], message: [], refusal: [] };
  function connect(address, options) {
    const client = new orrery.Client(address, { name: 'Ada', digestEveryMs: 1, WebSocket: Tapped, ...options });
    for (const name of Object.keys(heard)) client.on(name, (detail) => heard[name].push(detail));
    client.on('state', () => client.send('ready', { is_ready: true }));
    globalThis.client = client;
  }
  Object.assign(globalThis, { orrery, wire, heard, connect });
}

const ask = (question, argument) => page.evaluate(question, argument);
const wait = (question, argument) => until(`${question}`, () => ask(question, argument));

async function assertTrueCopy() {
  await wait((count) => client.statistics.digests >= count + 4, await ask(() => client.statistics.digests));
  assert.equal(await ask(() => client.statistics.mismatches), 0);
}

async function play(server) {
  await ask(install);
  await ask((address) => connect(address), server.address);
  await wait(() => client.body !== null);
}

test('a client gets the level, typed messages and a Body, and its loadout counts', async (t) => {
  const server = await serve(t);
  await ask(install);
  await ask((address) => connect(address, { name: `\n${'é'.repeat(20)}`, load: async () => ({ colour: 5 }) }), server.address);
  await wait(() => client.body !== null && client.world.soul(client.soul)?.tables['arena.souls'].colour === 5);

  assert.deepEqual(await ask(() => heard.state.slice(-3)), ['loading', 'waiting', 'playing']);
  assert.deepEqual(await ask(() => [client.mode, client.level.name, client.level.width, client.level.spawnPoints.length]),
    ['arena', 'courtyard', 44, 8]);
  assert.deepEqual(await ask(() => heard.message.find(({ name }) => name === 'manifest').values), { winning_score: 15n });
  assert.equal(await ask(() => client.world.soul(client.soul).tables['flow.roster'].name), ` ${'é'.repeat(15)}`);
  assert.deepEqual(await ask(() => [client.send('kill'), client.send('unheard_of')]), [false, false]);
  await assertTrueCopy();

  await ask((address) => (client.leave(), connect(address, { load: () => ({ colour: 99 }) })), server.address);
  await wait(() => client.state === 'closed');
  assert.equal(await ask(() => client.ending.reason === orrery.REASON.kicked), true);
});

test('the copy stays true, and input arrives, though packets are late or lost', async (t) => {
  const server = await serve(t, { 'arena.bots': 6, 'lobby.patience': '1ms' });
  await play(server);
  const start = await ask(() => {
    const [INPUT, RECEIPT] = [9, 10];
    let count = 0;
    wire.lagMs = 60;
    wire.loses = (packet) => (packet[1] === INPUT || packet[1] === RECEIPT) && ++count % 3 !== 0;
    client.setInput({ move: [127, 0] });
    return client.body.place.x;
  });
  await wait((x) => client.body?.place.x > x + 0.5, start);
  await assertTrueCopy();

  // Others are drawn between snapshots, whose places are whole 64ths.
  await wait(() => client.world.all('arena.body').some((body) => !body.isOwn && (client.placeOf(body).x * 64) % 1));
});

test('prediction stops at a pause, and goes on when the server resumes at another speed', async (t) => {
  const server = await serve(t);
  await play(server);
  await ask(() => client.predict({
    load: (body, place) => ({ ...place, steps: 0 }),
    step: (state) => ({ ...state, steps: state.steps + 1 }),
  }));
  await wait(() => client.predicted()?.steps > 2);

  await server.ctl('pause');
  await wait(() => client.isSilent);
  assert.ok(await ask(() => client.predicted().steps === client.predicted(performance.now() + 60_000).steps));

  await server.ctl('speed 4');
  await server.ctl('resume');
  const start = await ask(() => (client.setInput({ move: [127, 0] }), client.body.place.x));
  await wait((x) => !client.isSilent && client.body.place.x > x + 2 && client.predicted().steps > 2, start);
  assert.equal(await ask(() => heard.welcome.length), 1);
});

test('fields of every kind and changed cells arrive, also after a swap changes the schema', async (t) => {
  const folder = scratchFolder(t);
  const build = (name, ...flags) => execFileSync(process.env.CC ?? 'cc', [
    '-shared', '-fPIC', `-I${SOURCE_DIR}/abi`, ...flags, `${SOURCE_DIR}/tests/tools/fixtures/showcase.c`,
    '-o', join(folder, name),
  ]);
  build('showcase.so');
  build('grown', '-DGROWN');
  const server = await serve(t, { 'plugins.showcase': 'on' }, ['--plugins', folder]);
  await play(server);
  const shelf = {
    'small': [-128, 127], 'least': -(2n ** 63n), 'most': 2n ** 64n - 1n, 'single': 1.5, 'twice': -0.1,
    'fixed': -0.25, 'label': 'vase', 'nested.depth': -2, 'nested.is_lit': true, 'story': 'naïve',
    'exhibits': [{ depth: -300, is_lit: true }, { depth: 7, is_lit: false }],
  };
  assert.deepEqual(await ask(() => client.world.row('showcase.shelf')), shelf);
  await server.ctl('set showcase.shelf.is_flooded true');
  await wait(() => client.level.terrainAt(3, 2) === orrery.TERRAIN.water);
  await assertTrueCopy();

  // The old objects are shown until the new are whole, so none is missing after any packet.
  await ask(() => wire.socket.addEventListener('message', () => (wire.hadGap ||= !client.body)));
  await server.ctl(`swap showcase ${join(folder, 'grown')}`);
  await wait(() => client.world.row('showcase.shelf').added);
  assert.deepEqual(await ask(() => client.world.row('showcase.shelf')), { ...shelf, added: 9 });
  assert.deepEqual(await ask(() => [wire.hadGap, heard.welcome.length, client.level.terrainAt(3, 2)]), [false, 1, 2]);
  await server.ctl('set showcase.shelf.is_flooded false');
  await wait(() => client.level.terrainAt(3, 2) === orrery.TERRAIN.ground);
  await assertTrueCopy();
});

test('a client gets back to its Soul after a drop, a rewind and a restart', async (t) => {
  const set = { 'plugins.journal': 'on', 'journal.path': join(scratchFolder(t), 'match.journal') };
  const server = await serve(t, set, ['--dev']);
  await play(server);
  const soul = await ask(() => client.soul);
  async function assertBack(welcomes) {
    await wait((count) => heard.welcome.length === count && client.state === 'playing' && client.body !== null, welcomes);
    assert.deepEqual(await ask(() => [client.soul, heard.welcome.at(-1).isResumed]), [soul, true]);
    await assertTrueCopy();
  }

  await ask(() => wire.socket.close());
  await assertBack(2);
  await server.ctl('rewind 0.05');
  await assertBack(3);
  await server.stop();
  await wait(() => client.state === 'reconnecting');
  await serve(t, { ...set, 'websocket.port': server.port }, ['--dev']);
  await assertBack(4);
});

test('a join token gets in, a stale resume token falls back on it, and a refusal is final', async (t) => {
  const secret = secretFile(t);
  const server = await serve(t, { 'net.join_secret_file': secret });
  await ask(install);
  await ask((address) => connect(address, { secret: 'sixteen letters or more' }), server.address);
  await wait(() => client.state === 'closed');
  assert.equal(await ask(() => client.ending.reason === orrery.REASON.forged), true);

  const token = execFileSync(join(BUILD_DIR, 'orrery'), ['token', '--secret-file', secret, '--account', '42'], { encoding: 'utf8' });
  await ask(([address, text]) => {
    sessionStorage.setItem(`orrery.resume ${address}`, JSON.stringify({ url: address, token: [1, 2, 3] }));
    connect(address, { token: async () => text, store: sessionStorage });
  }, [server.address, token.trim()]);
  await wait(() => client.state === 'playing');
  assert.equal(await ask(() => heard.welcome[0].account), 42n);
  assert.equal(await ask(() => (client.leave(), sessionStorage.length)), 0);
  await server.logged(/has quit/);
});

test('a client is handed over with its account, and stays if the other server is down', async (t) => {
  const common = { 'net.handoff_secret_file': secretFile(t) };
  const dungeon = await serve(t, { ...common, 'net.room': 'dungeon' });
  const town = await serve(t, {
    ...common, 'net.room': 'town', 'net.server.dungeon': `127.0.0.1:${dungeon.port}, ${dungeon.address}`,
    'arena.next_server': 'dungeon', 'arena.winning_score': 1, 'arena.bots': 3, 'arena.intermission': '1h',
    'level.file.courtyard': `${SOURCE_DIR}/tests/support/pit.ini`,
  });
  await town.logged(/wins/);
  async function joinAndBeOffered() {
    await ask(install);
    await ask((address) => connect(address), town.address);
    await wait(() => client.world.soul(client.soul) && client.state === 'playing');
    await town.ctl('set arena.match.winner 0'); // The match is won again.
  }

  await joinAndBeOffered();
  await wait(() => heard.welcome.length === 2 && client.body !== null);
  const [first, second] = await ask(() => heard.welcome);
  assert.deepEqual([first.room, second.room, second.account], ['town', 'dungeon', first.account]);
  await assertTrueCopy();

  await dungeon.stop();
  await joinAndBeOffered();
  await town.logged(/no connection to ws:/);
  assert.deepEqual(await ask(() => [client.state, heard.welcome.length]), ['playing', 1]);
});

test('a cut or garbled packet ends the connection at worst, and nothing is thrown', async (t) => {
  const server = await serve(t, { 'arena.bots': 3, 'level.file.courtyard': `${SOURCE_DIR}/tests/support/pit.ini` });
  await play(server);
  await wait(() => heard.message.some(({ name }) => name === 'shot') && client.statistics.snapshots > 10);

  const { cut, garbled } = await ask(async () => {
    const { Reader, Writer } = await import('/tools/client/js/bytes.js');
    client.leave();
    const messages = wire.packets.flatMap((packet) => {
      const found = [];
      for (const reader = new Reader(new Uint8Array(packet)); reader.left;) {
        const [length, type] = [reader.n(), reader.n()];
        found.push({ type, body: reader.take(length) });
      }
      return found;
    });
    const pack = ({ type, body }) => new Writer().n(body.length).n(type).raw(body).finish().buffer;
    const packets = messages.map(pack);

    /** Plays the recording with one packet replaced, and says whether that was refused. */
    async function refuses(index, packet) {
      const socket = await new Promise((made) => connect('ws://recording', {
        WebSocket: class { constructor() { made(this); } send() {} close() {} },
      }));
      packets.slice(0, index + 8).forEach((data, i) => socket.onmessage({ data: i === index ? packet : data }));
      for (const replica of client.world) client.placeOf(replica);
      const isRefused = client.ending?.reason === orrery.REASON.malformed;
      client.disconnect();
      return isRefused;
    }

    let seed = 1;
    const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
    const results = { cut: {}, garbled: 0 };
    for (const type of new Set(messages.map((message) => message.type))) {
      const indices = [...messages.keys()].filter((i) => messages[i].type === type).slice(0, 8);
      const { body: whole } = messages[indices[0]];
      results.cut[type] = await refuses(indices[0], pack({ type, body: whole.subarray(0, -1) })) &&
        await refuses(indices[0], packets[indices[0]].slice(0, -1));
      for (let round = 0; round < 30; round++) {
        const index = indices[below(indices.length)];
        const body = messages[index].body.slice(0, round % 4 ? undefined : below(messages[index].body.length));
        for (let left = 1 + below(3); left && body.length; left--) body[below(body.length)] = below(2) ? 255 : below(256);
        results.garbled += await refuses(index, pack({ type, body }));
      }
    }
    results.cut.text = await refuses(3, 'hello');
    return results;
  });

  for (const type of [1, 4, 5, 7, 8, 11, 12, 13, 130, 'text']) assert.equal(cut[type], true, `type ${type}`);
  assert.ok(garbled > 50, `only ${garbled} were refused`);
});
