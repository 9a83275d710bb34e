/**
 * The text form, which `parse.ts` reads back. An op is one line, `results = kind attributes (arguments) regions`:
 *
 *     func @total(%a: global<f32>) -> (number) {
 *       %0: number = const 0
 *       %1: number = const 1
 *       %n: number = length(%a)
 *       %sum: number = for ^0 lt (%0, %n, %1, %0) { |%i: number, %sum.1: number|
 *         %2: number = load(%a, %i)
 *         %3: number = add(%sum.1, %2)
 *         continue ^0 (%3)
 *       }
 *       return(%sum)
 *     }
 *
 * `%` marks a value, `^` a label and `@` a function. What has no name gets a number, a repeated name gets a suffix, and a
 * name that is no identifier is quoted. `return` is an `exit` to the function's label. Callees come before their callers.
 */
import type { MatrixShape } from '@squall/core';
import type { Func, Label, Op, Region, Value } from '../nodes.js';
import type { Scalar } from '../types.js';
import { forEachOp } from '../walk.js';

/** Gives each thing a spelling of its own, in order of first mention. */
class Spellings<Thing extends { readonly name?: string }> {
  private readonly spellings = new Map<Thing, string>();
  private readonly counts = new Map<string | undefined, number>();

  constructor(private readonly sigil: string) {}

  of(thing: Thing): string {
    let spelling = this.spellings.get(thing);
    if (spelling === undefined) this.spellings.set(thing, (spelling = this.sigil + this.next(thing.name)));
    return spelling;
  }

  private next(name: string | undefined): string {
    const count = this.counts.get(name) ?? 0;
    this.counts.set(name, count + 1);
    if (name === undefined) return String(count);
    const stem = /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);
    return count === 0 ? stem : `${stem}.${count}`;
  }
}

export function printScalar(value: Scalar): string {
  if (typeof value === 'bigint') return `${value}n`;
  return Object.is(value, -0) ? '-0' : String(value);
}

const printText = (text: readonly string[]): string => `[${text.map((part) => JSON.stringify(part)).join(', ')}]`;
const printHint = (hint: string | undefined): string[] => (hint === undefined ? [] : ['hint', JSON.stringify(hint)]);
const printShape = ({ element, rows, columns, depth }: MatrixShape): string[] =>
  [element, rows, columns, depth].map(String);
const printFlag = (name: string, set: boolean | undefined): string[] => (set ? [name] : []);

class FuncPrinter {
  private readonly values = new Spellings<Value>('%');
  private readonly labels = new Spellings<Label>('^');
  private readonly lines: string[] = [];

  constructor(
    private readonly func: Func,
    private readonly funcs: Spellings<Func>,
  ) {}

  print(): string {
    const { func } = this;
    const results = func.results.length > 0 ? ` -> (${func.results.join(', ')})` : '';
    this.lines.push(`func ${this.funcs.of(func)}(${this.declare(func.body.params)})${results} {`);
    for (const op of func.body.ops) this.op(op, '  ');
    return `${this.lines.join('\n')}\n}\n`;
  }

  /** An op without its regions. */
  head(op: Op): string {
    const results = op.results.length > 0 ? `${this.declare(op.results)} = ` : '';
    const words = op.kind === 'exit' && op.target === this.func.label ? ['return'] : [op.kind, ...this.attributes(op)];
    const args = op.args.length > 0 ? `(${op.args.map((arg) => this.values.of(arg)).join(', ')})` : '';
    return `${results}${words.join(' ')}${args && words.length > 1 ? ' ' : ''}${args}`;
  }

  private op(op: Op, indent: string): void {
    let line = indent + this.head(op);
    op.regions.forEach((region, index) => {
      if (index > 0) line += op.kind === 'if' ? ' else' : ' combine';
      this.lines.push(line + this.opening(region));
      for (const nested of region.ops) this.op(nested, `${indent}  `);
      line = `${indent}}`;
    });
    this.lines.push(line);
  }

  private opening({ params }: Region): string {
    return params.length > 0 ? ` { |${this.declare(params)}|` : ' {';
  }

  private declare(values: readonly Value[]): string {
    return values.map((value) => `${this.values.of(value)}: ${value.type}`).join(', ');
  }

  private attributes(op: Op): string[] {
    switch (op.kind) {
      case 'const':
        return [printScalar(op.value)];
      case 'checkIndex':
        return [JSON.stringify(op.array), ...printHint(op.hint)];
      case 'load':
      case 'store':
        return [...printFlag('contiguous', op.contiguous), ...(op.kept === undefined ? [] : ['kept', String(op.kept)])];
      case 'loadMatrix':
        return [op.side, ...printShape(op.shape), ...op.strides.map(String)];
      case 'multiplyMatrices':
        return printShape(op.shape);
      case 'storeMatrix':
        return [...printShape(op.shape), ...op.strides.map(String)];
      case 'awaitCopies':
        return [String(op.pending)];
      case 'assembly':
        return [JSON.stringify(op.text)];
      case 'atomic':
      case 'subgroup':
        return [op.operator];
      case 'barrier':
        return printFlag('global', op.global);
      case 'threadId':
        return [op.query, 'xyz'[op.axis]];
      case 'log':
        return [printText(op.text)];
      case 'call':
        return [this.funcs.of(op.callee)];
      case 'block':
      case 'if':
      case 'loop':
        return [this.labels.of(op.label)];
      case 'for':
        return [this.labels.of(op.label), op.test, ...printFlag('marked', op.marked)];
      case 'parallel':
        return [this.labels.of(op.label), 'rank', String(op.rank), ...(op.lanes ? ['lanes', String(op.lanes)] : [])];
      case 'permute':
        return op.picks.map(String);
      case 'exit':
      case 'continue':
        return [this.labels.of(op.target)];
      case 'fault':
        return [op.code, printText(op.text), ...printHint(op.hint)];
      default:
        return [];
    }
  }
}

/** A function and everything that it calls, callees first. */
export function withCallees(func: Func, found = new Set<Func>()): Set<Func> {
  forEachOp(func.body.ops, (op) => {
    if (op.kind === 'call' && !found.has(op.callee)) withCallees(op.callee, found);
  });
  return found.add(func);
}

/** The text of a function, after that of its callees. It need not be valid. */
export function printFunc(func: Func): string {
  const funcs = new Spellings<Func>('@');
  return [...withCallees(func)].map((each) => new FuncPrinter(each, funcs).print()).join('\n');
}

/** One op without its regions, spelt as in the text of its function. */
export function printOp(func: Func, op: Op): string {
  const printer = new FuncPrinter(func, new Spellings('@'));
  printer.print();
  return printer.head(op);
}
