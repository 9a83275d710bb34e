/**
 * Loads and stores of vectors. WebAssembly has no masked ones, but reading any part of its memory is harmless. So a load
 * only needs an address within the memory for its idle lanes, and just a store must go lane by lane.
 */
import { elementOf, isVector, lanesOf, type ElementType, type Op, type Value } from '@squall/backend-sdk';
import { ELEMENTS } from '@squall/backend-sdk/unstable';
import { apply, branch, constant, get, i32, set, type Instruction, type Local } from '../assembly/instruction.js';
import { access, addressOf, after, elementBytesOf, type Address } from './address.js';
import type { Body } from './body.js';
import { anyLane, everyLane, extractLane, fromLanes } from './lane-ops.js';
import { filledWith, inPairs, integerOf, laneBytesOf, lanesPerPart, numberTypeOf, shapeOf } from './layout.js';
import { times, VECTOR_BYTES, type Parts } from './layout.js';
import { extensionOf, loadElement, storeElement } from './scalar-access.js';
import { convertVector } from './vector-conversions.js';

/** With a mask, the idle lanes get the address of the first element. */
function laneAddresses(body: Body, buffer: Value, indices: Value, mask?: Value): Parts {
  const base = body.keep('v128', apply('i32x4.splat', body.scalar(buffer)));
  const masks = mask && body.parts(mask, 4);
  const shift = i32(Math.log2(elementBytesOf(buffer)));
  const words = convertVector(body, indices, 'i32')!;
  const safe = words.map((part, at) => (masks ? apply('v128.and', part, masks[at]) : part));
  return body.keepAll(safe.map((part) => apply('i32x4.add', base, apply('i32x4.shl', part, shift))));
}

const addressAt = (addresses: Parts, lane: number): Address => ({
  base: extractLane('i32', addresses, lane),
  offset: 0,
});

const laneAccess = (op: string, lane: number, address: Address, vector: Instruction): Instruction => ({
  ...access(op, address, vector),
  lanes: [lane],
});

function gather(element: ElementType, addresses: Parts, lanes: number): Parts {
  const { bytes, register } = ELEMENTS[element];
  const all = times(lanes, (lane) => addressAt(addresses, lane));
  if (bytes < 4) {
    const elements = all.map((address) => loadElement(element, address));
    return fromLanes(register, elements);
  }
  const count = lanesPerPart(bytes);
  return times(lanes / count, (part) => {
    const [first, ...others] = all.slice(part * count, (part + 1) * count);
    return others.reduce(
      (vector, address, at) => laneAccess(`v128.load${8 * bytes}_lane`, at + 1, address, vector),
      access(`v128.load${8 * bytes}_zero`, first),
    );
  });
}

function loadRun(element: ElementType, address: Address, lanes: number): Parts {
  const { bytes, register } = ELEMENTS[element];
  const count = lanesPerPart(laneBytesOf(register));
  const sign = extensionOf(element);
  return times(lanes / count, (part) => {
    const at = after(address, part * count * bytes);
    if (bytes > 1) return access(bytes === 2 ? `v128.load16x4${sign}` : 'v128.load', at);
    return apply(
      `i32x4.extend_low_i16x8${sign}`,
      apply(`i16x8.extend_low_i8x16${sign}`, access('v128.load32_zero', at)),
    );
  });
}

export function lowerLoadLanes(body: Body, { args, results }: Op): Parts {
  const [buffer, index] = args;
  const mask = args.at(2);
  const [element, lanes] = [elementOf(buffer.type), lanesOf(results[0].type)];
  if (isVector(index.type)) return gather(element, laneAddresses(body, buffer, index, mask), lanes);
  const { base, offset } = addressOf(body, buffer, index);
  if (!mask) return loadRun(element, { base, offset }, lanes);
  // If any lane is on, the others are within the margin.
  const safe = body.keep('i32', apply('select', base, i32(0), anyLane(body.parts(mask))));
  return loadRun(element, { base: safe, offset }, lanes);
}

/** The low bytes of each lane, side by side. The instructions saturate, so the other bytes are cleared first. */
function packed(body: Body, parts: Parts, bytes: number): Parts {
  if (bytes >= 4) return parts;
  const halve = (op: string, wide: Parts): Parts =>
    body.keepAll(inPairs(wide.length > 1 ? wide : [wide[0], wide[0]], (a, b) => apply(op, a, b)));
  const low = body.keep('v128', filledWith('i32', 2 ** (8 * bytes) - 1));
  const shorts = halve('i16x8.narrow_i32x4_u', body.keepAll(parts.map((part) => apply('v128.and', part, low))));
  return bytes === 2 ? shorts : halve('i8x16.narrow_i16x8_u', shorts);
}

function storeRun(body: Body, element: ElementType, address: Address, vector: Value): void {
  const { bytes } = ELEMENTS[element];
  const total = bytes * lanesOf(vector.type);
  packed(body, body.parts(vector), bytes).forEach((part, at) => {
    if (total < VECTOR_BYTES) body.add(laneAccess(`v128.store${8 * total}_lane`, 0, address, part));
    else body.add(access('v128.store', after(address, at * VECTOR_BYTES), part));
  });
}

function scatter(body: Body, element: ElementType, addresses: Parts, vector: Value): void {
  const { bytes } = ELEMENTS[element];
  const laneBytes = laneBytesOf(vector.type);
  const count = lanesPerPart(laneBytes);
  for (let lane = 0; lane < lanesOf(vector.type); lane++) {
    const [part, place] = [body.parts(vector)[Math.floor(lane / count)], ((lane % count) * laneBytes) / bytes];
    body.add(laneAccess(`v128.store${8 * bytes}_lane`, place, addressAt(addresses, lane), part));
  }
}

/** Loops over the lanes that are on, in order. That is less code than a test for each, and fewer wrong guesses. */
function forEachActiveLane(body: Body, mask: Value, statementFor: (lane: Instruction) => Instruction): void {
  const bytes = body.laneBytesOf(mask);
  const bits = body.parts(mask).map((part, at) => {
    const own = apply('i64.extend_i32_u', apply(`${shapeOf(integerOf(bytes))}.bitmask`, part));
    return at === 0 ? own : apply('i64.shl', own, constant('i64', at * lanesPerPart(bytes)));
  });
  const left: Local = { type: 'i64', name: 'lanes' };
  const label = { name: 'eachLane' };
  const areLeft = apply('i64.ne', get(left), constant('i64', 0));
  const step = body.list(() => {
    body.add(statementFor(body.keep('i32', apply('i32.wrap_i64', apply('i64.ctz', get(left))), 'lane')));
    body.add(set(left, apply('i64.and', get(left), apply('i64.sub', get(left), constant('i64', 1)))));
    body.add(branch(label, areLeft));
  });
  const all = bits.reduce((a, b) => apply('i64.or', a, b));
  body.add(set(left, all));
  body.add({ op: 'if', args: [areLeft], bodies: [[{ op: 'loop', args: [], label, bodies: [step] }]] });
}

function storeActiveLanes(body: Body, element: ElementType, where: Address | Parts, vector: Value, mask: Value): void {
  const nth = (base: Instruction, lane: Instruction, bytes: number): Instruction =>
    apply('i32.add', base, apply('i32.mul', lane, i32(bytes)));
  const spilled = (purpose: 'values' | 'addresses', type: Value['type'], parts: Parts) => {
    const offset = body.spill(purpose, parts);
    return (lane: Instruction): Instruction =>
      access(`${numberTypeOf(type)}.load`, { base: nth(get(body.scratch), lane, laneBytesOf(type)), offset });
  };
  const valueAt = spilled('values', vector.type, body.parts(vector));
  const baseAt =
    'base' in where
      ? (lane: Instruction) => nth(where.base, lane, ELEMENTS[element].bytes)
      : spilled('addresses', 'i32', where);
  const offset = 'base' in where ? where.offset : 0;
  forEachActiveLane(body, mask, (lane) => storeElement(element, { base: baseAt(lane), offset }, valueAt(lane)));
}

export function lowerStoreLanes(body: Body, { args }: Op): void {
  const [buffer, index, vector] = args;
  const mask = args.at(3);
  const element = elementOf(buffer.type);
  const where = isVector(index.type) ? laneAddresses(body, buffer, index) : addressOf(body, buffer, index);
  const storeAll = (): void =>
    'base' in where ? storeRun(body, element, where, vector) : scatter(body, element, where, vector);
  if (!mask) return storeAll();
  const bodies = [body.list(storeAll), body.list(() => storeActiveLanes(body, element, where, vector, mask))];
  body.add({ op: 'if', args: [everyLane(body.parts(mask))], bodies });
}
