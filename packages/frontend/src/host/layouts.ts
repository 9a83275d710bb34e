/** Finds out what a plain array holds, which decides how it is copied into typed arrays. */
import { toPlaceholder, type TypedArray } from '@squall/core';
import { elementOfArray, type ElementType } from '@squall/ir';
import { LIMITS } from '../limits.js';
import { idOf } from '../model/terms.js';
import { rejectDetached, type Read } from './guards.js';

export type Fields = Record<string, unknown>;
export type NumberRow = number[] | TypedArray;

/** What all the elements of an array have at one path of fields. */
export type Layout =
  | { readonly form: 'mixed' | 'undefined' | 'boolean' | 'bigint' }
  | { readonly form: 'number'; readonly small: boolean }
  /** Numbers, of which some are missing. */
  | { readonly form: 'sparse' }
  /** A few strings that serve as an enum. */
  | { readonly form: 'labels'; readonly labels: readonly string[] }
  | { readonly form: 'record'; readonly prototype: number }
  /** `typed` is absent for plain arrays of numbers or `booleans`. `regular` rows are all different arrays of one length. */
  | {
      readonly form: 'rows';
      readonly typed?: ElementType;
      readonly booleans: boolean;
      readonly small: boolean;
      readonly regular: boolean;
    };

export function valuesAt(array: unknown, path: readonly string[]): unknown[] {
  return path.reduce((values, key) => values.map((value) => (value as Fields)[key]), array as unknown[]);
}

/** Unlike `Array.prototype.every`, it visits holes. */
function all(values: readonly unknown[], test: (value: unknown) => boolean): boolean {
  for (let at = 0; at < values.length; at++) if (!test(values[at])) return false;
  return true;
}

const isNumber = (value: unknown): boolean => typeof value === 'number';
const isBoolean = (value: unknown): boolean => typeof value === 'boolean';
const isInt32 = (value: unknown): boolean => Object.is(value, (value as number) | 0);
const isInt64 = (value: unknown): boolean => typeof value === 'bigint' && BigInt.asIntN(64, value) === value;

function layoutOfRows(rows: readonly NumberRow[], narrows: boolean): Layout {
  const typed = elementOfArray(rows[0]);
  const booleans = isBoolean(rows.find((row) => row?.length > 0)?.[0]);
  const fits = (row: unknown): boolean =>
    typed ? elementOfArray(row) === typed : Array.isArray(row) && all(row, booleans ? isBoolean : isNumber);
  if (!all(rows, fits)) return { form: 'mixed' };
  if (typed) for (const row of rows) if (row.length === 0) rejectDetached(row as TypedArray);
  const small = narrows && !typed && rows.every((row) => all(row as number[], isInt32));
  const regular = rows.every(({ length }) => length === rows[0].length) && new Set(rows).size === rows.length;
  return { form: 'rows', typed, booleans, small, regular };
}

function layoutOfStrings(values: readonly string[]): Layout {
  const labels = new Set(values);
  return labels.size > LIMITS.shortArrayLength ? { form: 'mixed' } : { form: 'labels', labels: [...labels].sort() };
}

function layoutOf(values: readonly unknown[], narrows: boolean, areFields: boolean): Layout {
  const [first] = values;
  if (values.length === 0) return { form: 'mixed' };
  if (all(values, isNumber)) return { form: 'number', small: narrows && all(values, isInt32) };
  if (all(values, isBoolean)) return { form: 'boolean' };
  // Unlike `all`, `every` skips holes.
  if (!areFields && values.every(isNumber)) return { form: 'sparse' };
  if (all(values, (value) => value === undefined)) return { form: 'undefined' };
  if (areFields && all(values, (value) => value === undefined || isNumber(value))) return { form: 'sparse' };
  if (areFields && all(values, (value) => typeof value === 'string')) return layoutOfStrings(values as string[]);
  if (all(values, isInt64)) return { form: 'bigint' };
  if (typeof first !== 'object' || first === null || toPlaceholder(first) !== first) return { form: 'mixed' };
  if (Array.isArray(first) || ArrayBuffer.isView(first)) return layoutOfRows(values as NumberRow[], narrows);
  const prototype = Object.getPrototypeOf(first) as object | null;
  const isAlike = (value: unknown): boolean =>
    typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === prototype;
  return prototype && all(values, isAlike) ? { form: 'record', prototype: idOf(prototype) } : { form: 'mixed' };
}

/** Reads a layout as text, for comparing. With `narrows`, it tells whether the numbers all fit 32-bit integers. */
export const readLayout =
  (path: readonly string[], narrows: boolean): Read =>
  (array) =>
    JSON.stringify(
      Array.isArray(array) ? layoutOf(valuesAt(array, path), narrows, path.length > 0) : { form: 'mixed' },
    );

export const readRowLength =
  (path: readonly string[]): Read =>
  (array) =>
    (valuesAt((array as unknown[]).slice(0, 1), path)[0] as NumberRow).length;

export const readOwnership =
  (path: readonly string[], key: string): Read =>
  (array) =>
    valuesAt(array, path).some((record) => Object.hasOwn(record as object, key));

/** The keys that all the records have, as text, or undefined if they differ. */
export const readSharedKeys =
  (path: readonly string[]): Read =>
  (array) => {
    const lists = new Set(valuesAt(array, path).map((record) => JSON.stringify(Object.keys(record as object))));
    return lists.size === 1 ? [...lists][0] : undefined;
  };

export const readDistinctness =
  (path: readonly string[]): Read =>
  (array) =>
    new Set(valuesAt(array, path)).size === (array as unknown[]).length;
