/** The command line. Each command's module is loaded only when it is used. */
import { Command } from 'commander';
import { run } from './commands/run.js';
import { Flag } from './flag.js';
import { observe } from './preload/observe.js';
import { say } from './say.js';
import { addRunFlags, runOf } from './settings/flags.js';
import { OPTION_NAMES } from './settings/options.js';
import { readSettings } from './settings/read.js';
import { UsageError } from './usage-error.js';
import { version } from './version.js';

const gather = (next: string, earlier: string[] = []): string[] => [...earlier, next];

const root = new Command('squall')
  .description('Runs a JavaScript or TypeScript program, whose kernels go to a GPU or to all the cores of a CPU.')
  .usage('[options] <program> [args...]\n       squall <command> [options]')
  .argument('[program]')
  .argument('[args...]')
  .enablePositionalOptions()
  .passThroughOptions()
  .helpCommand(true)
  .configureHelp({ minWidthToWrap: 30 })
  .configureOutput({ outputError: (text) => say(text.replace(/^error: /, '')) })
  .version(version, '-v, --version')
  .addOption(new Flag('--devices', 'list the devices'))
  .addOption(new Flag('--json', 'with --devices, print JSON'))
  .addOption(
    new Flag('--printNodeFlags', 'print the flags with which plain node starts the same run', ['--printJavaFlags']),
  )
  .addOption(new Flag('--writeEnvFile <file>', 'write the same for node --env-file, or an IDE'))
  .addHelpText(
    'after',
    '\nEach option of the run may be in kebab-case (--print-kernel), or in the environment (SQUALL_PRINT_KERNEL=1).',
  );

addRunFlags(root).action(async (program: string | undefined, args: string[]) => {
  if (process.argv.length === 2) root.help();
  // TornadoVM's users put this one after the program.
  if (/^--params(=|$)/.test(args[0])) root.parseOptions(args.splice(0, args[0].includes('=') ? 1 : 2));
  const options = root.opts();
  if (options.devices) return (await import('./commands/devices.js')).listDevices(options);
  await run(
    program,
    args,
    options,
    runOf(options),
    root.commands.map((command) => command.name()),
  );
});

function addCommand(usage: string, description: string): Command {
  const command = root.command(usage).description(description).addOption(new Flag('--json', 'print JSON'));
  // Options may come before the command too.
  return command.hook('preAction', () => {
    for (const [name, value] of Object.entries(root.opts()))
      if (command.getOptionValue(name) === undefined) command.setOptionValue(name, value);
  });
}

/** For a command whose kernels run in this process. The observer must be there before the runtime loads. */
function addObservedCommand(usage: string, description: string): Command {
  const names = OPTION_NAMES.filter((name) => name !== 'params' && name !== 'node');
  const command = addRunFlags(addCommand(usage, description), names);
  return command.hook('preAction', async () => {
    Object.assign(process.env, runOf(command.opts()).variables);
    await observe(readSettings(process.env));
  });
}

function addInspectingCommand(name: string, description: string): Command {
  return addRunFlags(addCommand(`${name} <program> [args...]`, description))
    .addOption(
      new Flag(
        '--call <call>',
        'call an export, in the place of what the program calls: "f(new Float32Array(8))"',
      ).argParser(gather),
    )
    .addOption(new Flag('--kernel <name>', 'only this function or task'))
    .addOption(new Flag('--backend <name>', 'compile for this backend, whose hardware need not be here'))
    .addOption(new Flag('--target <target>', 'its hardware: a name (sm_90), a device (ptx:0) or a JSON file'))
    .action(async (program, args, options) =>
      (await import('./commands/inspect-kernels.js')).inspectKernels(program, args, options, runOf(options)),
    );
}

addCommand('install', 'add backends to this project')
  .addOption(new Flag('--backend <names>', 'these, with commas between, or all').argParser(gather))
  .addOption(new Flag('--yes', 'those that suit this machine, without asking', ['-y']))
  .addOption(new Flag('--dry-run', 'only say what would be done'))
  .action(async (options) => (await import('./commands/install.js')).install(options));

addCommand('doctor', 'try each backend, and say how to fix those that do not work').action(async (options) =>
  (await import('./commands/doctor.js')).doctor(options),
);

addInspectingCommand('explain', "say which of a program's loops are parallel, and why").addOption(
  new Flag('--source', 'print the generated code too'),
);

addInspectingCommand('compile', "export a program's kernels, as code and a manifest").addOption(
  new Flag('--out <folder>', 'where they go', ['-o']).default('kernels'),
);

addObservedCommand('test [name]', 'run the conformance cases, or those whose name contains this, on a device')
  .addOption(new Flag('--verbose', 'list the cases that pass too, and give the stack of each failure', ['-V']))
  .addOption(new Flag('--list', 'only name the cases'))
  .action(async (name = '', options) => (await import('./commands/test.js')).test(name, options));

addObservedCommand('bench [names...]', 'time the benchmarks on a device, beside Node')
  .addOption(new Flag('--size <size>', 'tiny, cpu or gpu').default('cpu'))
  .addOption(new Flag('--list', 'only name the benchmarks'))
  .action(async (names, options) => (await import('./commands/bench.js')).bench(names, options));

addRunFlags(addCommand('example [name] [args...]', 'list the examples, or run one'))
  .addOption(new Flag('--source', 'print it, and do not run it'))
  .action(async (name, args, options) =>
    (await import('./commands/example.js')).example(name, args, options, runOf(options)),
  );

addCommand('cache', 'show or clear the disk cache')
  .argument('[action]', 'show or clear', 'show')
  .action(async (action, options) => (await import('./commands/cache.js')).cache(action, options));

try {
  await root.parseAsync();
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  say(error.message);
  process.exitCode = 1;
}
