/** The options of a run. Each is both a flag and an environment variable, and reaches the program as the variable. */

export interface RunOption {
  readonly description: string;
  /** What it takes, for the help. A switch takes nothing. */
  readonly value?: string;
  readonly aliases?: readonly string[];
}

export const RUN_OPTIONS = {
  device: { value: 'selector', description: 'the default device: an id (ptx:0), backend, type (gpu) or index (1:0)' },
  debug: { aliases: ['-d'], description: "say where each kernel runs, each loop's verdict, and what each call cost" },
  fullDebug: { description: '--debug with --threadInfo, --printKernel and --printBytecodes' },
  threadInfo: { description: 'print the grid of each launch' },
  printKernel: { aliases: ['-pk'], description: "print each kernel's generated code" },
  printBytecodes: { aliases: ['-pc'], description: 'print each list of commands that goes to a driver' },
  enableProfiler: { value: 'console|silent', description: "time each call with the device's timers" },
  dumpProfiler: { value: 'file', description: 'write every profile to a JSON file' },
  ea: { aliases: ['--enableAssertions', '--raceChecks'], description: 'check for races, on the js device' },
  igv: { description: "write a page of the source, every phase's IR and the generated code" },
  igvLowTier: { description: 'the same, from scheduling on' },
  igvFile: { value: 'file', description: 'where that page goes (default: squall-igv.html)' },
  properties: {
    value: 'task.name=value',
    aliases: ['-D'],
    description: 'set device, global.workgroup.size or local.workgroup.size for a task: -Ds0.t0.device=1:0',
  },
  params: { value: 'arguments', description: "the program's arguments, as one text" },
  node: { value: 'flags', aliases: ['--jvm'], description: 'flags for Node, as one text' },
} as const satisfies Record<string, RunOption>;

export type OptionName = keyof typeof RUN_OPTIONS;

export const OPTION_NAMES = Object.keys(RUN_OPTIONS) as OptionName[];

export const variableOf = (name: OptionName): string => `SQUALL_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

export type Variables = Readonly<Record<string, string | undefined>>;
