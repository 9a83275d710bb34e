/** Inlines calls. A tail call that comes back to its own function becomes a loop. */
import type * as es from 'acorn';
import { findBuiltin, refuseNative } from '../builtins/index.js';
import { Refusal, refuseSize, Site, unsupported } from '../diagnostics.js';
import { isNative } from '../host/guards.js';
import { LIMITS } from '../limits.js';
import { describe, typeName } from '../model/inspect.js';
import { repeat } from '../model/loops.js';
import { is, MISSING, type Bound, type Closure, type Host, type Term } from '../model/terms.js';
import { readBoundFunction } from '../source/index.js';
import { frameFor, type Activation, type Env, type Frame } from './env.js';
import { evaluate } from './expressions.js';
import { closureOf, isClass } from './functions.js';
import { enclose } from './jumps.js';
import { countRounds } from './loops.js';
import { bindElements } from './patterns.js';
import { elementsOf } from './sequences.js';
import { executeAll } from './statements.js';
import { assignedNames, namesIn, surveyFunction } from './survey.js';
import { declareAll } from './variables.js';

/** A tail call that depends on nothing at run time is inlined this many times before it becomes a loop. */
const UNROLLED_TAIL_CALLS = 16;
/** Code that passes a limit within so few levels of recursion is too large, and need not be endless. */
const SHALLOW_RECURSION = 8;

/** What `bind` was given, for a function from outside that has no source text. */
export function unbind({ boundary }: Env, { place }: Host): Bound {
  const binding = boundary.heldBy(place, 'binding', readBinding);
  const parts = (binding.value as unknown[] | undefined) ?? refuseNative(place);
  const [target, self, ...args] = parts.map((_, at) => {
    const part = binding.property(String(at), binding.reach);
    part.label = [place.label, 'this'][at];
    return boundary.import(part);
  });
  return { kind: 'bound', parts: [target, self, ...args] };
}

const bindings = new WeakMap<object, unknown[] | undefined>();

function readBinding(fn: unknown): unknown[] | undefined {
  if (!bindings.has(fn as object)) {
    const bound = readBoundFunction(fn as object);
    bindings.set(fn as object, bound && [bound.target, bound.thisValue, ...bound.args]);
  }
  return bindings.get(fn as object);
}

/** `syntax` is the call's node, where the user wrote one. */
export function call(env: Env, callee: Term, self: Term, args: readonly Term[], syntax?: es.Node): Term {
  return env.flow.dispatch(callee, (fn) => {
    if (is(fn, 'bound')) return call(env, fn.parts[0], fn.parts[1], [...fn.parts.slice(2), ...args], syntax);
    if (is(fn, 'closure')) return invoke(env, fn, self, args, syntax);
    if (!is(fn, 'host') || typeName(fn) !== 'function') return env.flow.fail(`Cannot call ${describe(fn)}`);
    const builtin = findBuiltin(fn.place.value as object);
    if (builtin) return env.flow.dispatch(self, (receiver) => builtin(env, args, receiver));
    return call(env, isNative(fn.place.value) ? unbind(env, fn) : closureOf(env.ir, fn), self, args, syntax);
  });
}

/** Inlines one of Squall's own functions, and leaves the place at the user's code. */
export function callAsBuiltin(env: Env, fn: (x: number) => number, argument: Term): Term {
  const { origin } = env.ir;
  const result = call(env, env.boundary.fixed(fn), undefined, [argument]);
  env.ir.origin = origin;
  return result;
}

const isSameFunction = (a: Closure, b: Closure): boolean =>
  a.node === b.node && a.scope === b.scope && a.unit.place === b.unit.place;

function isTailCall({ activation }: Env, callee: es.Function, syntax: es.Node | undefined): boolean {
  if (!activation || !syntax || isClass(activation.closure.node)) return false;
  const { returnedCalls, finalCalls } = surveyFunction(activation.closure.node);
  return returnedCalls.has(syntax) || (finalCalls.has(syntax) && !surveyFunction(callee).returnsValue);
}

/** The call of the same function that a chain of tail calls leads here from. */
function findLoopHead(caller: Activation | undefined, closure: Closure): Activation | undefined {
  if (!caller || isSameFunction(caller.closure, closure)) return caller;
  return caller.isTail ? findLoopHead(caller.outer, closure) : undefined;
}

/** How many calls of the function are under way. */
function timesActive(activation: Activation | undefined, closure: Closure): number {
  return activation ? Number(activation.closure.node === closure.node) + timesActive(activation.outer, closure) : 0;
}

export function invoke(env: Env, closure: Closure, self: Term, args: readonly Term[], syntax?: es.Node): Term {
  const { ir, flow, lessons, activation: outer } = env;
  const { node, unit } = closure;
  if (isClass(node)) return flow.fail('A class cannot be called without new');
  const { origin } = ir;
  const site = outer && origin;
  if (node.async || node.generator) refuseSuspending(node);
  const loopLesson = (start: Site | undefined): string => `tail ${start?.key} ${node.start}`;

  const isTail = isTailCall(env, node, syntax);
  const head = isTail ? findLoopHead(outer, closure) : undefined;
  head?.again?.(self, args);
  if (head && (head.branches !== flow.branches || head.depth > UNROLLED_TAIL_CALLS)) {
    let first = head;
    for (
      let call: Activation | undefined = head;
      call;
      call = call.isTail ? findLoopHead(call.outer, closure) : undefined
    ) {
      first = call;
    }
    lessons.require(loopLesson(first.site));
  }

  const activation = { closure, site, outer, isTail, depth: (outer?.depth ?? 0) + 1, branches: flow.branches };
  try {
    if (activation.depth > LIMITS.callDepth) refuseSize(`Calls are nested more than ${LIMITS.callDepth} deep`);
    if (lessons.isEmpty || !lessons.has(loopLesson(site))) return runBody(env, activation, self, args);
    ir.origin = new Site(unit.source, node.start, site);
    return runAsLoop(env, activation, self, args);
  } catch (error) {
    const isTooLarge = error instanceof Refusal && error.code === 'LIMIT_EXCEEDED';
    if (!isTooLarge || timesActive(outer, closure) < SHALLOW_RECURSION) throw error;
    ir.origin = origin;
    throw new Refusal(
      'RECURSION',
      `${node.id?.name ?? 'This function'} calls itself, and how deeply is not known until the kernel runs`,
      'Make the call the last thing that the function does, or write a loop with a typed array as its stack.',
    );
  }
}

function refuseSuspending(node: es.Function): never {
  if (node.async)
    unsupported('A kernel cannot be async, or call an async function', 'Await on the host, and pass the result in.');
  unsupported('A kernel cannot use a generator', 'Write a loop, or a function that takes a callback.');
}

function runAsLoop(env: Env, activation: Activation, self: Term, args: readonly Term[]): Term {
  const { heap, flow, ir } = env;
  const { origin } = ir;
  const pending = heap.cell(heap.tuple([self, ...args]));
  const rounds = countRounds(env);
  const result = repeat(flow, { written: [pending, ...rounds.cells] }, (exit) => {
    const round = rounds.begin(env);
    flow.block((next) => {
      const again = (receiver: Term, operands: readonly Term[]): never => {
        heap.write(pending, heap.tuple([receiver, ...operands]));
        return flow.jump(next);
      };
      return flow.dispatch(pending.value, (tuple) => {
        const [receiver, ...operands] = elementsOf(env, tuple);
        return flow.jump(exit, runBody(round, { ...activation, again }, receiver, operands));
      });
    });
  });
  ir.origin = activation.site ?? origin;
  return result;
}

const mentionsArguments = ({ unit, node }: Closure): boolean =>
  unit.source.text.slice(node.start, node.end).includes('arguments');

/** In sloppy mode, an assignment to a parameter changes `arguments` too. */
function rejectLinkedArguments({ unit: { source }, node }: Closure): void {
  const { params, body, start, end } = node as es.Function;
  const isSloppy = Object.hasOwn(source.fn, 'caller') && !source.text.includes('use strict');
  if (!isSloppy || !/\barguments\b(?!\.length)/.test(source.text.slice(start, end))) return;
  if (
    params.every(({ type }) => type === 'Identifier') &&
    params.flatMap(namesIn).some((name) => assignedNames(body).has(name))
  ) {
    unsupported(
      'Outside strict mode, a function in a kernel cannot both assign to a parameter and use arguments',
      "Add 'use strict', or use a rest parameter.",
    );
  }
}

function enterFunction(env: Env, activation: Activation, self: Term, args: readonly Term[]): Frame {
  const { heap } = env;
  const node = activation.closure.node as es.AnyNode & es.Function;
  const scope = heap.struct('scope', activation.closure.scope);
  const frame: Frame = frameFor(env, activation, scope);
  if (node.type !== 'ArrowFunctionExpression') {
    heap.initialise(scope, 'this', self);
    if (mentionsArguments(activation.closure)) {
      rejectLinkedArguments(activation.closure);
      heap.initialise(scope, 'arguments', heap.tuple(args));
    }
  }
  for (const name of node.params.flatMap(namesIn)) heap.initialise(scope, name, MISSING);
  bindElements(frame, node.params, args);
  for (const name of surveyFunction(node).variables)
    if (!scope.fields.has(name)) heap.initialise(scope, name, undefined);
  return frame;
}

function runBody(env: Env, activation: Activation, self: Term, args: readonly Term[]): Term {
  const { body } = activation.closure.node as es.Function;
  // Variables are made inside the block, so that its exits have none of them to join.
  return env.flow.block((target) => {
    const frame = enterFunction(env, activation, self, args);
    if (body.type !== 'BlockStatement') return evaluate(frame, body);
    declareAll(frame, body);
    const last = body.body.at(-1);
    const inner = enclose(frame, 'return', target);
    // A jump unwinds the stack, which is slow, and a return at the very end needs none.
    if (last?.type !== 'ReturnStatement') return executeAll(inner, body.body);
    executeAll(inner, body.body.slice(0, -1));
    return last.argument ? evaluate(inner, last.argument) : undefined;
  });
}
