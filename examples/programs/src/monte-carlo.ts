// Prices an option by Monte Carlo, in shards that BullMQ hands to the processes of monte-carlo-worker.ts.
import { Queue, QueueEvents } from 'bullmq';
import { exactGeometricCents, simulate, type Totals } from './monte-carlo/option.js';
import { connect, LOCAL_REDIS, QUEUE, type Shard, type ShardResult } from './monte-carlo/queue.js';
import { checkWithin } from './support/check.js';
import { inMs, printBeside, printLine, timed } from './support/measure.js';
import { readOptions } from './support/options.js';

const { redis, shards, paths, seed } = readOptions({ redis: LOCAL_REDIS, shards: 32, paths: 500_000, seed: 1 });
const connection = await connect(redis);
const queue = new Queue<Shard, ShardResult>(QUEUE, {
  connection,
  defaultJobOptions: { removeOnComplete: { age: 3600 } },
});
const events = new QueueEvents(QUEUE, { connection });
await events.waitUntilReady();

console.log(`Monte Carlo: ${shards} shards of ${paths} paths, for ${await queue.getWorkersCount()} workers so far`);
const squall = await timed(async () => {
  // A shard's numbers depend on its seed alone, so it does not matter who runs it, or how often.
  const jobs = await queue.addBulk(
    Array.from({ length: shards }, (_, at) => ({ name: `shard ${at}`, data: { paths, seed: seed * shards + at } })),
  );
  queue.setMaxListeners(0);
  events.setMaxListeners(0);
  return Promise.all(jobs.map((job) => job.waitUntilFinished(events)));
});
await Promise.all([events.close(), queue.close()]);
await connection.quit();

const count = shards * paths;
const mean = (name: keyof Totals): number => squall.result.reduce((sum, { totals }) => sum + totals[name], 0) / count;
printLine('Price', String(mean('arithmetic') / 100));
printLine(
  'Squall',
  `${inMs(squall.ms)} on ${[...new Set(squall.result.map(({ device }) => device))].sort().join(', ')}`,
);
const sample = Math.min(paths, 100_000);
const node = await timed(() => simulate(sample));
printBeside('Node', { ms: (node.ms * count) / sample }, squall, `at the rate of ${sample} paths on one thread`);

const standardError = Math.sqrt((mean('geometricSquares') - mean('geometric') ** 2) / count);
const error = Math.abs(mean('geometric') - exactGeometricCents()) / standardError;
checkWithin(5, error, "the geometric option's distance from its exact price, in standard errors,");
