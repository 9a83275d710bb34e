/** One translation: evaluates the function on stand-ins for its arguments, and packs up what that built. */
import { allOps, hoistOutermostHeads, isBuffer, type Func, type Op, type Origin, type Value } from '@squall/ir';
import type { UserFunction } from './contract.js';
import { Refusal, Site, tooLarge, unsupported } from './diagnostics.js';
import { Reads } from './evaluate/absence.js';
import { call } from './evaluate/calls.js';
import type { Env } from './evaluate/env.js';
import { closureOf } from './evaluate/functions.js';
import { NO_TALLIES, TALLIES } from './evaluate/tallies.js';
import type { Variant } from './host/binding.js';
import { Boundary, type BoundaryOptions } from './host/boundary.js';
import { DetachedError, isNative, sourceOf } from './host/guards.js';
import type { History } from './host/history.js';
import { Place } from './host/place.js';
import { ResultPlanner, type ResultPlan } from './host/results.js';
import { Lessons, RESTART } from './lessons.js';
import { Emitter } from './model/emitter.js';
import { Flow } from './model/flow.js';
import { Heap } from './model/heap.js';
import type { Host, Term } from './model/terms.js';

export function translate(
  fn: UserFunction,
  args: readonly unknown[],
  history: History,
  options: BoundaryOptions,
): Variant {
  const lessons = new Lessons();
  for (;;) {
    const ir = new Emitter();
    try {
      return attempt(fn, args, new Boundary(ir, lessons, history, options));
    } catch (error) {
      const refusal = error === RESTART ? undefined : toRefusal(error);
      // A refusal may be due to an assumption that is now known to be wrong.
      const isWiser = lessons.takeNotes() && refusal?.code !== 'LIMIT_EXCEEDED';
      if (refusal && !isWiser && lessons.has(TALLIES) && lessons.learn(NO_TALLIES)) continue;
      if (refusal && !isWiser) throw refusal.at(ir.origin);
    }
  }
}

function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof DetachedError) throw error;
  if (String(error).includes('Maximum call stack')) return tooLarge('The kernel is nested too deeply');
  return new Refusal('INTERNAL', 'Squall failed to translate this code', 'Please report it, with this kernel.', error);
}

function importArguments(boundary: Boundary, kernel: Host, args: readonly unknown[]): Term[] {
  const node = isNative(kernel.place.value) ? undefined : closureOf(boundary.ir, kernel).node;
  const params = node && 'params' in node ? node.params : [];
  const all = Place.ofArguments(boundary.steps, args);
  return args.map((_, at) => {
    const param = params[at]?.type === 'AssignmentPattern' ? params[at].left : params[at];
    const place = all.property(String(at));
    place.label = param?.type === 'Identifier' ? param.name : undefined;
    return boundary.import(place);
  });
}

/** Tells whether a buffer parameter may be written. A write through a variable counts for every buffer of its type. */
function findWrites(ops: readonly Op[], params: ReadonlyMap<Value, unknown>): (buffer: Value) => boolean {
  const written = new Set<Value | string>();
  for (const { kind, args } of ops) {
    if (kind !== 'store' && kind !== 'atomic') continue;
    written.add(params.has(args[0]) || args[0].op?.kind === 'alloc' ? args[0] : args[0].type);
  }
  return (buffer) => isBuffer(buffer.type) && (written.has(buffer) || written.has(buffer.type));
}

function usedPrologue(prologue: readonly Op[], ops: readonly Op[]): Op[] {
  const used = new Set<Value>();
  for (const { args } of ops) for (const arg of args) used.add(arg);
  for (const op of prologue) if (used.has(op.results[0])) for (const arg of op.args) used.add(arg);
  return prologue.filter((op) => used.has(op.results[0]));
}

function attempt(fn: UserFunction, args: readonly unknown[], boundary: Boundary): Variant {
  const { ir, lessons, inputs, traits } = boundary;
  const heap = new Heap(ir);
  const flow = new Flow(ir, heap);
  const loops = new Set<Origin>();
  const reads = new Reads(lessons);
  const env: Env = { ir, heap, flow, boundary, lessons, loops, reads };
  const kernel = boundary.fixed(fn, fn.name);
  const start = new Site({ fn, text: sourceOf(fn) }, 0);
  ir.origin = start;

  const label = {};
  const planner = new ResultPlanner(boundary);
  let result: ResultPlan = { form: 'constant', value: undefined };
  const body = flow.region([], () => {
    const returned = call(env, kernel, undefined, importArguments(boundary, kernel, args));
    ir.origin = start;
    if (traits.perWorkItem && returned !== undefined) {
      unsupported('A kernel that takes a KernelContext cannot return a value', 'Store the result in an array.');
    }
    result = planner.plan(returned);
    ir.exit(label, planner.results);
  });

  const ops = allOps(body.ops);
  reads.review(ops);
  lessons.restartIfNoted();
  const mayWrite = findWrites(ops, inputs);
  const copies = boundary.tables.seal(mayWrite);
  const params = [...inputs.keys()];
  const built: Func = {
    name: fn.name.replace(/^(bound )+/, '') || 'kernel',
    label,
    body: { params, ops: [...usedPrologue(ir.prologue, ops), ...body.ops] },
    results: planner.results.map(({ type }) => type),
  };
  const hoisted = traits.perWorkItem
    ? undefined
    : hoistOutermostHeads(built, (a, b) => a === b || !boundary.areArraysDisjoint());
  const func = hoisted ?? built;
  boundary.seal();
  const userLoops = ops.flatMap(({ origin }) => (origin && loops.has(origin) ? [origin] : []));
  const scalarFields = copies.length === 0 ? [] : boundary.scalarFields;
  return {
    translation: { func, loops: [...new Set(userLoops)], ...traits },
    argumentCount: args.length,
    steps: boundary.steps,
    relations: boundary.relations,
    inputs: [...inputs.values()],
    written: params.map(mayWrite),
    copies,
    scalarFields: scalarFields.map(({ owner, key }) => ({ slot: owner.guard(), key })),
    result,
  };
}
