/** A section is the part of a function that one launch runs: a loop, or the whole body of a `KernelContext` kernel. */
import { Flow } from '../analysis/flow.js';
import { Builder, newValue } from '../builder.js';
import { enclose, type DeferredJump } from '../enclose.js';
import { outlivesItsIteration } from '../lower/lower-memory.js';
import { splitValues } from '../lower/split-values.js';
import type { Func, Op, Value } from '../nodes.js';
import { isSpeculatable } from '../ops.js';
import { simplify } from '../phases/simplify.js';
import { rewriteFunc } from '../rewriter.js';
import { isBuffer, type Type } from '../types.js';
import { allOps, definedValues, freeValues } from '../walk.js';

export interface Section {
  /** Ops for the host to evaluate first. They depend on nothing that varies, so they are computed once, as in Node. */
  readonly prelude: readonly Op[];
  /** The host's values, one for each parameter. */
  readonly inputs: readonly Value[];
  /** It gives a buffer as the position of the parameter that holds it. */
  readonly func: Func;
  readonly resultTypes: readonly Type[];
  /** The host's values that the first results define. */
  readonly outputs: readonly Value[];
  readonly jumps: readonly DeferredJump<number>[];
  readonly perWorkItem: boolean;
  /** The inputs that nothing reads after it. */
  readonly transient?: readonly Value[];
  /** The outputs of which the host gets only the low 64 bits. */
  readonly wrapped?: ReadonlySet<Value>;
  /** If its loop stands for several: how many of its levels must be parallel, for it to take their place. */
  readonly fusedLevels?: number;
}

/** OpenCL promises only 1,024 bytes of arguments. */
const MAX_INPUTS = 96;

function splitOffPrelude(ops: readonly Op[], isEligible: (op: Op) => boolean): { prelude: Op[]; inputs: Value[] } {
  const varying = definedValues(ops);
  const prelude: Op[] = [];
  const inputs = new Set<Value>();
  for (const op of allOps(ops)) {
    if (op.kind === 'const' || (isEligible(op) && !op.args.some((arg) => varying.has(arg)))) {
      prelude.push(op);
      varying.delete(op.results[0]);
    } else {
      for (const arg of op.args) if (!varying.has(arg) && arg.op?.kind !== 'const') inputs.add(arg);
    }
  }
  return { prelude, inputs: [...inputs] };
}

/** Whether an array that the function allocates is needed beyond the iteration or launch that made it. */
function keepsAllocation(func: Func): boolean {
  const flow = new Flow(func);
  const isReturned = flow.returned.some((value) => isBuffer(value.type) && flow.roots(value).some(({ op }) => op));
  return isReturned || flow.ops.some((op) => op.kind === 'alloc' && outlivesItsIteration(flow, op));
}

function returnBuffersByPosition(func: Func): Func {
  if (!func.results.some(isBuffer)) return func;
  const tagged = splitValues(func, {
    halves: (type) => (isBuffer(type) ? [type, 'number'] : undefined),
    param: (param, build) => [param, build.constant('number', func.body.params.indexOf(param))],
    rewrite(op, args, build) {
      const untagged = args.map((arg) => ('type' in arg ? arg : arg[0]));
      const types = op.results.map(({ type }) => type);
      const results = build.emit(op, untagged, types);
      return op.kind === 'alloc' ? [[results[0], build.constant('number', -1)]] : results;
    },
  });
  const scalarsOnly = rewriteFunc(tagged, (op, rewriter) => {
    if (op.kind !== 'exit' || op.target !== func.label) return undefined;
    return rewriter.copy(
      op,
      rewriter.args(op).filter(({ type }) => !isBuffer(type)),
    );
  });
  return { ...scalarsOnly, results: tagged.results.filter((type) => !isBuffer(type)) };
}

/** Does what `simplify` does, perhaps from a cache. */
type Tidy = (func: Func) => Func;

function outline(
  name: string,
  ops: readonly Op[],
  outputs: readonly Value[],
  perWorkItem: boolean,
  tidy: Tidy,
  wrapped?: ReadonlySet<Value>,
): Section | undefined {
  let { prelude, inputs } = splitOffPrelude(ops, (op) => op.kind !== 'threadId' && isSpeculatable(op));
  if (inputs.length > MAX_INPUTS) ({ prelude, inputs } = splitOffPrelude(ops, (op) => op.kind === 'length'));
  const hoisted = new Set(prelude.filter(({ kind }) => kind !== 'const'));
  const params = inputs.map(({ type, name, op }) => newValue(type, name ?? nameOfLength(op)));

  const build = new Builder();
  const label = {};
  let enclosed!: ReturnType<typeof enclose>;
  const body = build.region(params, () => {
    enclosed = enclose(build, {
      ops,
      outputs,
      anyBuffer: (type) =>
        params.find((param) => param.type === type) ??
        build.emit({ kind: 'alloc' }, [build.constant('number', 0)], [type])[0],
      prepare(rewriter) {
        rewriter.bind(inputs, params);
        rewriter.ops(freeValues(ops).flatMap(({ op }) => (op?.kind === 'const' ? [op] : [])));
        // One value for each id, so that a test of it in one branch says something of its uses in another.
        rewriter.ops(allOps(ops).filter(({ kind }) => kind === 'threadId'));
      },
      rewrite: () => (op) => (hoisted.has(op) ? [] : undefined),
    });
    const results = enclosed.results.map((result, at) =>
      wrapped?.has(outputs[at]) ? build.convert(build.convert(result, 'u64'), 'bigint') : result,
    );
    build.exit(label, perWorkItem ? [] : results);
  });
  const resultTypes = perWorkItem ? [] : enclosed.results.map(({ type }) => type);
  const func = tidy({ name, label, body, results: resultTypes });
  if (!perWorkItem && keepsAllocation(func)) return undefined;
  const jumps = perWorkItem ? [] : enclosed.jumps;
  return { prelude, inputs, func: returnBuffersByPosition(func), resultTypes, outputs, jumps, perWorkItem };
}

const nameOfLength = (op: Op | undefined): string | undefined =>
  op?.kind === 'length' ? `${op.args[0].name ?? 'array'}Length` : undefined;

/**
 * Gives nothing for a loop that the host has to run, because it makes arrays that outlive their iteration. Of the results
 * that are `wrapped`, the host gets only the low 64 bits.
 */
export function outlineLoop(
  name: string,
  loop: Op,
  transient?: readonly Value[],
  tidy: Tidy = simplify,
  wrapped?: ReadonlySet<Value>,
): Section | undefined {
  const section = outline(name, [loop], loop.results, false, tidy, wrapped);
  return section && { ...section, transient, wrapped };
}

/** The section of a loop with other ops around it, which leave `outputs` for the host. */
export const outlineAround = (own: Section, ops: readonly Op[], outputs: readonly Value[], tidy: Tidy): Section => ({
  ...own,
  ...outline(own.func.name, ops, outputs, false, tidy, own.wrapped)!,
});

export const outlineWorkItem = (func: Func, tidy: Tidy = simplify): Section =>
  outline(func.name, func.body.ops, [], true, tidy)!;
