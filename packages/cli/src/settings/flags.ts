/** The options of a run, as flags. */
import type { Command, OptionValues } from 'commander';
import parseArguments from 'string-argv';
import { Flag } from '../flag.js';
import { OPTION_NAMES, RUN_OPTIONS, variableOf, type OptionName, type RunOption, type Variables } from './options.js';
import { PROPERTY_SEPARATOR } from './properties.js';

export interface Run {
  /** The options that are set, by flag or in the environment. */
  readonly variables: Variables;
  readonly nodeFlags: readonly string[];
}

/** These gather, where any other option's last value wins. */
const SEPARATORS: Partial<Record<OptionName, string>> = { properties: PROPERTY_SEPARATOR, params: ' ', node: ' ' };

export function addRunFlags(command: Command, names: readonly OptionName[] = OPTION_NAMES): Command {
  for (const name of names) {
    const { description, value, aliases }: RunOption = RUN_OPTIONS[name];
    const flag = new Flag(value ? `--${name} <${value}>` : `--${name}`, description, aliases);
    const separator = SEPARATORS[name];
    if (separator) flag.argParser((next, earlier?: string) => (earlier ? earlier + separator + next : next));
    command.addOption(flag.helpGroup('Options of the run:'));
  }
  return command;
}

/** A flag wins over its variable. */
export function runOf(flags: OptionValues): Run {
  const valueOf = (name: OptionName): string | undefined =>
    flags[name] === true ? '1' : (flags[name] ?? process.env[variableOf(name)]);
  const forNode = parseArguments(valueOf('node') ?? '');
  // TornadoVM's users give properties to the JVM.
  const isProperty = (flag: string): boolean => flag.startsWith('-D');
  const properties = [process.env[variableOf('properties')], ...forNode.filter(isProperty), flags.properties];
  const values = OPTION_NAMES.filter((name) => name !== 'node').map((name) => [
    variableOf(name),
    name === 'properties' ? properties.filter(Boolean).join(PROPERTY_SEPARATOR) : valueOf(name),
  ]);
  return {
    variables: Object.fromEntries(values.filter(([, value]) => value)),
    nodeFlags: forNode.filter((flag) => !isProperty(flag)),
  };
}
