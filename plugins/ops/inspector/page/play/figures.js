// How each thing on the field looks. The pen is in cells, with its origin at the thing.

import { COLOURS, FULL_HEALTH, TEAM_COLOURS } from './arena.js';

/** @typedef {CanvasRenderingContext2D} Pen */

const TURN = 2 * Math.PI;
const OUTLINE = '#0b0e14';
const GOLD = TEAM_COLOURS[0];

/** @param {Pen} pen @param {string} colour @param {number} radius */
export function disc(pen, colour, radius, x = 0, y = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

/** @param {Pen} pen @param {string} colour @param {number} radius @param {number} width */
export function ring(pen, colour, radius, width, part = 1) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.beginPath();
  pen.arc(0, 0, radius, -TURN / 4, TURN * (part - 1 / 4));
  pen.stroke();
}

/** @param {Pen} pen @param {string} colour @param {number[]} box */
function slab(pen, colour, [x, y, width, height]) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, 0.05);
  pen.fill();
}

/** @param {Pen} pen @param {string} colour @param {number} radius @param {number} corners */
function polygon(pen, colour, radius, corners, x = 0, y = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  for (let i = 0; i < corners; i++)
    pen.lineTo(x + radius * Math.cos((i * TURN) / corners), y + radius * Math.sin((i * TURN) / corners));
  pen.fill();
}

/** @param {Pen} pen @param {number} angle */
function barrel(pen, angle) {
  pen.rotate(angle);
  slab(pen, OUTLINE, [0, -0.13, 0.68, 0.26]);
  slab(pen, '#dfe6f0', [0, -0.085, 0.635, 0.17]);
  pen.rotate(-angle);
}

/** @param {Pen} pen @param {number} count @param {number} beat An angle that grows with time. */
export function drawPile(pen, count, beat) {
  disc(pen, `${GOLD}1c`, 0.33 + 0.04 * Math.sin(beat));
  for (let i = 0, shown = Math.min(count, 3); i < shown; i++) {
    const [x, y] = [(i - (shown - 1) / 2) * 0.2, 0.04 * Math.sin(beat + i)];
    polygon(pen, GOLD, 0.2, 4, x, y);
    polygon(pen, '#fff3d0', 0.08, 4, x, y);
  }
}

/** @param {Pen} pen @param {number} beat */
export function drawHob(pen, beat) {
  const hop = -0.05 * Math.abs(Math.sin(3 * beat));
  disc(pen, '#7fae86', 0.17, 0, hop);
  for (const x of [-0.06, 0.06]) disc(pen, OUTLINE, 0.03, x, hop - 0.03);
}

/** @param {Pen} pen @param {number} openness From 0 to 1. @param {boolean} isUpright */
export function drawDoor(pen, openness, isUpright) {
  const leaf = 0.48 - 0.4 * openness;
  pen.rotate(isUpright ? 0 : TURN / 4);
  slab(pen, '#5fd6c01c', [-0.2, -0.5, 0.4, 1]);
  slab(pen, '#5fd6c0', [-0.2, -0.5, 0.4, leaf]);
  slab(pen, '#5fd6c0', [-0.2, 0.5 - leaf, 0.4, leaf]);
}

/** @param {Pen} pen @param {number} reach @param {number} angle */
export function drawTurret(pen, reach, angle) {
  pen.setLineDash([0.15, 0.25]);
  ring(pen, `${GOLD}38`, Math.max(reach, 0), 0.04);
  pen.setLineDash([]);
  polygon(pen, OUTLINE, 0.55, 6);
  polygon(pen, '#6b7890', 0.49, 6);
  barrel(pen, angle);
  disc(pen, OUTLINE, 0.26);
  disc(pen, GOLD, 0.18);
}

/** A dotted line along the player's aim. @param {Pen} pen @param {number} angle @param {number} length */
export function drawSight(pen, angle, length) {
  for (let along = 1; along < length; along += 0.4)
    disc(pen, '#ffffff48', 0.035, along * Math.cos(angle), along * Math.sin(angle));
}

/**
 * @param {Pen} pen
 * @param {import('./orrery.js').Values} body
 * @param {{angle: number, colour: number, isWatched: boolean, isStruck: boolean}} look
 */
export function drawBody(pen, body, { angle, colour, isWatched, isStruck }) {
  const team = TEAM_COLOURS[body.team] ?? GOLD;
  disc(pen, `${team}24`, 0.6);
  if (isWatched) {
    const loaded = body.reload_ns ? 1 - Number(body.reloading_ns) / Number(body.reload_ns) : 1;
    ring(pen, '#fffd', 0.6, 0.06, Math.max(loaded, 0));
  }
  barrel(pen, angle);
  disc(pen, OUTLINE, 0.42);
  disc(pen, isStruck ? '#fff' : team, 0.375);
  disc(pen, `hsl(${(colour * 360) / COLOURS} 80% 88%)`, 0.13);
  for (let i = 0, shown = Math.min(body.items, 8); i < shown; i++) {
    const behind = angle + TURN / 2 + (i - (shown - 1) / 2) * 0.6;
    polygon(pen, GOLD, 0.12, 4, 0.56 * Math.cos(behind), 0.56 * Math.sin(behind));
  }
  const health = Math.min(Math.max(body.health / FULL_HEALTH, 0), 1);
  slab(pen, OUTLINE, [-0.48, -0.9, 0.96, 0.17]);
  slab(pen, health > 0.3 ? '#62cf93' : '#ff8078', [-0.45, -0.87, 0.9 * health, 0.11]);
}

/** Points at a Body that is off the screen. @param {Pen} pen @param {number} team @param {number} angle */
export function drawPointer(pen, team, angle) {
  pen.rotate(angle);
  pen.scale(1.3, 0.8);
  polygon(pen, `${TEAM_COLOURS[team] ?? GOLD}c0`, 0.22, 3);
}
