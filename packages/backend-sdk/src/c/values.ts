import {
  elementOf,
  ELEMENTS,
  isBuffer,
  isPure,
  spaceOf,
  type Kernel,
  type MachineType,
  type Op,
  type OpOf,
  type Value,
} from '@squall/ir';
import { analyzeBuffers, type BufferFacts } from '../buffers.js';
import { NameTable } from '../names.js';
import { unexpectedOp } from '../unexpected-op.js';
import { usersIn } from '../uses.js';
import type { CDialect } from './dialect.js';
import { assignment, atom, call, cast, prefix, subscript, type Expression } from './expression.js';
import { literal } from './literal.js';
import { findNestedOps } from './nesting.js';
import { pureExpression } from './pure-ops.js';
import { isReservedInC } from './reserved.js';

const isNarrow = (buffer: Value): boolean => ELEMENTS[elementOf(buffer.type)].bytes < 4;

/** Prints one kernel's values, and the ops that are not control flow. */
export class ValuePrinter {
  readonly names: NameTable;
  readonly factsOf: (buffer: Value) => BufferFacts;
  private readonly users: ReadonlyMap<Value, readonly Op[]>;
  private readonly nested: ReadonlySet<Op>;
  private readonly bound = new Map<Value, Expression>();

  constructor(
    kernel: Kernel,
    private readonly dialect: CDialect,
    readonly tagOf: (op: Op) => string = () => '',
  ) {
    const isHelper = (name: string): boolean => Object.hasOwn(dialect.helpers ?? {}, name);
    this.names = new NameTable([], (name) => isReservedInC(name) || dialect.reserved.test(name) || isHelper(name));
    this.factsOf = analyzeBuffers(kernel);
    this.users = usersIn(kernel.func);
    this.nested = findNestedOps(kernel.func, this.users);
  }

  /** Makes a variable, by default a new one, stand for the value. */
  bind(value: Value, variable = this.names.claim(value.name)): string {
    this.bound.set(value, atom(variable));
    return variable;
  }

  expression(value: Value): Expression {
    const { op } = value;
    if (op?.kind === 'const') return literal(op.value, value.type as MachineType, this.dialect);
    return this.bound.get(value) ?? this.tagged(this.evaluate(op!), op!);
  }

  /** Declares a variable that can hold the value. */
  declarator(value: Value, variable: string): string {
    if (isBuffer(value.type)) return this.pointerType(value) + variable;
    return `${this.dialect.types[value.type as MachineType]} ${variable}`;
  }

  /** Whether the op is printed somewhere other than in its own place. */
  isElided(op: Op): boolean {
    return op.kind === 'const' || op.kind === 'alloc' || this.nested.has(op);
  }

  statements(op: Op): string[] {
    if (op.kind === 'barrier') return [this.dialect.barrier(op.global)];
    if (op.kind === 'store') return this.store(op);
    if (op.kind === 'assembly') return this.assembly(op);
    if (op.kind === 'load' && op.results.length > 1) return [this.vectorLoad(op)];
    const { text } = this.evaluate(op);
    const [result] = op.results;
    if (this.users.has(result)) return [`${this.declarator(result, this.bind(result))} = ${text};`];
    return op.kind === 'shuffle' || (op.kind === 'atomic' && op.operator !== 'load') ? [`${text};`] : [];
  }

  private tagged(expression: Expression, op: Op): Expression {
    const tag = this.tagOf(op);
    if (!tag) return expression;
    const { text, binary, opposite } = expression;
    return {
      ...expression,
      text: text + tag,
      binary: binary && { ...binary, right: this.tagged(binary.right, op) },
      opposite: opposite && { ...opposite, text: opposite.text + tag },
    };
  }

  /** Punned memory is volatile, or type-based alias analysis would reorder its accesses. */
  private pointerType(
    buffer: Value,
    pointee = this.dialect.types[elementOf(buffer.type)],
    isVolatile = this.factsOf(buffer).punned,
  ): string {
    const space = this.dialect.pointerSpaces[spaceOf(buffer.type)];
    const words = [space, !this.factsOf(buffer).written && 'const', isVolatile && 'volatile', pointee];
    return `${words.filter(Boolean).join(' ')} *`;
  }

  private evaluate(op: Op): Expression {
    const { dialect } = this;
    if (op.kind === 'load') return this.widened(op.args[0], this.element(op));
    if (op.kind === 'atomic') return this.atomic(op);
    if (op.kind === 'threadId') return cast(dialect.types.u32, atom(dialect.threadId(op.query, op.axis)));
    if (op.kind === 'address' && dialect.assembly?.address) {
      const address = call(dialect.assembly.address(spaceOf(op.args[0].type)), [prefix('&', this.element(op))]);
      return cast(dialect.types[op.results[0].type as MachineType], address);
    }
    const operands = op.args.map((arg) => this.expression(arg));
    if (isPure(op)) return pureExpression(op, operands, dialect);
    if (op.kind === 'reinterpret') return cast(this.pointerType(op.results[0]), operands[0]);
    if (op.kind === 'shuffle' && dialect.shuffle) {
      return atom(dialect.shuffle(operands[0].text, operands[1].text, op.results[0].type as MachineType));
    }
    throw unexpectedOp(op);
  }

  private assembly(op: OpOf<'assembly'>): string[] {
    const { assembly } = this.dialect;
    if (!assembly) throw unexpectedOp(op);
    const operands = op.args.map((arg) => this.expression(arg).text);
    const results = op.results.map((result) => this.bind(result));
    const declaration = results.length > 0 ? [`${this.declarator(op.results[0], results.join(', '))};`] : [];
    return [...declaration, assembly.statement(op, results, operands)];
  }

  private element({ args: [buffer, index] }: Op): Expression {
    return subscript(this.expression(buffer), this.expression(index));
  }

  /** C would promote by itself, but not before it had chosen among a builtin's overloads. */
  private widened(buffer: Value, element: Expression): Expression {
    return isNarrow(buffer) ? cast(this.dialect.types.i32, element) : element;
  }

  private atomic(op: OpOf<'atomic'>): Expression {
    const [buffer, , ...operands] = op.args;
    const address = prefix('&', this.element(op));
    const element = elementOf(buffer.type);
    const name = op.operator === 'load' ? this.dialect.atomicLoad : this.dialect.atomic(op.operator, element);
    if (!name) return this.widened(buffer, prefix('*', cast(this.pointerType(buffer, undefined, true), address)));
    const pointee = this.dialect.atomicPointee?.(op.operator, element);
    const pointer = pointee && this.pointerType(buffer, pointee, false);
    const cell = pointer && pointer !== this.pointerType(buffer) ? cast(pointer, address) : address;
    return call(name, [cell, ...operands.map((operand) => this.expression(operand))]);
  }

  private vectorAt(op: Op, type: string): Expression {
    return prefix('*', cast(this.pointerType(op.args[0], type), prefix('&', this.element(op))));
  }

  /** Punned memory goes lane by lane, since C++ cannot copy a vector that is volatile. */
  private laneAt(op: Op, lane: number): Expression {
    return atom(`(${prefix('&', this.element(op)).text})[${lane}]`);
  }

  private vectorLoad(op: Op): string {
    const { vector } = this.dialect;
    if (!vector) throw unexpectedOp(op);
    const [buffer] = op.args;
    const type = vector.type(elementOf(buffer.type), op.results.length);
    const variable = this.names.claim(op.results[0].name ?? (buffer.name && `${buffer.name}_lanes`));
    op.results.forEach((lane, index) =>
      this.bound.set(lane, this.widened(buffer, atom(variable + vector.lane(index)))),
    );
    const lanes = op.results.map((_, index) => this.laneAt(op, index));
    const value = this.factsOf(buffer).punned ? call(vector.make(type), lanes) : this.vectorAt(op, type);
    return `${type} ${variable} = ${value.text};`;
  }

  private store(op: Op): string[] {
    const { types, vector } = this.dialect;
    const [buffer, , ...values] = op.args;
    const element = elementOf(buffer.type);
    const lanes = values.map((value) => this.expression(value));
    const stored = isNarrow(buffer) ? lanes.map((lane) => cast(types[element], lane)) : lanes;
    if (stored.length === 1) return [`${assignment(this.element(op), stored[0])};`];
    if (!vector) throw unexpectedOp(op);
    const type = vector.type(element, stored.length);
    const value = call(vector.make(type), stored).text;
    if (!this.factsOf(buffer).punned) return [`${this.vectorAt(op, type).text} = ${value};`];
    const variable = this.names.claim('lanes');
    const stores = stored.map((_, index) => `${this.laneAt(op, index).text} = ${variable}${vector.lane(index)};`);
    return [`${type} ${variable} = ${value};`, ...stores];
  }
}
