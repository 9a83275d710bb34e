// Starts the server, with Squall and then without, sends each a bounded load, and checks every answer against Node's.
import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { DIMENSIONS, edgesOf, makeIndex, nearest } from './server/kernels.js';
import { checkWithin } from './support/check.js';
import { inMs, printLine, timed } from './support/measure.js';
import { readOptions } from './support/options.js';
import { randomFrom } from './support/random.js';

const { requests, clients, side, rows } = readOptions({ requests: 2000, clients: 16, side: 512, rows: 100_000 });
const random = randomFrom(9);
const noise = (length: number) => new Uint8ClampedArray(length).map(() => 255 * random());
const index = makeIndex(rows);

/** The pictures all differ in size, which must not cost a compilation each. */
const cases = Array.from({ length: 16 }, (_, at) => {
  const body = noise(at % 2 ? DIMENSIONS : (side + at / 2) * (side + at));
  const path = at % 2 ? '/nearest' : `/edges?width=${side + at / 2}`;
  const expected = at % 2 ? JSON.stringify(nearest(index, new Int8Array(body))) : edgesOf(body.slice(), side + at / 2);
  return { path, body, expected: Buffer.from(expected) };
});

async function send(url: string, count: number): Promise<void> {
  let sent = 0;
  async function client(): Promise<void> {
    while (sent < count) {
      const { path, body, expected } = cases[sent++ % cases.length];
      const answer = Buffer.from(await (await fetch(url + path, { method: 'POST', body })).arrayBuffer());
      assert(answer.equals(expected), `${path} gave another answer than Node: ${answer.subarray(0, 200)}`);
    }
  }
  await Promise.all(Array.from({ length: clients }, client));
}

async function measure(label: string, count: number, flags: string[]) {
  const program = fileURLToPath(import.meta.resolve('./server.js'));
  const args = [...process.execArgv, '--expose-gc', program, '--rows', String(rows), ...flags];
  const server = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const [url] = (await once(createInterface(server.stdout), 'line')) as [string];
    const health = async () =>
      (await (await fetch(`${url}/health`)).json()) as { rss: number; delayMs: number; device: string };
    // Compiling is over, and the pools and heaps have grown, before anything is measured.
    await send(url, Math.ceil(count / 2));
    const before = await health();
    const { ms } = await timed(() => send(url, count));
    const { rss, delayMs, device } = await health();
    const rate = `${((1000 * count) / ms).toFixed(0)} requests a second${flags.length ? '' : ` on ${device}`}`;
    printLine(label, `${rate}; 99% of the event loop's turns came within ${inMs(delayMs)}`);
    return rss / before.rss;
  } finally {
    server.kill();
  }
}

console.log(`Server: ${requests} requests from ${clients} clients at once`);
const growth = await measure('Squall', requests, []);
await measure('Node', Math.ceil(requests / 10), ['--plain']);
printLine('Verified', "every answer is Node's");
checkWithin(1.25, growth, "the server's memory after the load, over that before,");
