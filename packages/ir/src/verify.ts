/** Checks the invariants that `nodes.ts` and `ops.ts` state. */
import { convertScalar } from './evaluate.js';
import { MATRIX_ELEMENTS } from './matrices.js';
import type { Func, Label, Op, OpOf, Region, Value } from './nodes.js';
import { isPure, isTerminator, PURE_OPS, type PureKind, type PureOpInfo } from './ops.js';
import { printOp, withCallees } from './text/print.js';
import {
  bitsOf,
  ELEMENTS,
  elementOf,
  isBuffer,
  isFloat,
  isInteger,
  isSigned,
  isVector,
  laneOf,
  lanesOf,
  shapedLike,
  sourceTypeOf,
  spaceOf,
  type Type,
} from './types.js';

/** The types that each kind of jump to a label passes. A jump that the label does not take is absent. */
interface LabelTypes {
  readonly exit?: readonly Type[];
  readonly continue?: readonly Type[];
}

const REGION_COUNTS: Partial<Record<Op['kind'], number>> = { block: 1, if: 2, loop: 1, for: 1, parallel: 2 };
const INDEX_TYPES: readonly Type[] = ['number', 'i32', 'i64'];
const VECTOR_BYTES = 16;

const typesOf = (values: readonly Value[]): Type[] => values.map(({ type }) => type);
const isCount = (type: Type): boolean => type === 'number' || isInteger(type);

class Verifier {
  private readonly defined = new Set<Value | Label>();
  private readonly visible = new Set<Value>();
  private labels = new Map<Label, LabelTypes>();
  private current?: Op;

  constructor(private readonly func: Func) {}

  run(): void {
    const { label, body, results } = this.func;
    this.defined.add(label);
    this.region(body, typesOf(body.params), label, { exit: results });
  }

  private fail(problem: string): never {
    const place = this.current ? ` at \`${printOp(this.func, this.current)}\`` : '';
    throw new Error(`Invalid IR in ${this.func.name}${place}: ${problem}`);
  }

  private check(condition: boolean, problem: string): asserts condition {
    if (!condition) this.fail(problem);
  }

  private expect(what: string, values: readonly Value[], types: readonly Type[]): void {
    if (values.length === types.length && values.every((value, index) => value.type === types[index])) return;
    this.fail(`${what} must be (${types.join(', ')}), but are (${typesOf(values).join(', ')})`);
  }

  private signature(op: Op, args: readonly Type[], results: readonly Type[]): void {
    this.expect('the arguments', op.args, args);
    this.expect('the results', op.results, results);
  }

  private define(values: readonly Value[], op: Op | undefined): void {
    for (const value of values) {
      this.check(!this.defined.has(value), 'a value is defined twice');
      this.check(value.op === op, op ? 'a result does not point back at its op' : 'a parameter points at an op');
      this.defined.add(value);
      this.visible.add(value);
    }
  }

  private region({ params, ops }: Region, paramTypes: readonly Type[], label: Label, types: LabelTypes): void {
    const owner = this.current;
    this.expect("a region's parameters", params, paramTypes);
    this.check(ops.length > 0 && isTerminator(ops[ops.length - 1]), 'a region does not end in a terminator');
    this.labels.set(label, types);
    this.define(params, undefined);
    ops.forEach((op, index) => {
      this.current = op;
      this.check(!isTerminator(op) || index === ops.length - 1, 'a terminator is not the last op of its region');
      this.op(op);
    });
    for (const param of params) this.visible.delete(param);
    for (const op of ops) for (const result of op.results) this.visible.delete(result);
    this.labels.delete(label);
    this.current = owner;
  }

  private op(op: Op): void {
    op.args.forEach((arg, index) => {
      if (!this.visible.has(arg)) this.fail(`argument ${index} is not in scope`);
    });
    const regionCount = REGION_COUNTS[op.kind] ?? 0;
    if (op.regions.length !== regionCount) this.fail(`it must have ${regionCount} regions`);
    if (isPure(op)) this.pure(op);
    else if ('label' in op) this.control(op);
    else this.simple(op);
    this.define(op.results, op);
  }

  private pure(op: OpOf<PureKind>): void {
    const { arity, types, result }: PureOpInfo = PURE_OPS[op.kind];
    if (op.args.length !== arity || op.results.length !== 1) this.fail(`it must have ${arity} operands and one result`);
    const shape = op.args[arity - 1].type;
    if (types === 'any') {
      const condition = isVector(op.args[0].type) ? shapedLike(shape, 'bool') : 'bool';
      return this.signature(op, [condition, shape, shape], [shape]);
    }
    const [type, stated] = [laneOf(shape), laneOf(op.results[0].type)];
    if (!(types as readonly Type[]).includes(type)) this.fail(`${op.kind} is not defined on ${type}`);
    const resultType = result === 'stated' ? stated : result === 'bool' ? 'bool' : type;
    this.signature(op, Array<Type>(arity).fill(shape), [shapedLike(shape, resultType)]);
    if (op.kind === 'convert') this.check(stated !== 'bool' && !isBuffer(stated), 'the result must be numeric');
    if (op.kind === 'bitcast') {
      const [float, integer] = isFloat(type) ? [type, stated] : [stated, type];
      const isPair = isFloat(float) && isInteger(integer) && bitsOf(float) === bitsOf(integer);
      this.check(isPair, 'it must be between a float and an integer of the same width');
    }
  }

  private control(op: Op & { readonly label: Label }): void {
    const { label, args, regions } = op;
    this.check(!this.defined.has(label), 'its label is defined twice');
    this.defined.add(label);
    const results = typesOf(op.results);
    if (op.kind === 'loop') {
      this.region(regions[0], typesOf(args), label, { exit: results, continue: typesOf(args) });
    } else if (op.kind === 'for') {
      const counter = args[0]?.type ?? 'number';
      this.check(counter !== 'bool' && !isBuffer(counter), 'the counter must be numeric');
      this.expect('the arguments', args, [counter, counter, counter, ...results]);
      this.region(regions[0], [counter, ...results], label, { continue: results });
    } else if (op.kind === 'parallel') {
      const counters = typesOf(args.slice(0, op.rank));
      const isCounted = op.rank >= 1 && counters.length === op.rank && counters.every(isCount);
      this.check(isCounted, 'it must have a number or integer count for each of one or more dimensions');
      this.expect('the arguments', args, [...counters, ...results]);
      const outer = this.labels;
      this.region(regions[0], [...counters, ...results], label, { continue: results });
      this.labels = new Map();
      this.region(regions[1], [...results, ...results], label, { exit: results });
      this.labels = outer;
    } else {
      this.expect('the arguments', args, op.kind === 'if' ? ['bool'] : []);
      for (const region of regions) this.region(region, [], label, { exit: results });
    }
  }

  private simple(op: Exclude<Op, { kind: PureKind } | { label: Label }>): void {
    const { args, results } = op;
    const resultType: Type | undefined = results[0]?.type;
    switch (op.kind) {
      case 'const':
        this.check(results.length === 1 && args.length === 0, 'it must have no arguments and one result');
        this.check(!isBuffer(resultType) && !isVector(resultType), 'a constant must be a scalar');
        return this.check(Object.is(convertScalar(op.value, resultType), op.value), 'the value is not one of its type');
      case 'length':
        this.check(args.length === 1 && isBuffer(args[0].type), 'it must have one argument, a buffer');
        this.check(this.func.body.params.includes(args[0]), 'the buffer must be a parameter of the function');
        return this.expect('the results', results, ['number']);
      case 'checkIndex':
        return this.signature(op, ['number', 'number'], ['number']);
      case 'load':
        this.check(args.length === 2, 'it must have a buffer and an index');
        return this.access(op, results, results.length);
      case 'store':
        this.expect('the results', results, []);
        return this.access(op, args.slice(2), args.length - 2);
      case 'atomic':
        return this.atomic(op);
      case 'alloc':
        this.check(args.length === 1 && isCount(args[0].type), 'it must have one argument, a number or an integer');
        return this.check(results.length === 1 && isBuffer(resultType), 'it must have one result, a buffer');
      case 'reinterpret':
        this.check(args.length === 1 && isBuffer(args[0].type), 'it must have one argument, a buffer');
        this.check(results.length === 1 && isBuffer(resultType), 'it must have one result, a buffer');
        return this.check(spaceOf(resultType) === spaceOf(args[0].type), 'it must keep the address space');
      case 'barrier':
        return this.signature(op, [], []);
      case 'threadId':
        if (resultType === 'u32') return this.signature(op, [], ['u32']);
        return this.signature(op, args.length > 0 ? ['number'] : [], ['number']);
      case 'shuffle':
        this.check(isInteger(resultType) || isFloat(resultType), 'the value must be an integer or a float');
        return this.signature(op, [resultType, 'u32'], [resultType]);
      case 'subgroup': {
        this.check(
          isInteger(resultType) || isFloat(resultType) || resultType === 'number',
          'the result must be numeric',
        );
        const operand = op.operator === 'ballot' ? 'bool' : resultType;
        const lane = args[1]?.type === 'number' ? 'number' : 'u32';
        return this.signature(op, op.operator === 'shuffle' ? [operand, lane] : [operand], [resultType]);
      }
      case 'loadMatrix':
      case 'multiplyMatrices':
      case 'storeMatrix':
        return this.matrix(op);
      case 'copyAsync': {
        const element = elementOf(args[0].type);
        const [to, from] = [args[1], args[3]].map((index) => (INDEX_TYPES.includes(index?.type) ? index.type : 'i32'));
        return this.signature(op, [`local<${element}>`, to, `global<${element}>`, from, 'bool'], []);
      }
      case 'awaitCopies':
        return this.signature(op, [], []);
      case 'assembly':
        return this.check(!typesOf([...args, ...results]).some(isBuffer), 'its values must be scalars');
      case 'address':
        this.check(args.length === 2 && isBuffer(args[0].type) && isSigned(args[1].type), 'it must have an element');
        return this.expect('the results', results, [spaceOf(args[0].type) === 'local' ? 'u32' : 'u64']);
      case 'knowsPrefix':
        return this.signature(op, [], ['bool']);
      case 'splat':
      case 'laneIds':
      case 'extract':
      case 'insert':
      case 'permute':
      case 'anyLane':
      case 'loadLanes':
      case 'storeLanes':
        return this.lanes(op);
      case 'log':
      case 'fault':
        this.check(op.text.length === args.length + 1, 'its text must have one more string than it has values');
        this.check(!typesOf(args).some(isBuffer), 'its values must be scalars');
        return this.expect('the results', results, []);
      case 'call':
        return this.signature(op, typesOf(op.callee.body.params), op.callee.results);
      case 'exit':
      case 'continue': {
        const target = this.labels.get(op.target);
        this.check(target !== undefined, 'its target does not enclose it, or is outside a combiner that does');
        const types = target[op.kind];
        if (!types) this.fail(`its target takes no ${op.kind} here`);
        return this.signature(op, types, []);
      }
      default:
        this.fail(`there is no op ${(op satisfies never as Op).kind}`);
    }
  }

  /** How many registers a matrix has depends on the size of the subgroup. */
  private matrix(op: OpOf<'loadMatrix' | 'multiplyMatrices' | 'storeMatrix'>): void {
    const { stored, register, total } = MATRIX_ELEMENTS[op.shape.element];
    const each = (count: number, type: Type): Type[] => Array<Type>(Math.max(count, 1)).fill(type);
    const [args, results] = [op.args.length, op.results.length];
    const index = op.args[1]?.type === 'number' ? 'number' : 'i32';
    if (op.kind === 'loadMatrix') return this.signature(op, [`local<${stored}>`, index], each(results, register));
    if (op.kind === 'storeMatrix') return this.signature(op, [`local<${total}>`, 'i32', ...each(args - 2, total)], []);
    this.signature(op, [...each(args - results, register), ...each(results, total)], each(results, total));
  }

  private lanes(op: Op): void {
    const { args } = op;
    const vector = (op.kind === 'storeLanes' ? args[2] : [...op.results, ...args].find(({ type }) => isVector(type)))
      ?.type;
    this.check(vector !== undefined && isVector(vector), 'it must have a vector');
    const [lane, mask] = [laneOf(vector), shapedLike(vector, 'bool')];
    if (op.kind === 'splat') return this.signature(op, [lane], [vector]);
    if (op.kind === 'laneIds') return this.signature(op, [], [isInteger(lane) ? vector : shapedLike(vector, 'i32')]);
    if (op.kind === 'extract') return this.signature(op, [vector, 'i32'], [lane]);
    if (op.kind === 'insert') return this.signature(op, [vector, 'i32', lane], [vector]);
    if (op.kind === 'anyLane') return this.signature(op, [mask], ['bool']);
    if (op.kind === 'permute') {
      const fits = op.picks.length === lanesOf(vector) && op.picks.every((pick) => pick < 2 * op.picks.length);
      this.check(fits, 'it must pick one of the lanes for each of its own');
      return this.signature(op, [vector, vector], [vector]);
    }
    const [buffer, index] = typesOf(args);
    this.check(args.length >= 2 && isBuffer(buffer), 'the first argument must be a buffer');
    this.check(isSigned(laneOf(index)), 'the index must be of i32 or i64');
    const elements = shapedLike(vector, ELEMENTS[elementOf(buffer)].register);
    const address = [buffer, isVector(index) ? shapedLike(vector, laneOf(index)) : index];
    const plain = op.kind === 'loadLanes' ? address : [...address, elements];
    this.signature(
      op,
      args.length > plain.length ? [...plain, mask] : plain,
      op.kind === 'loadLanes' ? [elements] : [],
    );
  }

  private access({ args: [buffer, index] }: Op, elements: readonly Value[], lanes: number): void {
    this.check(lanes >= 1, 'it must access at least one element');
    this.check(isBuffer(buffer.type), 'the first argument must be a buffer');
    this.check(INDEX_TYPES.includes(index.type), 'the index must be a number, an i32 or an i64');
    const element = elementOf(buffer.type);
    const { register, bytes } = ELEMENTS[element];
    const isLowered = elements[0].type === register;
    this.expect(
      'the elements',
      elements,
      Array<Type>(elements.length).fill(isLowered ? register : sourceTypeOf(element)),
    );
    if (lanes === 1) return;
    this.check(spaceOf(buffer.type) !== 'private', 'a vector access must not be to private memory');
    this.check(lanes * bytes <= VECTOR_BYTES, `a vector access must be of at most ${VECTOR_BYTES} bytes`);
  }

  private atomic(op: OpOf<'atomic'>): void {
    const operands = op.operator === 'load' ? 0 : op.operator === 'compareExchange' ? 2 : 1;
    if (op.args.length !== 2 + operands || op.results.length !== 1) {
      this.fail(`it must have a buffer, an index, ${operands} operands and one result`);
    }
    this.access(op, [...op.results, ...op.args.slice(2)], 1);
    const isBitwise = op.operator === 'and' || op.operator === 'or' || op.operator === 'xor';
    this.check(!isBitwise || !isFloat(elementOf(op.args[0].type)), 'a bitwise atomic needs integer elements');
  }
}

/** Throws an `Error` that names the op and the invariant that it breaks, in the function or in one that it calls. */
export function verify(func: Func): void {
  for (const each of withCallees(func)) new Verifier(each).run();
}
