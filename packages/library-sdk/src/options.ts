import { brief } from './brief.js';

/** Checks one option, and gives its value or its default. */
export type Option<Value> = (value: unknown, name: string) => Value;

function reader<Value>(wanted: string, test: (value: unknown) => boolean, fallback?: Value): Option<Value> {
  return (given, name) => {
    const value = given === undefined ? fallback : given;
    if (test(value)) return value as Value;
    const Problem = typeof value === 'number' && wanted.includes('whole') ? RangeError : TypeError;
    throw new Problem(`${name} must be ${wanted}, not ${brief(value)}`);
  };
}

const whole = (least: number, fallback?: number): Option<number> =>
  reader(`a whole number from ${least}`, (value) => Number.isSafeInteger(value) && Number(value) >= least, fallback);

/** The usual kinds of option. One with no `fallback` is required. */
export const option = {
  whole,
  number: (fallback?: number): Option<number> => reader('a number', (value) => typeof value === 'number', fallback),
  /** False by default. */
  flag: (): Option<boolean> => reader('true or false', (value) => typeof value === 'boolean', false),
  choice: <const Word extends string>(words: readonly Word[], fallback?: NoInfer<Word>): Option<Word> =>
    reader(`one of ${words.map(brief).join(', ')}`, (value) => words.includes(value as Word), fallback),
  /** A height and a width, or one number for both. */
  pair:
    (least: number, fallback?: number): Option<readonly [number, number]> =>
    (value, name) => {
      const [height, width] = Array.isArray(value) && value.length === 2 ? (value as unknown[]) : [value, value];
      return [whole(least, fallback)(height, name), whole(least, fallback)(width, name)];
    },
  optional:
    <Value>(read: Option<Value>): Option<Value | undefined> =>
    (value, name) =>
      value === undefined ? undefined : read(value, name),
  /** For the routine to check. */
  unchecked: (value: unknown): unknown => value,
};

/** Checks a routine's options, refuses those that it does not have, and fills in the defaults. */
export function readOptions<Schema extends Record<string, Option<unknown>>>(
  options: unknown,
  schema: Schema,
): { readonly [Name in keyof Schema]: ReturnType<Schema[Name]> } {
  const names = Object.keys(schema);
  if (typeof options !== 'object' || options === null || Array.isArray(options) || ArrayBuffer.isView(options))
    throw new TypeError(`expected an object with ${names.join(', ')}, not ${brief(options)}`);
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown) throw new TypeError(`there is no option ${unknown}. The options are ${names.join(', ')}`);
  const entries = names.map((name) => [name, schema[name](Reflect.get(options, name), name)]);
  return Object.fromEntries(entries) as { [Name in keyof Schema]: ReturnType<Schema[Name]> };
}
