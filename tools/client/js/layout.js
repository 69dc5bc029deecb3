// Payloads, to and from plain objects.

import { fromText, toText, viewOf } from './bytes.js';
import { CELL, Malformed } from './protocol.js';

/**
 * Fields by name. Handles and 64-bit integers are bigints, fixed point is a number of cells, and
 * a field with several values is an array.
 * @typedef {Record<string, any>} Values
 */
/** @typedef {{name: string, kind: number, offset: number, count: number}} Field */
/** @typedef {{stamp: number, bytes: number, fields: Field[]}} Layout */

export const FIELD = Object.freeze({
  i8: 1, i16: 2, i32: 3, i64: 4, u8: 5, u16: 6, u32: 7, u64: 8, f32: 9, f64: 10,
  bool: 11, fixed: 12, handle: 13, text: 14, string: 16, list: 17,
});

/** The bytes of one value, by kind. */
export const WIDTHS = [0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1, 4, 8, 1];

const MAX_PAYLOAD_BYTES = 1 << 20;

/** @param {import('./bytes.js').Reader} reader @returns {Layout} */
export function readLayout(reader) {
  const stamp = reader.u16();
  const bytes = reader.n();
  const fields = reader.list(
    () => ({ name: reader.text(), kind: reader.u8(), offset: reader.n(), count: reader.n() }));
  const fits = (/** @type {Field} */ field) =>
    WIDTHS[field.kind] && field.offset + field.count * WIDTHS[field.kind] <= bytes;
  if (bytes > MAX_PAYLOAD_BYTES || !fields.every(fits))
    throw new Malformed('a layout has a field that does not fit');
  return { stamp, bytes, fields };
}

/** @param {DataView} view @param {number} at @param {number} kind */
function getValue(view, at, kind) {
  switch (kind) {
    case FIELD.i8: return view.getInt8(at);
    case FIELD.i16: return view.getInt16(at, true);
    case FIELD.i32: return view.getInt32(at, true);
    case FIELD.i64: return view.getBigInt64(at, true);
    case FIELD.u8: return view.getUint8(at);
    case FIELD.u16: return view.getUint16(at, true);
    case FIELD.u32: return view.getUint32(at, true);
    case FIELD.f32: return view.getFloat32(at, true);
    case FIELD.f64: return view.getFloat64(at, true);
    case FIELD.bool: return view.getUint8(at) !== 0;
    case FIELD.fixed: return view.getInt32(at, true) / CELL;
    default: return view.getBigUint64(at, true);
  }
}

/**
 * Writes as many of an integer's lowest bytes as fit.
 * @param {Uint8Array} bytes @param {bigint} value
 */
export function setInteger(bytes, value) {
  for (let i = 0; i < bytes.length; i++) bytes[i] = Number((value >> BigInt(8 * i)) & 255n);
}

/** @param {Uint8Array} bytes @param {number} kind @param {number | bigint | boolean} value */
function setValue(bytes, kind, value) {
  if (kind === FIELD.f32) viewOf(bytes).setFloat32(0, Number(value), true);
  else if (kind === FIELD.f64) viewOf(bytes).setFloat64(0, Number(value), true);
  else if (kind === FIELD.bool) bytes[0] = value ? 1 : 0;
  else if (kind === FIELD.fixed) setInteger(bytes, BigInt(Math.round(Number(value) * CELL)));
  else setInteger(bytes, BigInt(typeof value === 'number' ? Math.round(value) : value));
}

/** @param {{kind: number, count: number}} field @param {Uint8Array} bytes from its first on */
export function decodeField({ kind, count }, bytes) {
  if (kind === FIELD.text) return toText(bytes.subarray(0, count)).split('\0')[0];
  const view = viewOf(bytes);
  if (count === 1) return getValue(view, 0, kind);
  return Array.from({ length: count }, (_, i) => getValue(view, i * WIDTHS[kind], kind));
}

/** @param {Layout} layout @param {Uint8Array} payload @returns {Values} */
export function decode(layout, payload) {
  if (payload.length < layout.bytes) throw new Malformed('a payload is cut short');
  return Object.fromEntries(
    layout.fields.map((field) => [field.name, decodeField(field, payload.subarray(field.offset))]));
}

/**
 * A field that is left out is zero. One that the layout lacks is ignored, since a swap may take
 * it away at any time.
 * @param {Layout} layout @param {Values} values
 */
export function encode(layout, values) {
  const payload = new Uint8Array(layout.bytes);
  for (const { name, kind, offset, count } of layout.fields) {
    if (!Object.hasOwn(values, name) || values[name] === undefined) continue;
    if (kind === FIELD.text) {
      payload.set(fromText(values[name], Math.max(count - 1, 0)), offset);
      continue;
    }
    [values[name]].flat().slice(0, count).forEach((value, i) => {
      const at = offset + i * WIDTHS[kind];
      setValue(payload.subarray(at, at + WIDTHS[kind]), kind, value);
    });
  }
  return payload;
}
