/**
 * For `node --import`: applies the options of a run, which are in the environment and in this module's own URL.
 * @packageDocumentation
 */
import { isMainThread } from 'node:worker_threads';
import { say } from '../say.js';
import { variableOf } from '../settings/options.js';
import { decodeVariables } from '../settings/query.js';
import { readSettings } from '../settings/read.js';
import { UsageError } from '../usage-error.js';
import { observe } from './observe.js';
import { claimRun } from './ownership.js';
import { printSquallErrorsPlainly } from './uncaught.js';

Object.assign(process.env, decodeVariables(import.meta.url));

try {
  const settings = readSettings(process.env);
  const isOwner = claimRun();
  if (isOwner) process.argv.splice(2, 0, ...settings.params);
  if (isMainThread) delete process.env[variableOf('params')];
  if (isMainThread && !settings.debug) printSquallErrorsPlainly();
  await observe(settings, isOwner);
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  say(error.message);
  process.exit(1);
}
