import { DataTransferMode, ExecutionPlan, TaskGraph, type Routine } from '@squall/api';
import * as cublas from '@squall/library-cublas';
import * as cudnn from '@squall/library-cudnn';
import * as cufft from '@squall/library-cufft';
import * as cusparse from '@squall/library-cusparse';
import { load } from '@squall/library-sdk';
import { median } from '../statistics.js';
import type { Call } from './calls.js';
import { argumentsOf } from './inputs.js';

export const ROUTINES = { ...cublas, ...cudnn, ...cufft, ...cusparse } as unknown as Record<string, Routine<unknown[]>>;

/** Another program that makes the same call. */
export interface Peer {
  /** Gives its output at these indices. */
  prepare(call: Call, indices: readonly number[]): Promise<readonly number[]>;
  /** The wall time of so many calls and one wait, in ms. */
  time(repeats: number): Promise<number>;
}

export interface Timing {
  readonly name: string;
  /** The library's name, or `definition`. */
  readonly ran: string;
  /** These two are for one call. */
  readonly microseconds: number;
  readonly peerMicroseconds: number;
}

export interface Method {
  readonly device: string;
  readonly rounds: number;
  readonly repeats: number;
}

const SAMPLES = 257;
const TOLERANCES: Record<string, number> = { f64: 1e-10, f32: 1e-4, f16: 4e-3, bf16: 2e-2 };

/** The two take turns, so that both meet the card at the same temperature. Throws if their results differ. */
export async function measure(call: Call, peer: Peer, { device, rounds, repeats }: Method): Promise<Timing> {
  const { args, inputs, output } = argumentsOf(call);
  const indices = Array.from({ length: SAMPLES }, (_, at) => Math.floor((at * (output.length - 1)) / (SAMPLES - 1)));
  const preparing = peer.prepare(call, indices);
  const graph = new TaskGraph('s0')
    .transferToDevice(DataTransferMode.FIRST_EXECUTION, ...inputs)
    .transferToHost(DataTransferMode.UNDER_DEMAND, output);
  for (let at = 0; at < repeats; at++) graph.libraryTask(`t${at}`, ROUTINES[call.routine], ...args);
  await using plan = new ExecutionPlan(graph.snapshot()).withOptions({ device, boundsChecks: call.boundsChecks });
  const [expected, first] = await Promise.all([preparing, plan.execute()]);

  await first.transferToHost(output);
  const tolerance = call.options.tf32 ? 2e-3 : TOLERANCES[call.arrays.at(-1)![0]];
  const limit = tolerance * Math.max(...expected.map(Math.abs));
  const wrong = indices.findIndex((index, at) => !(Math.abs(load(output, index) - expected[at]) <= limit));
  if (wrong >= 0)
    throw new Error(
      `Element ${indices[wrong]} is ${load(output, indices[wrong])}, and the peer's is ${expected[wrong]}`,
    );

  plan.executeSync();
  const [ours, theirs]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    // The first run after the other's turn pays for the card's change of process.
    await peer.time(repeats);
    theirs.push(await peer.time(repeats));
    plan.executeSync();
    const start = performance.now();
    const { bytesIn, bytesOut } = plan.executeSync().profile;
    ours.push(performance.now() - start);
    if (bytesIn + bytesOut > 0 && first.profile.libraries!['s0.t0'] !== 'definition')
      throw new Error('Arrays were copied');
  }
  const [microseconds, peerMicroseconds] = [ours, theirs].map((times) => (1000 * median(times)) / repeats);
  return { name: call.name, ran: first.profile.libraries!['s0.t0'], microseconds, peerMicroseconds };
}
