import type { Job } from '@squall/backend-sdk';
import { DeviceError, type KernelError } from '@squall/core';
import { DeviceThread } from './device-thread.js';
import { runSteps, type DeviceStep, type Outcome, type Step } from './steps.js';

interface Submission {
  readonly steps: readonly Step[];
  /** One for each step that has finished. */
  readonly times: number[];
  /** Whether a caller is blocked on it, so that nothing is gained by leaving this thread. */
  isAwaited: boolean;
  hasEnded: boolean;
  error?: DeviceError;
  /** After one, the transfers still run, as they do after a fault. Launches do not. */
  finding?: KernelError;
  onEnd?: () => void;
}

/** The steps from `first` on that touch the user's memory, or those that do not. */
function nextBatch(steps: readonly Step[], first: number): readonly Step[] {
  const isTransfer = steps[first].kind === 'transfer';
  let end = first + 1;
  while (end < steps.length && (steps[end].kind === 'transfer') === isTransfer) end++;
  return steps.slice(first, end);
}

/** A `RaceWatcher` exists only on this thread. */
const needsThread = (batch: readonly Step[]): batch is readonly DeviceStep[] =>
  batch.some((step) => step.kind === 'launch') &&
  !batch.some((step) => step.kind === 'launch' && step.program.kernels[step.entry].isWatched);

/** Runs jobs in order. Transfers happen on this thread, between the batches that the device's thread runs. */
export class JobQueue {
  private readonly pending: Submission[] = [];
  private thread?: DeviceThread;
  private isThreadBusy = false;

  /** `plan` is called when the job begins, and may throw its failure. The result is each step's time in ns. */
  createJob(plan: () => readonly Step[], timed: boolean): Job<readonly number[] | undefined> {
    let submission: Submission | undefined;
    let promise: Promise<readonly number[] | undefined> | undefined;
    const begin = (): Submission => (submission ??= this.enqueue(plan()));
    const resultOf = ({ error, finding, times }: Submission): readonly number[] | undefined => {
      if (error) throw error;
      if (finding) throw finding;
      return timed ? times : undefined;
    };
    return {
      wait: () => resultOf(this.block(begin())),
      settle: () => (promise ??= new Promise<Submission>((resolve) => this.follow(begin(), resolve)).then(resultOf)),
    };
  }

  /** Lets go of device memory that the thread may still hold. */
  release(bytes: number): void {
    this.thread?.noteReleased(bytes);
    this.retireSpentThread();
  }

  private enqueue(steps: readonly Step[]): Submission {
    const submission: Submission = { steps, times: [], isAwaited: false, hasEnded: false };
    this.pending.push(submission);
    return submission;
  }

  private block(submission: Submission): Submission {
    submission.isAwaited = true;
    this.advance();
    while (!submission.hasEnded) this.thread!.block();
    return submission;
  }

  private follow(submission: Submission, onEnd: (submission: Submission) => void): void {
    if (submission.hasEnded) return onEnd(submission);
    submission.onEnd = () => onEnd(submission);
    this.advance();
  }

  /** Works until nothing is left or the thread is busy. */
  private advance(): void {
    while (!this.isThreadBusy && this.pending.length > 0) {
      const [submission] = this.pending;
      if (submission.error || submission.times.length === submission.steps.length) {
        this.pending.shift();
        submission.hasEnded = true;
        submission.onEnd?.();
      } else {
        this.startBatch(submission);
      }
    }
  }

  private startBatch(submission: Submission): void {
    const batch = nextBatch(submission.steps, submission.times.length);
    if (submission.finding) {
      const [step] = batch;
      return record(submission, step.kind === 'launch' ? { times: [0] } : runSteps([step]));
    }
    if (submission.isAwaited || !needsThread(batch)) return record(submission, runSteps(batch));
    try {
      this.retireSpentThread();
      this.thread ??= DeviceThread.start();
      if (!this.thread) return record(submission, runSteps(batch));
      this.thread.run(batch, (outcome) => {
        this.isThreadBusy = false;
        record(submission, outcome);
        this.advance();
      });
      this.isThreadBusy = true;
    } catch (error) {
      record(submission, { times: [], failure: (error as Error).message });
    }
  }

  private retireSpentThread(): void {
    if (this.isThreadBusy || !this.thread?.isSpent) return;
    this.thread.close();
    this.thread = undefined;
  }
}

function record(submission: Submission, { times, failure, finding }: Outcome): void {
  submission.finding ??= finding;
  for (const time of times) submission.times.push(time);
  if (failure === undefined) return;
  const step = submission.steps[submission.times.length];
  const place = step.kind === 'launch' ? step.name : `a ${step.kind}`;
  submission.error = new DeviceError('DRIVER_FAILURE', `The js device failed in ${place}: ${failure}`);
}
