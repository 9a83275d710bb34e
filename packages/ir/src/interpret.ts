/** The reference semantics of the IR, before and after lowering. It is written to be plainly right, not to be fast. */
import { KernelError, type KernelErrorCode, type TypedArray } from '@squall/core';
import { convertScalar, evaluatePure, isIndex, passesTest } from './evaluate.js';
import { formatText, outOfBoundsText } from './messages.js';
import type { Axis, Func, Op, OpOf, Region, ThreadQuery, Value } from './nodes.js';
import { isJump, isPure } from './ops.js';
import {
  ELEMENTS,
  elementOf,
  elementOfArray,
  isBuffer,
  isFloat,
  type Scalar,
  type ScalarType,
  type Type,
} from './types.js';

/** What a value holds while a function runs. */
export type Datum = Scalar | TypedArray;

export interface InterpretOptions {
  /** Takes each line that a `log` prints. By default, `console.log` does. */
  log?(line: string): void;
  /** The place of the one work-item that runs. By default it is alone in its grid. A `shuffle` gives its own value. */
  threadId?(query: ThreadQuery, axis: Axis): number;
  /** Throws once all loops together have iterated more often than this. */
  readonly maxIterations?: number;
}

/** A terminator on the way to its target. */
interface Jump {
  readonly op: OpOf<'exit' | 'continue'>;
  readonly values: Datum[];
}

/** An op either gives its results or jumps past itself. */
type Outcome = Datum[] | Jump;

type Cells = { [index: number]: Scalar; readonly length: number };

const aloneInGrid = (query: ThreadQuery): number => (['local', 'group', 'global'].includes(query) ? 0 : 1);

function fault(op: Op & { readonly hint?: string }, code: KernelErrorCode, message: string): never {
  throw new KernelError(code, message, { location: op.origin?.locate(), hint: op.hint });
}

function viewAs(source: TypedArray, type: Type): TypedArray {
  if (elementOfArray(source) === elementOf(type)) return source;
  const { array, bytes } = ELEMENTS[elementOf(type)];
  return new array(source.buffer, source.byteOffset, Math.floor(source.byteLength / bytes));
}

/** The cells and the first index of an access to `lanes` elements. */
function address(op: Op, [buffer, position]: readonly Datum[], lanes: number): [Cells, number] {
  const [cells, index] = [buffer as Cells, Number(position)];
  if (!isIndex(index, cells.length - lanes + 1)) {
    const name = op.args[0].name ?? 'a buffer';
    throw new Error(`An unchecked ${op.kind} at index ${index} is outside ${name}, whose length is ${cells.length}`);
  }
  if (index % lanes !== 0) throw new Error(`A ${op.kind} of ${lanes} lanes is misaligned at index ${index}`);
  return [cells, index];
}

/** Gives the old element. */
export function applyAtomic(op: OpOf<'atomic'>, args: readonly Datum[]): Scalar {
  const [cells, index] = address(op, args, 1);
  const old = cells[index];
  if (op.operator === 'load') return old;
  const element = elementOf(op.args[0].type);
  const converted: Cells = new ELEMENTS[element].array(1);
  converted[0] = args[2] as Scalar;
  const operand = converted[0];
  if (op.operator === 'compareExchange') {
    // Hardware compares bits, so a NaN matches itself and the zeros differ.
    if (Object.is(old, operand)) cells[index] = args[3] as Scalar;
  } else if (op.operator === 'exchange') {
    cells[index] = operand;
  } else {
    const type = isFloat(element) ? 'f64' : ELEMENTS[element].register;
    cells[index] = evaluatePure(op.operator, [old, operand], type, type);
  }
  return old;
}

class Interpreter {
  private readonly values = new Map<Value, Datum>();
  private iterations = 0;

  constructor(private readonly options: InterpretOptions) {}

  /** Calls never recurse, so all of them can share one table of values. */
  call(func: Func, inputs: readonly Datum[]): Datum[] {
    return this.region(func.body, inputs).values;
  }

  private bind(values: readonly Value[], data: readonly Datum[]): void {
    values.forEach((value, index) => this.values.set(value, data[index]));
  }

  private region({ params, ops }: Region, inputs: readonly Datum[]): Jump {
    this.bind(params, inputs);
    for (const op of ops) {
      const args = op.args.map((arg) => this.values.get(arg)!);
      const outcome = this.op(op, args);
      if (!Array.isArray(outcome)) return outcome;
      this.bind(op.results, outcome);
    }
    throw new Error('A region ended without a terminator');
  }

  private iterate(loop: Op, inputs: readonly Datum[]): Jump {
    const { maxIterations = Infinity } = this.options;
    if (++this.iterations > maxIterations) throw new Error(`Loops iterated more than ${maxIterations} times`);
    return this.region(loop.regions[0], inputs);
  }

  private op(op: Op, args: Datum[]): Outcome {
    const scalars = args as Scalar[];
    if (isPure(op)) return [evaluatePure(op.kind, scalars, op.args[0].type, op.results[0].type)];
    if (isJump(op)) return { op, values: args };
    switch (op.kind) {
      case 'const':
        return [op.value];
      case 'length':
        return [(args[0] as TypedArray).length];
      case 'checkIndex':
        if (isIndex(Number(args[0]), Number(args[1]))) return [args[0]];
        return fault(op, 'OUT_OF_BOUNDS', formatText(outOfBoundsText(op.array), scalars));
      case 'load': {
        const [cells, index] = address(op, args, op.results.length);
        return op.results.map((_, lane) => cells[index + lane]);
      }
      case 'store': {
        const [cells, index] = address(op, args, args.length - 2);
        scalars.slice(2).forEach((element, lane) => (cells[index + lane] = element));
        return [];
      }
      case 'atomic':
        return [applyAtomic(op, args)];
      case 'alloc':
        return [new ELEMENTS[elementOf(op.results[0].type)].array(Number(args[0]))];
      case 'reinterpret':
        return [viewAs(args[0] as TypedArray, op.results[0].type)];
      case 'barrier':
        return [];
      case 'threadId':
        return [(this.options.threadId ?? aloneInGrid)(op.query, op.axis)];
      case 'shuffle':
        return [args[0]];
      case 'log':
        (this.options.log ?? console.log)(formatText(op.text, scalars));
        return [];
      case 'call':
        return this.call(op.callee, args);
      case 'block':
      case 'if': {
        const jump = this.region(op.regions[op.kind === 'if' && !args[0] ? 1 : 0], []);
        return jump.op.target === op.label ? jump.values : jump;
      }
      case 'loop':
        return this.loop(op, args);
      case 'for':
        return this.for(op, args);
      case 'parallel':
        return this.parallel(op, scalars.slice(0, op.rank), [], args.slice(op.rank));
      case 'fault':
        return fault(op, op.code, formatText(op.text, scalars));
      default:
        throw new TypeError(`The interpreter runs one lane of one work-item, and so no ${op.kind}`);
    }
  }

  private loop(op: OpOf<'loop'>, carried: Datum[]): Outcome {
    for (;;) {
      const jump = this.iterate(op, carried);
      if (jump.op.target !== op.label) return jump;
      if (jump.op.kind === 'exit') return jump.values;
      carried = jump.values;
    }
  }

  private for(op: OpOf<'for'>, args: readonly Datum[]): Outcome {
    const [start, end, step] = args as readonly Scalar[];
    const { type } = op.args[0];
    let carried = args.slice(3);
    for (let at = start; passesTest(op.test, at, end); at = evaluatePure('add', [at, step], type, type)) {
      const jump = this.iterate(op, [at, ...carried]);
      if (jump.op.target !== op.label) return jump;
      carried = jump.values;
    }
    return carried;
  }

  /** All the iterations are one set, run in order, so nothing is left to combine. */
  private parallel(op: OpOf<'parallel'>, counts: readonly Scalar[], outer: Scalar[], totals: Datum[]): Datum[] {
    const depth = outer.length;
    if (depth === op.rank) return this.iterate(op, [...outer, ...totals]).values;
    for (let at = 0; at < Number(counts[depth]); at++) {
      totals = this.parallel(op, counts, [...outer, convertScalar(at, op.args[depth].type as ScalarType)], totals);
    }
    return totals;
  }
}

/** A scalar is converted to its parameter's type, and an array's bytes are viewed as its parameter's elements. */
function admit(input: Datum, { type }: Value, position: number): Datum {
  if (typeof input !== 'object' && !isBuffer(type)) return convertScalar(input, type as ScalarType);
  if (typeof input !== 'object' || !isBuffer(type)) throw new TypeError(`Input ${position} must be a ${type}`);
  return viewAs(input, type);
}

/**
 * Runs a function as a single work-item, changing the arrays among its inputs in place.
 *
 * @throws KernelError for a `fault` or a failed `checkIndex`.
 * @throws Error for an unchecked access outside its buffer, which is a fault of the compiler's.
 */
export function interpret(func: Func, inputs: readonly Datum[], options: InterpretOptions = {}): Datum[] {
  const { params } = func.body;
  if (inputs.length !== params.length) {
    throw new TypeError(`${func.name} takes ${params.length} inputs, but was given ${inputs.length}`);
  }
  const admitted = inputs.map((input, position) => admit(input, params[position], position));
  return new Interpreter(options).call(func, admitted);
}
