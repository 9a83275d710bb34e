// `npm run fuzz -- --help`
import { parseArgs } from 'node:util';
import { fuzz } from './fuzz.js';
import { reproduction } from './reproduction.js';
import { onDevice, onFrontend, onStandIn } from './runners.js';

const USAGE = `Generates kernels, compares a device with Node, and prints a shrunk program for each distinct failure.

  --device <selector>  The device to test (default: js)
  --stand-in           Test the js device under an H100's target
  --frontend           Test the frontend alone, in the IR's interpreter
  --wholes             Whole numbers under precision 'auto', and not all numbers under 'exact'
  --affine             Only loop nests over affine indices, which are otherwise a part of the mix
  --lanes              Long loops that diverge, and contractions, in place of the mix; for a CPU's vectors
  --schedules          What a GPU tiles, shares or scans, under random knobs, in place of the mix
  --seed <n>           The first program's seed; the others count on from it (default: 1)
  --count <n>          How many programs (default: 200)
  --failures <n>       Stop after this many distinct failures (default: 10)
  --attempts <n>       The most runs spent on shrinking one failure (default: 1500)`;

const HANG_MS = 120_000;

function readOptions() {
  const counts = { seed: '1', count: '200', failures: '10', attempts: '1500' };
  const options = {
    device: { type: 'string' },
    ...Object.fromEntries(
      ['stand-in', 'frontend', 'wholes', 'affine', 'lanes', 'schedules', 'help'].map((name) => [
        name,
        { type: 'boolean' },
      ]),
    ),
    ...Object.fromEntries(Object.entries(counts).map(([name, value]) => [name, { type: 'string', default: value }])),
  };
  const { values } = parseArgs({ options });
  for (const name of Object.keys(counts)) {
    if (!/^\d+$/.test(values[name])) throw new TypeError(`--${name} takes a whole number, not '${values[name]}'`);
    values[name] = Number(values[name]);
  }
  if ([values.device, values['stand-in'], values.frontend].filter(Boolean).length > 1) {
    throw new TypeError('Give only one of --device, --stand-in and --frontend');
  }
  return values;
}

async function run({
  device = 'js',
  'stand-in': standIn,
  frontend,
  wholes,
  affine,
  lanes,
  schedules,
  seed,
  count,
  failures: most,
  attempts,
}) {
  const { runner, code } = await (frontend ? onFrontend() : standIn ? onStandIn() : onDevice(device));
  const report = async (heading, program) =>
    console.log(`// ${heading}\n${await reproduction(program, code(program.options))}`);
  let [failures, checked, watchdog] = [0, 0, undefined];

  function onProgram(program, current) {
    checked = current - seed + 1;
    if (process.stderr.isTTY) process.stderr.write(`${checked} of ${count}\r`);
    clearTimeout(watchdog);
    watchdog = setTimeout(async () => {
      await report(`Seed ${current}: no answer in ${HANG_MS / 1000} s`, program);
      // A kernel that never ends cannot be cancelled, and would hold up an ordinary exit.
      process.stdout.write('', () => process.kill(process.pid, 'SIGTERM'));
    }, HANG_MS);
  }

  try {
    for await (const failure of fuzz(runner, {
      seed,
      count,
      wholesOnly: wholes,
      affineOnly: affine,
      lanes,
      schedules,
      attempts,
      onProgram,
    })) {
      await report(`Seed ${failure.seed}: ${failure.detail}`, failure.program);
      if (++failures >= most) break;
    }
  } finally {
    clearTimeout(watchdog);
  }
  console.log(`// ${checked} programs from seed ${seed}: ${failures} distinct failures`);
  return failures;
}

try {
  const options = readOptions();
  if (options.help) console.log(USAGE);
  else if ((await run(options)) > 0) process.exitCode = 1;
} catch (error) {
  console.error(error.cause ? error : error.message);
  process.exitCode = 2;
}
