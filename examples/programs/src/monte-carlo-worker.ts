// Takes shards of monte-carlo.ts from a BullMQ queue, and runs them on this machine's best device. Start any number.
import { accelerate } from '@squall/api';
import { Worker } from 'bullmq';
import { simulate } from './monte-carlo/option.js';
import { connect, LOCAL_REDIS, QUEUE, type Shard, type ShardResult } from './monte-carlo/queue.js';
import { readOptions } from './support/options.js';

const { redis, lease } = readOptions({ redis: LOCAL_REDIS, lease: 10_000 });

// A kernel leaves the event loop free, so a worker keeps its lease however long a shard takes. A dead one's runs out.
new Worker<Shard, ShardResult>(
  QUEUE,
  async ({ name, data: { paths, seed } }) => {
    console.log(`Took ${name}`);
    const fast = accelerate(simulate, { seed });
    return { totals: await fast(paths), device: fast.profile!.device };
  },
  { connection: await connect(redis), lockDuration: lease, stalledInterval: lease, maxStalledCount: 5 },
).on('ready', () => console.log('Ready'));
