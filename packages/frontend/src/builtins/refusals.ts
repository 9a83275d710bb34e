/** Built-in functions that no kernel can use, with better advice than the general refusal has. */
import { refuseGrowth, refuseStrings, unsupported } from '../diagnostics.js';
import type { Builtin, Entry } from './index.js';
import { arrayMethods, membersOf } from './methods.js';

const refusing =
  (message: string, hint: string): Builtin =>
  () =>
    unsupported(message, hint);

export const refuseCollection = (name: string): never =>
  unsupported(`A kernel cannot use a ${name}`, 'Use a typed array, with the keys as its indices.');

function collection(type: { readonly name: string; readonly prototype: object }): Entry[] {
  const refusal = (): never => refuseCollection(type.name);
  const methods = Object.values(Object.getOwnPropertyDescriptors(type.prototype)).map(({ value }) => value as unknown);
  return methods.filter((method) => typeof method === 'function').map((method) => [method, refusal]);
}

export function refusals(): Entry[] {
  const growing = ['push', 'pop', 'shift', 'unshift', 'splice', 'flat', 'flatMap', 'toSpliced'];
  const formatting = refusing(
    'A kernel cannot format a number, because it cannot use strings as data',
    'In a message, write ${x}. To round, write Math.round(x * 100) / 100.',
  );
  const parsing = refusing('A kernel cannot parse text', 'To drop the fraction of a number, write Math.trunc(x).');
  const making = refusing('A kernel cannot make a Buffer', 'Make a Uint8Array.');
  const copying = refusing('A kernel cannot call copy()', 'Write target.set(source.subarray(start, end), at).');
  return [
    ...[Map, Set, WeakMap, WeakSet].flatMap(collection),
    ...arrayMethods(Object.fromEntries(growing.map((name) => [name, refuseGrowth]))),
    ...arrayMethods({ join: refuseStrings, toString: refuseStrings }),
    ...membersOf([JSON], { parse: refuseStrings, stringify: refuseStrings }),
    ...membersOf([Number.prototype], { toFixed: formatting, toString: formatting, toPrecision: formatting }),
    ...membersOf([globalThis], { parseInt: parsing, parseFloat: parsing, RegExp: refuseStrings }),
    ...membersOf([Buffer], { alloc: making, allocUnsafe: making, from: making, concat: making }),
    ...membersOf([Buffer.prototype as object], { copy: copying, toString: refuseStrings, write: refuseStrings }),
    [ArrayBuffer, refusing('A kernel cannot make an ArrayBuffer', 'Make a typed array, or pass the buffer in.')],
    [performance.now, refusing('A kernel cannot read the clock', 'Read it on the host, and pass the time in.')],
  ];
}
