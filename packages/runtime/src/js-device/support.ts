/**
 * What generated code may refer to besides JavaScript's globals. It is text, so that a program is self-contained: it
 * runs on any thread, and no bundler or coverage tool rewrites it. Exported kernels call these by name, so none may go.
 */
import { POISON } from './targets.js';

const ARITHMETIC = {
  castBytes: `const castBytes = new ArrayBuffer(8);`,
  castF32: `const castF32 = new Float32Array(castBytes);`,
  castF64: `const castF64 = new Float64Array(castBytes);`,
  castU32: `const castU32 = new Uint32Array(castBytes);`,
  castU64: `const castU64 = new BigUint64Array(castBytes);`,
  f32ToBits: `const f32ToBits = (x) => ((castF32[0] = x), castU32[0]);`,
  f64ToBits: `const f64ToBits = (x) => ((castF64[0] = x), castU64[0]);`,
  f32FromBits: `const f32FromBits = (x) => ((castU32[0] = x), castF32[0]);`,
  f64FromBits: `const f64FromBits = (x) => ((castU64[0] = x), castF64[0]);`,
  abs64: `const abs64 = (x) => (x < 0n ? -x : x);`,
  min64: `const min64 = (x, y) => (x < y ? x : y);`,
  max64: `const max64 = (x, y) => (x > y ? x : y);`,
  truncate64: `const truncate64 = (x) => (Number.isFinite(x) ? BigInt(Math.trunc(x)) : 0n);`,

  integerToF32: `
function integerToF32(x) {
  // A sticky bit stands for the low bits, which rounding to f64 first would lose.
  const isExact = abs64(x) < 1n << 53n || (x & 0xfffn) === 0n;
  return Math.fround(Number(isExact ? x : (x & ~0xfffn) | 0x800n));
}`,

  mulHigh32: `
function mulHigh32(x, y) {
  return Math.floor(((x >>> 16) * y + Math.floor(((x & 0xffff) * y) / 65536)) / 65536);
}`,

  popcount32: `
function popcount32(x) {
  const pairs = (x - ((x >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}`,

  roundEven: `
function roundEven(x) {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}`,

  sumError: `
function sumError(x, y, sum) {
  const part = sum - x;
  return x - (sum - part) + (y - part);
}`,

  addToOdd: `
function addToOdd(x, y) {
  // An inexact sum gets an odd last bit, so that rounding it again cannot meet a false tie.
  const sum = x + y;
  const error = sumError(x, y, sum);
  if (!(error < 0 || error > 0)) return sum;
  castF64[0] = sum;
  if ((castU32[0] & 1) === 1) return sum;
  return sum + (error > 0 ? 1 : -1) * Math.abs(sum) * (2 ** -53 + 2 ** -105);
}`,

  fma32: `
function fma32(x, y, z) {
  // The product is exact. Only a sum whose low 28 bits are zero can be a tie in f32.
  const sum = x * y + z;
  castF64[0] = sum;
  return Math.fround((castU32[0] & 0xfffffff) === 0 ? addToOdd(x * y, z) : sum);
}`,

  upperHalf: `
function upperHalf(x) {
  const spread = x * 134217729;
  return spread - (spread - x);
}`,

  fma64: `
function fma64(x, y, z) {
  // Boldo and Melquiond's emulation, which is exact where nothing overflows or underflows.
  const product = x * y;
  const size = Math.abs(product);
  if (!(size > 1e-250 && size + Math.abs(x) + Math.abs(y) + Math.abs(z) < 1e290)) return fma64AtExtremes(x, y, z);
  const xHigh = upperHalf(x), xLow = x - xHigh;
  const yHigh = upperHalf(y), yLow = y - yHigh;
  const productError = xHigh * yHigh - product + xHigh * yLow + xLow * yHigh + xLow * yLow;
  const sum = product + z;
  return sum + addToOdd(sumError(product, z, sum), productError);
}`,

  inSmallestSteps: `
function inSmallestSteps(x) {
  const bits = f64ToBits(Math.abs(x));
  const steps = bits >> 52n === 0n ? bits : (BigInt.asUintN(52, bits) | (1n << 52n)) << ((bits >> 52n) - 1n);
  return x < 0 ? -steps : steps;
}`,

  fma64AtExtremes: `
function fma64AtExtremes(x, y, z) {
  if (x === 0 || y === 0 || !Number.isFinite(x) || !Number.isFinite(y)) return x * y + z;
  if (z === 0) return x * y;
  if (!Number.isFinite(z) || Math.abs(x * y) < Math.abs(z) * 1e-20) return z;
  const sum = inSmallestSteps(x) * inSmallestSteps(y) + (inSmallestSteps(z) << 1074n);
  const size = abs64(sum);
  const excess = BigInt(Math.max(size.toString(2).length - 53, 1074));
  const rounded = (size + (1n << (excess - 1n)) - 1n + ((size >> excess) & 1n)) >> excess;
  return (sum < 0n ? -1 : 1) * f64FromBits(min64(((excess - 1074n) << 52n) + rounded, 0x7ffn << 52n));
}`,
};

const MEMORY = {
  allocateArray: `
function allocateArray(type, length) {
  return new type(new ArrayBuffer(Math.ceil((length * type.BYTES_PER_ELEMENT) / 8) * 8), 0, length);
}`,

  cachedViews: `const cachedViews = new WeakMap();`,
  viewAs: `
function viewAs(type, array) {
  let view = cachedViews.get(array);
  if (!(view instanceof type)) cachedViews.set(array, (view = new type(array.buffer)));
  return view;
}`,
};

const CHECKS = {
  poison: `const poison = (array) => new Uint32Array(array.buffer).fill(0x${POISON.toString(16)});`,

  checkAccess: `
function checkAccess(name, array, index, lanes = 1) {
  if (index >= 0 && index + lanes <= array.length && index % lanes === 0) return index;
  const problem = index % lanes === 0 ? 'is outside its ' + array.length + ' elements' : 'is misaligned';
  throw new Error('the access to ' + name + '[' + index + ']' + (lanes > 1 ? ' of ' + lanes + ' lanes ' : ' ') + problem);
}`,

  checkDivisor: `
function checkDivisor(x) {
  if (x === 0 || x === 0n) throw new Error('an integer was divided by zero');
  return x;
}`,

  saturate: `const saturate = (x, lowest, highest) => Math.min(Math.max(x, lowest), highest);`,
};

const GROUPS = {
  runSubgroup: `
function runSubgroup(lanes, width) {
  // A lane yields nothing at a barrier, and { site, value, lane } at a shuffle. Tells whether any is at a barrier.
  // One that names no lane gets its own index, and the values of all.
  let steps = lanes.toReversed().map((lane) => lane.next()).reverse();
  for (let shuffle; (shuffle = steps.find((step) => step.value)?.value); ) {
    if (steps.some((step) => !step.done && step.value?.site !== shuffle.site)) {
      throw new Error('only part of a subgroup reached a shuffle');
    }
    const offers = steps;
    const values = offers.map((offer) => offer.value?.value);
    steps = lanes.map((lane, index) => lane.next('lane' in shuffle ? values[offers[index].value?.lane % width] : [index, values]));
  }
  return steps.some((step) => !step.done);
}`,

  runGroupWithShuffles: `
function runGroupWithShuffles(items, width) {
  let waiting = [];
  for (let first = 0; first < items.length; first += width) waiting.unshift(items.slice(first, first + width));
  while (waiting.length > 0) waiting = waiting.filter((lanes) => runSubgroup(lanes, width));
}`,

  runGroup: `
function runGroup(items) {
  while (items.length > 0) items = items.filter((item) => !item.next().done);
}`,
};

/** The lanes hold a tile as `matrix-lanes.ts` says. */
const MATRICES = {
  halfFromBits: `
function halfFromBits(bits) {
  const exponent = (bits >> 10) & 31, fraction = bits & 1023;
  const finite = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * f32FromBits((exponent + 102) << 23);
  return (bits & 0x8000 ? -1 : 1) * (exponent < 31 ? finite : fraction === 0 ? Infinity : NaN);
}`,

  termsOf: `
function termsOf(element, registers) {
  return registers.map((word) => {
    if (element === 'f64') return [word];
    if (element === 'f16') return [halfFromBits(word), halfFromBits(word >>> 16)];
    if (element === 'bf16') return [f32FromBits(word << 16), f32FromBits(word & 0xffff0000)];
    return [24, 16, 8, 0].map((shift) => (element === 'i8' ? (word << shift) >> 24 : (word << shift) >>> 24));
  });
}`,

  addProduct: `
function addProduct([lane, terms], totals) {
  return totals.map((total, at) => {
    const row = lane >> 2, column = 2 * (lane & 3) + (at & 1);
    for (let step = 0; step < 8; step++) {
      const left = terms[4 * row + (step & 3)][((at >> 1) & 1) + 2 * (step >> 2)];
      const right = terms[4 * column + (step & 3)][4 + 2 * (at >> 2) + (step >> 2)];
      for (let term = 0; term < left.length; term++) total += left[term] * right[term];
    }
    return total;
  });
}`,
};

const SUPPORT: ReadonlyMap<string, string> = new Map(
  Object.entries({ ...ARITHMETIC, ...MEMORY, ...CHECKS, ...GROUPS, ...MATRICES }),
);

export const SUPPORT_NAMES: readonly string[] = [...SUPPORT.keys()];

/** The definitions that `code` needs, directly or not. */
export function supportFor(code: string): string {
  const needed = new Set<string>();
  const scan = (text: string): void => {
    for (const [word] of text.matchAll(/\w+/g)) {
      if (!SUPPORT.has(word) || needed.has(word)) continue;
      needed.add(word);
      scan(SUPPORT.get(word)!);
    }
  };
  scan(code);
  return SUPPORT_NAMES.filter((name) => needed.has(name))
    .map((name) => SUPPORT.get(name))
    .join('\n');
}
