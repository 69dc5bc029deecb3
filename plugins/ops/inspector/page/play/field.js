// Draws the match on the canvas.

import { TERRAIN } from './orrery.js';
import { TEAM_COLOURS } from './arena.js';
import { Camera } from './camera.js';
import { Effects } from './effects.js';
import * as figures from './figures.js';
import { Ground } from './ground.js';
import { clamp } from './movement.js';

/** @typedef {import('./arena.js').Client} Client */
/** @typedef {import('./arena.js').Match} Match */
/** @typedef {import('./arena.js').Replica} Replica */
/** @typedef {import('./movement.js').Point} Point */

/**
 * What is remembered of an object from one drawing to the next.
 * @typedef {{angle: number, openness: number, struckMs: number, items: number | null}} Pose
 */

const FLASH_MS = 110;
const HURT_MS = 350;
const MAX_DENSITY = 2;

const calm = matchMedia('(prefers-reduced-motion: reduce)');

/** @param {number} team */
const colourOf = (team) => TEAM_COLOURS[team] ?? TEAM_COLOURS[0];

export class Field {
  #pen;
  #ground = new Ground();
  #effects = new Effects();
  /** @type {WeakMap<Replica, Pose>} */
  #poses = new WeakMap();
  /** Where each Soul's Body was last drawn. A kill may be heard after it has gone. @type {Map<bigint, Point>} */
  #places = new Map();
  #nowMs = 0;
  #hurtMs = -Infinity;

  camera = new Camera();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d', { alpha: false }));
  }

  /** @param {Client} client @param {Match} match @param {Record<string, any>} shot */
  showShot(client, match, shot) {
    const [origin, to] = [shot.from, shot.to].map(([x, y]) => ({ x, y }));
    const from = (match.bodies.has(shot.shooter) && this.#places.get(shot.shooter)) || origin;
    const colour = colourOf(match.players.get(shot.shooter)?.team ?? 0);
    const victim = match.bodies.get(shot.victim);
    this.#effects.tracer(from, to, colour);
    this.#effects.sparks(to, victim ? '#fff' : colour, victim ? 9 : 4, victim ? 0.9 : 0.45);
    if (victim) this.#poseOf(victim).struckMs = performance.now();
    if (shot.victim === client.soul) this.#hurtMs = performance.now();
    for (const turret of shot.shooter ? [] : client.world.all('arena.turret'))
      if (turret.place && Math.hypot(turret.place.x - from.x, turret.place.y - from.y) < 0.5)
        this.#poseOf(turret).angle = Math.atan2(to.y - from.y, to.x - from.x);
  }

  /** @param {Match} match @param {bigint} victim */
  showKill(match, victim) {
    const at = this.#places.get(victim);
    const colour = colourOf(match.players.get(victim)?.team ?? 0);
    if (!at) return;
    this.#effects.sparks(at, colour, 28, 2.2);
    this.#effects.ripple(at, colour);
  }

  /** @param {Point} at */
  showSpawn(at) {
    this.#effects.ripple(at, '#fff');
  }

  /** @param {Client} client @param {Match} match @param {number[]} aim The player's own. */
  draw(client, match, aim) {
    const pen = this.#pen;
    const elapsedMs = performance.now() - this.#nowMs;
    this.#nowMs += elapsedMs;
    const density = this.#clear();
    const { level } = client;
    if (!level) return;

    const watched = match.bodies.get(match.watched);
    this.camera.follow(level, watched ? client.placeOf(watched, this.#nowMs) : null, elapsedMs, density);
    const hurt = Math.max(1 - (this.#nowMs - this.#hurtMs) / HURT_MS, 0);
    const shake = calm.matches ? 0 : 4 * hurt * hurt * Math.sin(this.#nowMs / 12);
    const scale = Math.round(this.camera.scale * density);
    const origin = {
      x: Math.round((this.camera.origin.x + shake) * density),
      y: Math.round(this.camera.origin.y * density),
    };
    this.#ground.draw(pen, level, scale, origin);
    pen.setTransform(scale, 0, 0, scale, origin.x, origin.y);
    this.#drawThings(client, elapsedMs);
    this.#effects.draw(pen, this.#nowMs);
    for (const soul of this.#places.keys()) if (!match.players.has(soul)) this.#places.delete(soul);
    for (const [soul, body] of match.bodies) this.#drawBody(client, match, soul, body, aim);
    pen.setTransform(density, 0, 0, density, 0, 0);
    for (const soul of match.bodies.keys()) this.#drawLabel(match, soul);
    if (hurt) this.#drawHurt(hurt);
  }

  #clear() {
    const pen = this.#pen;
    const density = Math.min(devicePixelRatio, MAX_DENSITY);
    const [width, height] = [innerWidth, innerHeight].map((pixels) => Math.round(pixels * density));
    if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
    pen.resetTransform();
    pen.fillStyle = '#0b0e14';
    pen.fillRect(0, 0, width, height);
    return density;
  }

  /** @param {Replica} replica */
  #poseOf(replica) {
    const pose = this.#poses.get(replica) ?? { angle: Math.PI / 2, openness: 0, struckMs: -Infinity, items: null };
    this.#poses.set(replica, pose);
    return pose;
  }

  /** @param {Point} place @param {(pen: CanvasRenderingContext2D) => void} draw */
  #at({ x, y }, draw) {
    this.#pen.save();
    this.#pen.translate(x, y);
    draw(this.#pen);
    this.#pen.restore();
  }

  /** All but the Bodies. @param {Client} client @param {number} elapsedMs */
  #drawThings(client, elapsedMs) {
    const beat = calm.matches ? 0 : this.#nowMs / 300;
    for (const replica of client.world) {
      const { hob, 'arena.piles': pile, 'arena.door': door, 'arena.turret': turret } = replica.tables;
      const place = pile ? { x: pile.cell[0] + 0.5, y: pile.cell[1] + 0.5 } : client.placeOf(replica, this.#nowMs);
      if (!place || (!turret && !this.camera.sees(place))) continue;
      if (pile) this.#at(place, (pen) => figures.drawPile(pen, pile.count, beat + place.x));
      if (hob) this.#at(place, (pen) => figures.drawHob(pen, beat + Number(replica.key & 15n)));
      if (turret) this.#at(place, (pen) => figures.drawTurret(pen, turret.reach, this.#poseOf(replica).angle));
      if (door) {
        const pose = this.#poseOf(replica);
        const isUpright = client.level?.terrainAt(place.x, place.y - 1) === TERRAIN.blocked;
        pose.openness = clamp(pose.openness + (door.is_open ? elapsedMs : -elapsedMs) / 120, 0, 1);
        this.#at(place, (pen) => figures.drawDoor(pen, pose.openness, isUpright));
      }
    }
  }

  /**
   * @param {Client} client @param {Match} match @param {bigint} soul @param {Replica} replica
   * @param {number[]} ownAim
   */
  #drawBody(client, match, soul, replica, ownAim) {
    const place = client.placeOf(replica, this.#nowMs);
    if (!place) return;
    const body = replica.tables['arena.body'];
    const pose = this.#poseOf(replica);
    const [x, y] = replica.isOwn ? ownAim : body.aim ?? [0, 0];
    const angle = x || y ? Math.atan2(y, x) : (body.team - 1) * Math.PI;
    if (pose.items !== null && body.items > pose.items) this.#effects.sparks(place, colourOf(0), 10, 1);
    pose.items = body.items;
    this.#places.set(soul, place);
    this.#at(place, (pen) => {
      if (replica.isOwn) figures.drawSight(pen, angle, sightLength(client, place, angle, body.reach));
      figures.drawBody(pen, body, {
        angle,
        colour: match.players.get(soul)?.colour ?? 0,
        isWatched: soul === match.watched,
        isStruck: this.#nowMs - pose.struckMs < FLASH_MS,
      });
    });
  }

  /** A name over a Body, or a pointer to one that is off the screen. @param {Match} match @param {bigint} soul */
  #drawLabel(match, soul) {
    const [place, player] = [this.#places.get(soul), match.players.get(soul)];
    if (!place || !player) return;
    const { scale, window: { left, top, right, bottom } } = this.camera;
    const at = this.camera.toScreen(place);
    const edge = { x: clamp(at.x, left + 4, right - 4), y: clamp(at.y, top + 4, bottom - 4) };
    if (Math.hypot(at.x - edge.x, at.y - edge.y) > scale) {
      return this.#at(edge, (pen) => {
        pen.scale(scale, scale);
        figures.drawPointer(pen, player.team, Math.atan2(at.y - edge.y, at.x - edge.x));
      });
    }
    this.#at({ x: at.x, y: at.y - scale - 2 }, (pen) => {
      Object.assign(pen, { font: '600 12px system-ui, sans-serif', textAlign: 'center', lineJoin: 'round', lineWidth: 3 });
      pen.strokeStyle = '#0b0e14';
      pen.fillStyle = soul === match.watched ? '#fff' : colourOf(player.team);
      pen.strokeText(player.name, 0, 0, 140);
      pen.fillText(player.name, 0, 0, 140);
    });
  }

  /** @param {number} strength */
  #drawHurt(strength) {
    const [x, y] = [innerWidth / 2, innerHeight / 2];
    const glow = this.#pen.createRadialGradient(x, y, Math.hypot(x, y) * 0.55, x, y, Math.hypot(x, y));
    glow.addColorStop(0, 'rgb(255 60 50 / 0)');
    glow.addColorStop(1, `rgb(255 60 50 / ${0.35 * strength})`);
    this.#pen.fillStyle = glow;
    this.#pen.fillRect(0, 0, innerWidth, innerHeight);
  }
}

/** How far a shot would fly before a wall. @param {Client} client @param {Point} from @param {number} angle @param {number} reach */
function sightLength({ level }, from, angle, reach) {
  let length = 0;
  const isOpen = () =>
    level?.terrainAt(from.x + length * Math.cos(angle), from.y + length * Math.sin(angle)) !== TERRAIN.blocked;
  while (length < Math.min(reach, 64) && isOpen()) length += 0.1;
  return length;
}
