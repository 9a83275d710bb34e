import { appendFileSync } from 'node:fs';
import type { ObservedTask } from '@squall/runtime';
import { DryDriver } from '../export/dry-driver.js';
import { exportKernel } from '../export/export-kernel.js';
import { KernelFolder } from '../export/kernel-folder.js';
import type { Answer, Job } from './job.js';

/** Gives what to do with each kernel that the program calls. */
export function performJob({ answers, kernel, offline, folder, keepStdout }: Job): (task: ObservedTask) => void {
  if (keepStdout) Object.defineProperty(process, 'stdout', { value: process.stderr });
  const destination = folder === undefined ? undefined : new KernelFolder(folder);

  function outcomeOf(observed: ObservedTask): Answer['outcome'] {
    try {
      if (destination) return destination.write(exportKernel(observed, offline!));
      const report = (offline ? observed.movedTo(offline.backend, new DryDriver(offline.target)) : observed).explain();
      return { report, text: String(report) };
    } catch (error) {
      return { error: (error as Error).message };
    }
  }

  return (observed) => {
    const [id, name] = [observed.id, observed.task.program.func.name];
    const isWanted = kernel === undefined || [id, name].some((each) => each.toLowerCase() === kernel.toLowerCase());
    const answer: Answer = { id, name, outcome: isWanted ? outcomeOf(observed) : undefined };
    appendFileSync(answers, `${JSON.stringify(answer)}\n`);
  };
}
