// A stable sort of 32-bit keys, with a value for each. Each byte takes a count, a running total and a scatter.
import { parallel } from '@squall/api';
import { check, largestDifference } from './support/check.js';
import { bestRun, printBeside, runBothWays } from './support/measure.js';
import { readOptions } from './support/options.js';
import { randomFrom } from './support/random.js';

const DIGITS = 256;
/** One thread takes this many keys in order, which keeps the sort stable. */
const BLOCK = 2048;

interface Pairs {
  readonly keys: Uint32Array;
  readonly values: Uint32Array;
}

function sortByByte(from: Pairs, to: Pairs, shift: number): void {
  const { length } = from.keys;
  const blocks = Math.ceil(length / BLOCK);
  const digitOf = (i: number): number => (from.keys[i] >>> shift) % DIGITS;
  const endOf = (block: number): number => Math.min((block + 1) * BLOCK, length);

  const places = new Uint32Array(DIGITS * blocks);
  for (const block of parallel(blocks)) {
    const counts = new Uint32Array(DIGITS);
    for (let i = block * BLOCK; i < endOf(block); i++) counts[digitOf(i)]++;
    for (let digit = 0; digit < DIGITS; digit++) places[digit * blocks + block] = counts[digit];
  }

  for (let i = 0, total = 0; i < places.length; i++) [places[i], total] = [total, total + places[i]];

  for (const block of parallel(blocks)) {
    const next = Uint32Array.from({ length: DIGITS }, (_, digit) => places[digit * blocks + block]);
    for (let i = block * BLOCK; i < endOf(block); i++) {
      const place = next[digitOf(i)]++;
      to.keys[place] = from.keys[i];
      to.values[place] = from.values[i];
    }
  }
}

function radixSort(pairs: Pairs): void {
  const spare: Pairs = { keys: new Uint32Array(pairs.keys.length), values: new Uint32Array(pairs.keys.length) };
  let [from, to] = [pairs, spare];
  for (let shift = 0; shift < 32; shift += 8) {
    sortByByte(from, to, shift);
    [from, to] = [to, from];
  }
}

const { keys: length } = readOptions({ keys: 4_000_000 });
const random = randomFrom(3);
// One key in eight repeats a few, so that stability shows.
const keys = new Uint32Array(length).map(() => (random() < 0.125 ? 100 : 2 ** 32) * random());

console.log(`Radix sort: ${length} keys with values`);
const { squall } = await runBothWays(radixSort, (): [Pairs] => [{ keys: keys.slice(), values: keys.map((_, i) => i) }]);
const builtIn = await bestRun(
  (copy: Uint32Array) => copy.sort(),
  (): [Uint32Array] => [keys.slice()],
);
printBeside('Node', builtIn, squall, 'for its own sort() of the keys alone');

const [sorted] = squall.args;
check(largestDifference(sorted.keys, builtIn.result) === 0, "the keys are in sort()'s order");
const isInPlace = (origin: number, i: number): boolean =>
  keys[origin] === sorted.keys[i] && (sorted.keys[i - 1] !== sorted.keys[i] || sorted.values[i - 1] < origin);
check(sorted.values.every(isInPlace), 'each value is with its key, and equal keys keep their order');
