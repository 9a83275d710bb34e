import { Redis } from 'ioredis';
import { refuse } from '../support/options.js';
import type { Totals } from './option.js';

export const QUEUE = 'monte-carlo';
export const LOCAL_REDIS = 'redis://127.0.0.1:6379';

export interface Shard {
  readonly paths: number;
  readonly seed: number;
}

export interface ShardResult {
  readonly totals: Totals;
  readonly device: string;
}

/** Once it has connected, it waits out any loss of the connection, as BullMQ requires. */
export async function connect(url: string): Promise<Redis> {
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null });
  const fail = (error: Error): never => refuse(`Cannot reach Redis, which --redis names: ${error.message}`);
  await redis.on('error', fail).connect();
  return redis.off('error', fail);
}
