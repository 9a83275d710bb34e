/** Runs Node in this process's place, as nearly as can be done without exec. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';

/** An exit code, or the signal that ended a process. */
export type Ending = number | NodeJS.Signals;

const PASSED_ON: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];

/** A terminal sends these to the child too, and a second would cut its orderly shutdown short. */
const isFromTerminal = (signal: NodeJS.Signals): boolean => (signal === 'SIGINT' || signal === 'SIGQUIT') && isatty(0);

export async function runInForeground(args: readonly string[], env: NodeJS.ProcessEnv): Promise<Ending> {
  const child = spawn(process.execPath, args, { env, stdio: 'inherit' });
  const passOn = (signal: NodeJS.Signals): boolean => isFromTerminal(signal) || child.kill(signal);
  const signals = PASSED_ON.filter((signal) => signal in constants.signals);
  for (const signal of signals) process.on(signal, passOn);
  const [code, fatal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  for (const signal of signals) process.off(signal, passOn);
  return code ?? fatal;
}

export function endAs(ending: Ending): void {
  // As a shell has it, in case Node ignores the signal.
  process.exitCode = typeof ending === 'number' ? ending : 128 + constants.signals[ending];
  if (typeof ending !== 'number') process.once('exit', () => process.kill(process.pid, ending));
}
