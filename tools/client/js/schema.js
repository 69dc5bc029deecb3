// The tables that objects have, and the values of their fields.

import { toText } from './bytes.js';
import { FIELD, WIDTHS, decode, decodeField, readLayout, setInteger } from './layout.js';
import { Malformed } from './protocol.js';

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {number} kind
 * @property {boolean} isOwnerOnly
 * @property {number} count
 * @property {import('./layout.js').Layout | null} item A list's rows.
 */
/** @typedef {{name: string, columns: Column[]}} Table */

/** @param {import('./bytes.js').Reader} reader @returns {Column} */
function readColumn(reader) {
  const name = reader.text();
  const kind = reader.u8();
  if (!WIDTHS[kind] && kind !== FIELD.string && kind !== FIELD.list)
    throw new Malformed(`a schema has a field of kind ${kind}`);
  const isOwnerOnly = reader.u8() !== 0;
  const count = reader.n();
  return { name, kind, isOwnerOnly, count, item: kind === FIELD.list ? readLayout(reader) : null };
}

/** @param {import('./bytes.js').Reader} reader @returns {Table[]} */
export function readTables(reader) {
  return reader.list(
    () => ({ name: reader.text(), columns: reader.list(() => readColumn(reader)) }));
}

/**
 * Gives a field's bytes as they would lie in a payload, which is what a digest is made from.
 * @param {import('./bits.js').BitReader} bits @param {Column} column
 */
export function readRaw(bits, { kind, count }) {
  if (kind >= FIELD.text) return bits.bytes(Number(bits.w()));
  const width = WIDTHS[kind];
  if (kind === FIELD.f32 || kind === FIELD.f64) return bits.bytes(count * width);
  if (count > bits.left) throw new Malformed('a field is longer than its record');
  const isSigned = kind <= FIELD.i64 || kind === FIELD.fixed;
  const raw = new Uint8Array(count * width);
  for (let at = 0; at < raw.length; at += width) {
    if (kind === FIELD.bool) raw[at] = bits.b(1);
    else setInteger(raw.subarray(at, at + width), isSigned ? bits.signedW() : bits.w());
  }
  return raw;
}

/** @param {Column} column @param {Uint8Array} raw */
export function valueOf(column, raw) {
  const { item } = column;
  if (!item) return column.kind === FIELD.string ? toText(raw) : decodeField(column, raw);
  const length = item.bytes && Math.floor(raw.length / item.bytes);
  return Array.from({ length }, (_, row) => decode(item, raw.subarray(row * item.bytes)));
}
