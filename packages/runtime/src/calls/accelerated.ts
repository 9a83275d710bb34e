import type { TypedArray } from '@squall/core';
import { Translator, type UserFunction } from '@squall/frontend';
import { launchPrinter } from '../execute/launch-printer.js';
import { ListPrinter } from '../execute/list-printer.js';
import { nanosecondsSince, newCounters, type Profile } from '../execute/profile.js';
import { printProfile, Profiler, summarize } from '../execute/profiler.js';
import { Stream } from '../execute/stream.js';
import type { Task } from '../execute/task.js';
import { runAsync, runSync, type Work } from '../execute/work.js';
import { Memory } from '../memory/memory.js';
import { observer } from '../observer.js';
import { explainTask, type Report } from './explain.js';
import { observedOptions, observedTask } from './observed.js';
import type { AccelerateOptions } from './options.js';
import { inputsOf, invoke, prepareTask, type Invocation } from './prepare.js';
import { isOnHost, runAndCopyBack } from './run-call.js';

const NOTHING = new Set<object>();

const idOf = ({ name }: UserFunction): string => String(name).replace(/^(bound )+/, '') || 'kernel';

/** A function that runs on a device. Each call copies in what it needs and copies back what it wrote. */
export class AcceleratedFunction {
  profile?: Profile;
  private readonly translator: Translator;
  private readonly options: AccelerateOptions;
  private readonly onLaunch = observer && launchPrinter(observer.prints, new WeakSet());
  private readonly printer = observer?.prints.printCommands ? new ListPrinter() : undefined;

  constructor(
    private readonly fn: UserFunction,
    options: AccelerateOptions,
  ) {
    this.options = observedOptions(idOf(fn), options);
    this.translator = new Translator(fn, { uses: options.uses });
  }

  async call(args: readonly unknown[]): Promise<unknown> {
    const invocation = this.invoke(args);
    return runAsync(this.execute(invocation, args), invocation.call.memory);
  }

  callSync(args: readonly unknown[]): unknown {
    const invocation = this.invoke(args);
    return runSync(this.execute(invocation, args), invocation.call.memory);
  }

  explain(args: readonly unknown[]): Report {
    return explainTask(this.prepare(this.invoke(args)));
  }

  /** `subject` is what to warn about. */
  private prepare(invocation: Invocation, subject?: object): Task {
    const task = prepareTask(invocation, inputsOf(invocation), subject);
    observer?.prepared(observedTask(idOf(this.fn), task, invocation));
    return task;
  }

  private invoke(args: readonly unknown[]): Invocation {
    return invoke(this.translator.bind(args), args, this.options, 'Pass one as the option grid.');
  }

  private *execute(bound: Invocation, args: readonly unknown[]): Work<unknown> {
    const start = performance.now();
    const { signal, profiler } = this.options;
    signal?.throwIfAborted();
    const invocation = this.translator.isOutdated(bound.call) ? this.invoke(args) : bound;
    const task = this.prepare(invocation, this.fn);
    const stream = new Stream({ profiler: profiler ? new Profiler() : undefined, printer: this.printer });
    stream.account = { task: task.program.func.name, counters: newCounters(task.device.description.id) };
    const [memory, written] = [new Memory(), new Set<TypedArray>()];
    // A call that is aborted copies nothing back.
    if (!signal) memory.budget.mayShare = () => true;
    try {
      const results = yield* stream.completing(
        runAndCopyBack({ memory, stream, written, signal, mayChange: isOnHost, onLaunch: this.onLaunch }, task),
      );
      this.profile = summarize([stream.account], nanosecondsSince(start), stream.observers.profiler);
      if (profiler === 'console') printProfile(this.profile);
      observer?.finished(this.profile);
      return invocation.call.finish(results, written);
    } finally {
      memory.releaseAllBut(NOTHING, stream);
    }
  }
}
