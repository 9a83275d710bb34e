/** A program's workers and child processes inherit its options, and must not write over its files. */
import { format, parse } from 'node:path';
import { isMainThread, threadId } from 'node:worker_threads';

export const OWNER_VARIABLE = 'SQUALL_INTERNAL_OWNER';

/** Whether this is the main thread of the run's first process. */
export const claimRun = (): boolean =>
  (process.env[OWNER_VARIABLE] ??= `${process.pid}`) === `${process.pid}` && isMainThread;

export function besideOwners(file: string): string {
  const { dir, name, ext } = parse(file);
  return format({ dir, name: `${name}-${process.pid}-${threadId}`, ext });
}
