import { DataTransferMode, ExecutionPlan, GridScheduler, TaskGraph } from '@squall/api';
import { load } from '@squall/library-sdk';
import type { Method } from '../libraries/measure.js';
import { median } from '../statistics.js';
import type { Contender, Match } from './matches.js';

/** It divides no row's length, so the samples fall in every column of a tile. */
const SAMPLE_STEP = 101;

function planOf({ inputs, output }: Match, { add, grid, device }: Contender, method: Method): ExecutionPlan {
  const graph = new TaskGraph('s0')
    .transferToDevice(DataTransferMode.FIRST_EXECUTION, ...inputs)
    .transferToHost(DataTransferMode.UNDER_DEMAND, output);
  const grids = new GridScheduler();
  for (let at = 0; at < method.repeats; at++) {
    add(graph, `t${at}`);
    if (grid) grids.addWorkerGrid(`s0.t${at}`, grid);
  }
  return new ExecutionPlan(graph.snapshot()).withGridScheduler(grids).withDevice(device ?? method.device);
}

async function samplesOf(plan: ExecutionPlan, { output }: Match): Promise<number[]> {
  (ArrayBuffer.isView(output) ? output : output.bits).fill(0);
  await (await plan.execute()).transferToHost(output);
  return Array.from({ length: Math.floor(output.length / SAMPLE_STEP) }, (_, at) => load(output, at * SAMPLE_STEP));
}

/** The time of one call, in µs, for ours and for the rival. They take turns. Throws if their results differ. */
export async function play(match: Match, method: Method): Promise<number[]> {
  await using ours = planOf(match, match.ours, method);
  await using rival = planOf(match, match.rival, method);
  const [actual, expected] = [await samplesOf(ours, match), await samplesOf(rival, match)];
  const limit = match.tolerance * expected.reduce((most, each) => Math.max(most, Math.abs(each)), 0);
  const wrong = actual.findIndex((each, at) => !(Math.abs(each - expected[at]) <= limit));
  if (wrong >= 0)
    throw new Error(`Element ${wrong * SAMPLE_STEP} is ${actual[wrong]}, and the rival's is ${expected[wrong]}`);

  const rounds = Array.from({ length: method.rounds }, () =>
    [ours, rival].map((plan) => {
      plan.executeSync();
      return plan.executeSync().profile.totalNs / 1000 / method.repeats;
    }),
  );
  return [0, 1].map((side) => median(rounds.map((times) => times[side])));
}
