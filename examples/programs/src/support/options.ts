import { parseArgs } from 'node:util';

type Defaults = Record<string, number | string | boolean>;
type Options<T extends Defaults> = { [Name in keyof T]: T[Name] extends boolean ? boolean : T[Name] };

/** Ends the program with a message for its user, and no stack. */
export function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** Reads `--name value` for each of the defaults. A number is a count, unless it is among the `fractions`. */
export function readOptions<T extends Defaults>(defaults: T, fractions: readonly (keyof T)[] = []): Options<T> {
  const entries = Object.entries(defaults);
  const typeOf = (value: unknown) => (typeof value === 'boolean' ? 'boolean' : 'string');
  const options = Object.fromEntries(entries.map(([name, value]) => [name, { type: typeOf(value) } as const]));
  let given: Record<string, unknown>;
  try {
    given = parseArgs({ options }).values;
  } catch (error) {
    const usage = entries.map(([name, value]) => `  --${name} ${value === false ? '' : JSON.stringify(value)}`);
    refuse(`${(error as Error).message}\nThe options, with their defaults:\n${usage.join('\n')}`);
  }

  function numberOf(name: string, text: string): number {
    const value = text.trim() === '' ? NaN : Number(text);
    const [isValid, kind] = fractions.includes(name)
      ? [Number.isFinite(value) && value >= 0, 'a number from 0']
      : [Number.isSafeInteger(value) && value >= 1, 'a whole number from 1'];
    return isValid ? value : refuse(`--${name} must be ${kind}, not '${text}'`);
  }

  const read = ([name, value]: [string, unknown]) =>
    typeof value === 'number' && name in given ? numberOf(name, String(given[name])) : (given[name] ?? value);
  return Object.fromEntries(entries.map((entry) => [entry[0], read(entry)])) as Options<T>;
}
