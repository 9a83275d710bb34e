import type { Execution } from './task.js';

/** What is printed of an execution. */
export interface Prints {
  readonly printKernels: boolean;
  readonly printThreads: boolean;
  readonly printCommands: boolean;
}

/** `printed` holds the code that has been printed, which is not printed again. */
export function launchPrinter({ printKernels, printThreads }: Prints, printed: WeakSet<object>): Execution['onLaunch'] {
  return (artifact, { groupCount, groupSize }) => {
    if (printKernels && !printed.has(artifact)) {
      printed.add(artifact);
      console.log(artifact.source);
    }
    if (printThreads)
      console.log(
        `${artifact.entries[0].name}: ${groupCount.join(' × ')} groups of ${groupSize.join(' × ')} work-items`,
      );
  };
}
