/** The contract's jobs, over a native queue whose results come back in order. */
import type { DeviceError, Job } from '@squall/backend-sdk';
import type { Owner } from './resources.js';

export interface Work<Result> {
  /** Makes the native call. */
  begin(background: boolean): unknown;
  /** Takes what the native call or its background job gave. */
  succeed(nativeResult: unknown): Result;
  fail?(): void;
}

interface BackgroundJob {
  complete(takeResult: () => unknown): void;
}

/** Long enough for a build to end, yet an endless kernel cannot stop the process from exiting. */
const EXIT_PATIENCE_MS = 10_000;

/** While jobs take less than this, the event loop keeps turning until each ends. Waking it can cost 0.1 ms. */
const BRIEF_MS = 3;

const busyQueues = new Set<JobQueue>();
let watchingExit = false;

/** `process.exit` runs a driver's destructors without stopping our threads, which would crash inside that driver. */
function watchExit(): void {
  if (watchingExit) return;
  watchingExit = true;
  process.once('exit', () => busyQueues.forEach(({ owner }) => owner.native.abandon(EXIT_PATIENCE_MS)));
}

export class JobQueue {
  readonly owner: Owner;
  /** In the order of the native queue. This also keeps their buffers, kernels and host arrays from being collected. */
  readonly #background: BackgroundJob[] = [];
  readonly #mayPoll: boolean;
  #busySince = 0;
  #wasBrief = true;
  #isPolling = false;

  /** `mayPoll` is for a device that does not need the host's cores. */
  constructor(owner: Owner, mayPoll: boolean) {
    this.owner = owner;
    this.#mayPoll = mayPoll;
  }

  create<Result>(work: Work<Result>): Job<Result> {
    return new QueuedJob(this, work);
  }

  add(job: BackgroundJob): void {
    watchExit();
    busyQueues.add(this);
    if (this.#background.push(job) > 1) return;
    this.#busySince = performance.now();
    if (this.#mayPoll && this.#wasBrief && !this.#isPolling) this.#pollAgain();
  }

  #pollAgain(): void {
    this.#isPolling = this.#background.length > 0 && this.#isBrief();
    if (this.#isPolling) setImmediate(() => (this.completeFinished(), this.#pollAgain()));
  }

  #isBrief(): boolean {
    return performance.now() - this.#busySince < BRIEF_MS;
  }

  /** Blocks. False if there is no job. */
  completeOldest(): boolean {
    const job = this.#background.shift();
    if (!job) return false;
    if (this.#background.length === 0) busyQueues.delete(this);
    this.#wasBrief = this.#isBrief();
    job.complete(() => this.owner.native.takeOldest());
    return true;
  }

  completeFinished(): void {
    while (this.#background.length > 0 && this.owner.native.oldestHasFinished()) this.completeOldest();
  }
}

type Outcome<Result> = { readonly result: Result } | { readonly error: DeviceError };

class QueuedJob<Result> implements Job<Result>, BackgroundJob {
  readonly #queue: JobQueue;
  readonly #work: Work<Result>;
  #outcome?: Outcome<Result>;
  #promise?: Promise<Result>;
  #notify?: (outcome: Outcome<Result>) => void;

  constructor(queue: JobQueue, work: Work<Result>) {
    this.#queue = queue;
    this.#work = work;
  }

  wait(): Result {
    while (!this.#outcome) {
      // Once no job is in the background, this one cannot have begun.
      if (!this.#queue.completeOldest()) this.complete(() => this.#work.begin(false));
    }
    if ('result' in this.#outcome) return this.#outcome.result;
    // The caller has the error now, so a promise that it no longer awaits must not end the process.
    this.#promise?.catch(() => undefined);
    throw this.#outcome.error;
  }

  settle(): Promise<Result> {
    return (this.#promise ??= new Promise((resolve, reject) => {
      this.#notify = (outcome) => ('result' in outcome ? resolve(outcome.result) : reject(outcome.error));
      if (this.#outcome) return this.#notify(this.#outcome);
      try {
        this.#work.begin(true);
        this.#queue.add(this);
      } catch (error) {
        this.#end(this.#failure(error));
      }
    }));
  }

  complete(takeResult: () => unknown): void {
    try {
      this.#end({ result: this.#work.succeed(takeResult()) });
    } catch (error) {
      this.#end(this.#failure(error));
    }
  }

  #failure(error: unknown): Outcome<Result> {
    this.#work.fail?.();
    return { error: this.#queue.owner.explain(error) };
  }

  #end(outcome: Outcome<Result>): void {
    this.#outcome = outcome;
    this.#notify?.(outcome);
  }
}
