import { types } from 'node:util';
import { KernelContext, toPlaceholder } from '@squall/core';
import { Translator } from '@squall/frontend';
import type { AccelerateOptions } from '../calls/options.js';
import { invoke } from '../calls/prepare.js';
import { boundCall, hasPlainArrays } from './bound-call.js';
import { gridFor, gridRemedy, watchGrid } from './grids.js';
import type { FunctionTaskSpec, PlanRequest } from './plan-request.js';
import type { BoundTask, TaskBinder } from './plan-task.js';

const always = (): boolean => true;

/** A function is not: it may be bound to an object. */
const isUnchanging = (arg: unknown): boolean =>
  Object(arg) !== arg || types.isTypedArray(toPlaceholder(arg)) || arg instanceof KernelContext;

export class FunctionTask implements TaskBinder {
  private translated?: { translator: Translator; uses: AccelerateOptions['uses'] };

  constructor(private readonly spec: FunctionTaskSpec) {}

  bind(request: PlanRequest, position: number): BoundTask {
    const { id, fn } = this.spec;
    const options = { ...request.options, grid: gridFor(request, id) };
    const { uses } = options;
    if (!this.translated || this.translated.uses !== uses)
      this.translated = { translator: new Translator(fn, { uses, freezeCaptures: true }), uses };
    const args = this.spec.args();
    const { translator } = this.translated;
    const call = translator.bind(args);
    const invocation = invoke(call, args, options, gridRemedy(id));
    const isVolatile = hasPlainArrays(call) || (call.usesSeed && options.seed === undefined);
    const gridMayBeStale = invocation.grid && watchGrid(request, id);
    const hasChanged = (): boolean => !translator.isStillBound(call, args) || gridMayBeStale?.() === true;
    const devices = options.raceChecks ? undefined : request.devices.get(id);
    const standsAlone = devices || options.raceChecks || invocation.grid || hasPlainArrays(call);
    return {
      ...boundCall(id, invocation, position, { devices, subject: fn }),
      mayBeStale: isVolatile ? always : args.every(isUnchanging) ? gridMayBeStale : hasChanged,
      joinable: standsAlone ? undefined : invocation,
    };
  }
}
