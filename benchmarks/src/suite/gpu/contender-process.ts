import { spawn, type ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { failureOf, type Program } from '../../run-program.js';
import { Unsupported } from '../runners/runner.js';
import { REPLY_DESCRIPTOR, type Ask, type Exchanges, type Reply } from './protocol.js';

const KEPT_LOG = 4000;
/** From a cold disk, PyTorch is slow to load. */
const START_LIMIT_MS = 120_000;

interface Running {
  readonly child: ChildProcess;
  readonly replies: AsyncIterator<string>;
  /** Resolves, once the process has ended, to why it did. */
  readonly end: Promise<Error>;
}

function start({ command, args, env }: Program): Running {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log = (log + text).slice(-KEPT_LOG)));
  // A process that stops reading has failed, and its log says why.
  child.stdin.on('error', () => {});
  const end = new Promise<Error>((resolve) =>
    child.on('error', resolve).on('close', () => resolve(failureOf(child, log))),
  );
  const replies = createInterface(child.stdio[REPLY_DESCRIPTOR] as Readable)[Symbol.asyncIterator]();
  return { child, replies, end };
}

/** A process that crashes, hangs or is spoilt loses one request, and another takes its place for the next. */
export class ContenderProcess {
  #running?: Running;

  constructor(
    private readonly program: Program,
    private readonly limitMs: number,
  ) {}

  async ask<Each extends Ask>(ask: Each, request: Exchanges[Each]['request']): Promise<Exchanges[Each]['result']> {
    const limitMs = ask === 'about' ? START_LIMIT_MS : this.limitMs;
    const reply = JSON.parse(await this.#exchange(JSON.stringify({ ask, ...request }), limitMs)) as Reply<
      Exchanges[Each]['result']
    >;
    if ('result' in reply) return reply.result;
    if ('unsupported' in reply) throw new Unsupported(reply.unsupported);
    if (reply.spoilt) await this.stop();
    throw new Error(reply.failed);
  }

  /** Resolves once it has left the device. */
  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    running?.child.kill('SIGKILL');
    await running?.end;
  }

  async #exchange(line: string, limitMs: number): Promise<string> {
    const { child, replies, end } = (this.#running ??= start(this.program));
    const timer = setTimeout(() => child.kill('SIGKILL'), limitMs);
    child.stdin!.write(`${line}\n`);
    const next = await Promise.race([replies.next(), end]);
    const reply = next instanceof Error || next.done ? await end : next.value;
    clearTimeout(timer);
    if (typeof reply === 'string') return reply;
    this.#running = undefined;
    throw child.killed ? new Error(`It took more than ${limitMs / 1000} s`) : reply;
  }
}
