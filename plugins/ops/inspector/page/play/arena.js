// The match, as read from what the server replicates.

/** @typedef {import('./orrery.js').Client} Client */
/** @typedef {import('./orrery.js').Replica} Replica */
/** @typedef {ReturnType<typeof readPlayer>} Player */
/** @typedef {ReturnType<typeof readMatch>} Match */

export const PHASE = Object.freeze({ waiting: 0, counting: 1, started: 2 });
export const COLOURS = 16;
export const FULL_HEALTH = 100;

/** By team. A turret's is 0. */
export const TEAM_COLOURS = ['#f2b84b', '#ff6b62', '#55aeff'];
export const TEAM_NAMES = ['', 'Red', 'Blue'];

/** @param {Replica} soul */
function readPlayer({ key, tables }) {
  const roster = tables['flow.roster'];
  const record = tables['arena.souls'];
  return {
    soul: key,
    name: String(roster.name || `Player ${key & 0xffffn}`),
    team: Number(roster.team),
    isAway: Boolean(roster.is_dropped),
    isReady: Boolean(tables['lobby.souls']?.is_ready),
    isSpectator: Boolean(tables['spectator.souls']?.is_spectator),
    isRespawning: Boolean(tables['respawn.souls']?.is_waiting),
    followed: BigInt(tables['spectator.souls']?.followed ?? 0),
    colour: Number(record?.colour ?? 0),
    kills: Number(record?.kills ?? 0),
    deaths: Number(record?.deaths ?? 0),
  };
}

/** @param {Client} client */
export function readMatch({ world, soul }) {
  const players = new Map(world.all('flow.roster').map((each) => [each.key, readPlayer(each)]));
  const bodies = new Map(world.all('arena.body').map(
    (body) => [/** @type {bigint} */ (body.tables.construct?.soul), body]));
  const me = players.get(soul);
  const lobby = world.row('lobby.state');
  const board = world.row('arena.frame');
  return {
    players,
    bodies,
    me,

    /** The Soul that the camera is on. */
    watched: me?.isSpectator ? me.followed : soul,
    phase: Number(lobby?.phase ?? PHASE.waiting),
    countdownSeconds: Math.ceil(Number(lobby?.left_ns ?? 0) / 1e9),
    scores: [0, 1].map((team) => Number(board?.scores[team] ?? 0)),
    winner: Number(board?.winner ?? 0),
    best: players.get(board?.best),
  };
}
