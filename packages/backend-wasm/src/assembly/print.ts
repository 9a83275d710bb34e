/** The text format, folded. It assembles to the very bytes that `encode` gives. */
import { NameTable } from '@squall/backend-sdk/unstable';
import { MEMORY_IMPORT, MOST_PAGES } from '../abi.js';
import {
  declaredLocals,
  type BranchLabel,
  type Instruction,
  type Local,
  type NumberType,
  type WasmFunction,
  type WasmModule,
} from './instruction.js';

const LINE_WIDTH = 120;
const INDENT = '  ';

function literal(type: NumberType, value: number | bigint): string {
  if (Number.isNaN(value)) return 'nan';
  if (Object.is(value, -0) && type.startsWith('f')) return '-0';
  if (type !== 'f32') return String(value).replace('Infinity', 'inf');
  // With 7 or 8 digits, reading a decimal by way of f64 may give another f32 than reading it directly.
  const [short, full] = [6, 9].map((digits) => Number(Number(value).toPrecision(digits)));
  return literal('f64', Math.fround(short) === value ? short : full);
}

class FunctionPrinter {
  readonly lines: string[] = [];
  private readonly table = new NameTable();
  private readonly names = new Map<Local | BranchLabel, string>();

  constructor(func: WasmFunction) {
    const declare = (keyword: string) => (local: Local) => `(${keyword} ${this.nameOf(local)} ${local.type})`;
    this.lines.push(`${INDENT}(func (export ${JSON.stringify(func.name)})`);
    this.fill(func.params.map(declare('param')), INDENT.repeat(2));
    this.fill(declaredLocals(func).map(declare('local')), INDENT.repeat(2));
    for (const statement of func.body) this.print(statement, INDENT.repeat(2));
    this.close();
  }

  private nameOf(named: Local | BranchLabel): string {
    if (!this.names.has(named)) this.names.set(named, `$${this.table.claim(named.name)}`);
    return this.names.get(named)!;
  }

  private fill(items: readonly string[], indent: string): void {
    items.forEach((item, at) => {
      if (at > 0 && this.lines.at(-1)!.length + item.length < LINE_WIDTH)
        this.lines[this.lines.length - 1] += ` ${item}`;
      else this.lines.push(indent + item);
    });
  }

  private close(): void {
    this.lines[this.lines.length - 1] += ')';
  }

  private head({ op, locals, label, constant, offset, lanes }: Instruction): string {
    let text = `(${op}`;
    const named = locals?.[0] ?? label;
    if (named) text += ` ${this.nameOf(named)}`;
    if (constant) {
      const { type, values } = constant;
      if (values.length > 1) text += ` ${type}x${values.length}`;
      for (const value of values) text += ` ${literal(type, value)}`;
    }
    if (offset) text += ` offset=${offset}`;
    return lanes ? `${text} ${lanes.join(' ')}` : text;
  }

  /** Gives nothing if it takes more than `room` characters. */
  private oneLine(instruction: Instruction, room: number): string | undefined {
    let text = this.head(instruction);
    for (const arg of instruction.args) {
      const inner = text.length < room ? this.oneLine(arg, room - text.length - 1) : undefined;
      if (inner === undefined) return undefined;
      text += ` ${inner}`;
    }
    return text.length < room ? `${text})` : undefined;
  }

  private print(instruction: Instruction, indent: string): void {
    const { op, args, bodies, comment } = instruction;
    const inner = indent + INDENT;
    if (comment) this.lines.push(`${indent};; ${comment}`);
    const line = this.oneLine(instruction, LINE_WIDTH - indent.length);
    this.lines.push(indent + (line?.slice(0, -1) ?? this.head(instruction)));
    if (line === undefined) for (const arg of args) this.print(arg, inner);
    bodies?.forEach((body, arm) => {
      if (op === 'if') this.lines.push(`${inner}(${arm === 0 ? 'then' : 'else'}`);
      for (const statement of body) this.print(statement, op === 'if' ? inner + INDENT : inner);
      if (op === 'if') this.close();
    });
    this.close();
  }
}

export function print({ functions, globals }: WasmModule): string {
  return [
    '(module',
    `${INDENT}(import "${MEMORY_IMPORT.module}" "${MEMORY_IMPORT.name}" (memory 1 ${MOST_PAGES} shared))`,
    ...[...globals].map(
      ([name, value]) => `${INDENT}(global (export ${JSON.stringify(name)}) i32 (i32.const ${value}))`,
    ),
    ...functions.flatMap((func) => new FunctionPrinter(func).lines),
    ')\n',
  ].join('\n');
}
