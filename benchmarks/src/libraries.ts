// Times each library task beside the same call from PyTorch.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { markdownTable } from 'markdown-table';
import { callsAt } from './libraries/calls.js';
import { measure, type Peer } from './libraries/measure.js';
import { round } from './statistics.js';

const { device, filter, python, trial } = new Command('libraries')
  .description('Times each library task beside the same call from PyTorch')
  .option('--device <selector>', 'the device for Squall', 'ptx')
  .option('--filter <pattern>', 'only the calls whose name matches', '')
  .option('--python <program>', 'a Python that has PyTorch', 'python3')
  .option('--trial', 'use tiny sizes, and PyTorch on the CPU, to try the benchmark itself')
  .parse()
  .opts<{ device: string; filter: string; python: string; trial?: true }>();

const script = fileURLToPath(new URL('../peers/libraries.py', import.meta.url));
const child = spawn(python, [script, trial ? 'cpu' : 'cuda'], { stdio: ['pipe', 'pipe', 'inherit'] });
// A peer that has stopped is reported by the request that gets no answer.
for (const emitter of [child, child.stdin]) emitter.on('error', () => child.stdout.push(null));
const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

async function ask<Answer>(request: object): Promise<Answer> {
  child.stdin.write(`${JSON.stringify(request)}\n`);
  const reply = await replies.next();
  if (reply.done) throw new Error(`${python} did not answer. It must have PyTorch`);
  const { answer, error } = JSON.parse(reply.value) as { answer: Answer; error?: string };
  if (error) throw new Error(`PyTorch: ${error}`);
  return answer;
}

const peer: Peer = { prepare: (call, indices) => ask({ call, indices }), time: (repeats) => ask({ repeats }) };
const rows = [['Call', 'Ran', 'Squall, µs', 'PyTorch, µs', 'Ratio']];
for (const call of callsAt(trial ? 32 : 1).filter(({ name }) => new RegExp(filter).test(name))) {
  try {
    const method = trial ? { device, rounds: 1, repeats: 1 } : { device, rounds: 7, repeats: 20 };
    const { ran, microseconds, peerMicroseconds } = await measure(call, peer, method);
    const times = [microseconds, peerMicroseconds].map((time) => String(round(time, 4)));
    rows.push([call.name, ran, ...times, (microseconds / peerMicroseconds).toFixed(2)]);
    console.error(rows.at(-1)!.join(' | '));
  } catch (error) {
    console.error(`${call.name} failed: ${(error as Error).message}`);
    process.exitCode = 1;
  }
}
child.stdin.end();
console.log(markdownTable(rows));
