/** Turns the parser's syntax into IR: resolves names, and reads each op's attributes. */
import type { IToken } from '#chevrotain';
import type { MatrixShape } from '@squall/core';
import { MATRIX_ELEMENTS } from '../matrices.js';
import { createOp, newValue } from '../builder.js';
import type { Attributes, Axis, Func, Label, MatrixLayout, Op, Region, Value } from '../nodes.js';
import { PURE_OPS, type PureKind } from '../ops.js';
import { ELEMENTS, type Scalar, type Type } from '../types.js';

export interface Declaration {
  readonly name: IToken;
  readonly type: IToken;
}

export interface OpSyntax {
  readonly results: Declaration[];
  readonly kind: IToken;
  /** A list is the strings between brackets. */
  readonly attributes: (IToken | IToken[])[];
  readonly args: IToken[];
  readonly regions: RegionSyntax[];
}

export interface RegionSyntax {
  readonly params: Declaration[];
  readonly ops: OpSyntax[];
}

export interface FuncSyntax {
  readonly keyword: IToken;
  readonly name: IToken;
  readonly results: IToken[];
  readonly body: RegionSyntax;
}

const MACHINE_TYPES = ['bool', 'i32', 'u32', 'i64', 'u64', 'f32', 'f64'];
const TYPES: readonly string[] = [
  ...['number', 'bigint', ...MACHINE_TYPES],
  ...['global', 'local', 'private'].flatMap((space) => Object.keys(ELEMENTS).map((element) => `${space}<${element}>`)),
  ...MACHINE_TYPES.flatMap((lane) => [4, 8, 16, 32, 64].map((lanes) => `${lane}x${lanes}`)),
];
const AXES = ['x', 'y', 'z'] as const;
const LOOP_TESTS = ['lt', 'le', 'gt', 'ge'] as const;
const THREAD_QUERIES = ['local', 'group', 'groupSize', 'groupCount', 'global', 'globalSize'] as const;
const FAULT_CODES = ['OUT_OF_BOUNDS', 'OVERFLOW', 'INVALID_VALUE', 'THROWN', 'DIVERGENT_BARRIER'] as const;
const SUBGROUP_OPERATORS = ['add', 'min', 'max', 'scan', 'exclusiveScan', 'shuffle', 'ballot', 'uniform'] as const;
const ATOMICS = ['load', 'add', 'mul', 'and', 'or', 'xor', 'min', 'max', 'exchange', 'compareExchange'] as const;

/** An offset that is no number stands for the end of the text. */
export function syntaxError(text: string, offset: number, problem: string): SyntaxError {
  const lines = text.slice(0, Number.isNaN(offset) ? undefined : offset).split('\n');
  return new SyntaxError(`Line ${lines.length}, column ${lines[lines.length - 1].length + 1} of the IR: ${problem}`);
}

/** The user's name in a spelling such as `%sum.1`. */
function nameIn({ image }: IToken): string | undefined {
  if (image[1] >= '0' && image[1] <= '9') return undefined;
  const stem = image.slice(1).replace(/\.\d+$/, '');
  return stem.startsWith('"') ? (JSON.parse(stem) as string) : stem;
}

class Assembler {
  private readonly funcs = new Map<string, Func>();
  private readonly values = new Map<string, Value>();
  private readonly labels = new Map<string, Label>();
  private funcLabel: Label = {};

  constructor(private readonly text: string) {}

  func({ keyword, name, results, body }: FuncSyntax): Func {
    if (keyword.image !== 'func') this.fail(keyword, 'Expected func');
    this.values.clear();
    this.labels.clear();
    const label = (this.funcLabel = {});
    const types = results.map((type) => this.type(type));
    return this.define(this.funcs, name, { name: nameIn(name) ?? '', label, body: this.region(body), results: types });
  }

  private fail(token: IToken, problem: string): never {
    throw syntaxError(this.text, token.startOffset, problem);
  }

  private define<Thing>(table: Map<string, Thing>, token: IToken, thing: Thing): Thing {
    if (table.has(token.image)) this.fail(token, `${token.image} is defined twice`);
    table.set(token.image, thing);
    return thing;
  }

  private find<Thing>(table: Map<string, Thing>, token: IToken): Thing {
    return table.get(token.image) ?? this.fail(token, `${token.image} is not defined`);
  }

  /** Gives the table's own string: a slice of the text would be slower to compare. */
  private type(token: IToken): Type {
    return (TYPES[TYPES.indexOf(token.image)] ?? this.fail(token, `There is no type ${token.image}`)) as Type;
  }

  private region({ params, ops }: RegionSyntax): Region {
    return {
      params: params.map(({ name, type }) => this.define(this.values, name, newValue(this.type(type), nameIn(name)))),
      ops: ops.map((op) => this.op(op)),
    };
  }

  private op(syntax: OpSyntax): Op {
    const attributes = this.attributes(syntax);
    if (syntax.attributes.length > 0) this.fail(syntax.kind, `${syntax.kind.image} has too many attributes`);
    const op = createOp(
      attributes,
      syntax.args.map((arg) => this.find(this.values, arg)),
      syntax.results.map(({ type }) => this.type(type)),
      syntax.regions.map((region) => this.region(region)),
    );
    syntax.results.forEach(
      ({ name }, index) => (this.define(this.values, name, op.results[index]).name = nameIn(name)),
    );
    return op;
  }

  /** Takes from the syntax the attributes that it reads. */
  private attributes(op: OpSyntax): Attributes {
    const kind = op.kind.image;
    if (Object.hasOwn(PURE_OPS, kind)) return { kind: kind as PureKind };
    switch (kind) {
      case 'const':
        return { kind, value: this.scalar(this.take(op, 'a value')) };
      case 'length':
      case 'alloc':
      case 'reinterpret':
      case 'shuffle':
      case 'copyAsync':
      case 'address':
      case 'knowsPrefix':
      case 'splat':
      case 'laneIds':
      case 'extract':
      case 'insert':
      case 'anyLane':
      case 'loadLanes':
      case 'storeLanes':
        return { kind };
      case 'permute':
        return { kind, picks: [...op.attributes].map(() => this.number(op, 'a lane')) };
      case 'checkIndex':
        return { kind, array: this.string(op), ...this.hint(op) };
      case 'load':
      case 'store':
        return {
          kind,
          ...(this.flag(op, 'contiguous') && { contiguous: true }),
          ...(this.flag(op, 'kept') && { kept: this.number(op, 'a number') }),
        };
      case 'loadMatrix':
        return { kind, side: this.choice(op, ['left', 'right']), ...this.layout(op) };
      case 'multiplyMatrices':
        return { kind, shape: this.shape(op) };
      case 'storeMatrix':
        return { kind, ...this.layout(op) };
      case 'awaitCopies':
        return { kind, pending: this.number(op, 'a count') };
      case 'assembly':
        return { kind, text: this.string(op) };
      case 'atomic':
        return { kind, operator: this.choice(op, ATOMICS) };
      case 'subgroup':
        return { kind, operator: this.choice(op, SUBGROUP_OPERATORS) };
      case 'barrier':
        return { kind, global: this.flag(op, 'global') };
      case 'threadId':
        return { kind, query: this.choice(op, THREAD_QUERIES), axis: AXES.indexOf(this.choice(op, AXES)) as Axis };
      case 'log':
        return { kind, text: this.strings(op) };
      case 'call':
        return { kind, callee: this.find(this.funcs, this.take(op, 'a function', '@')) };
      case 'block':
      case 'if':
      case 'loop':
        return { kind, label: this.label(op) };
      case 'for':
        return { kind, label: this.label(op), test: this.choice(op, LOOP_TESTS), marked: this.flag(op, 'marked') };
      case 'parallel': {
        const label = this.label(op);
        this.choice(op, ['rank']);
        const rank = this.number(op, 'a rank');
        return { kind, label, rank, ...(this.flag(op, 'lanes') && { lanes: this.number(op, 'a count') }) };
      }
      case 'exit':
      case 'continue':
        return { kind, target: this.find(this.labels, this.take(op, 'a label', '^')) };
      case 'return':
        return { kind: 'exit', target: this.funcLabel };
      case 'fault':
        return { kind, code: this.choice(op, FAULT_CODES), text: this.strings(op), ...this.hint(op) };
      default:
        return this.fail(op.kind, `There is no op ${kind}`);
    }
  }

  private shape(op: OpSyntax): MatrixShape {
    const element = this.choice(op, Object.keys(MATRIX_ELEMENTS) as MatrixShape['element'][]);
    const [rows, columns, depth] = [0, 1, 2].map(() => this.number(op, 'a size'));
    return { element, rows, columns, depth };
  }

  private layout(op: OpSyntax): MatrixLayout {
    return { shape: this.shape(op), strides: [this.number(op, 'a stride'), this.number(op, 'a stride')] };
  }

  private take({ kind, attributes }: OpSyntax, wanted: string, prefix = ''): IToken {
    const next = attributes.shift();
    if (next && !Array.isArray(next) && next.image.startsWith(prefix)) return next;
    return this.fail(kind, `${kind.image} needs ${wanted}`);
  }

  private number(op: OpSyntax, wanted: string): number {
    return Number(this.scalar(this.take(op, wanted)));
  }

  private flag({ attributes }: OpSyntax, word: string): boolean {
    const next = attributes.at(0);
    const present = !Array.isArray(next) && next?.image === word;
    if (present) attributes.shift();
    return present;
  }

  private choice<Word extends string>(op: OpSyntax, words: readonly Word[]): Word {
    return words.find((word) => this.flag(op, word)) ?? this.fail(op.kind, `Expected one of ${words.join(', ')}`);
  }

  private label(op: OpSyntax): Label {
    const token = this.take(op, 'a label', '^');
    return this.define(this.labels, token, { name: nameIn(token) });
  }

  private string(op: OpSyntax): string {
    return JSON.parse(this.take(op, 'a string', '"').image) as string;
  }

  private strings({ kind, attributes }: OpSyntax): string[] {
    const next = attributes.shift();
    if (!Array.isArray(next)) this.fail(kind, `${kind.image} needs a list of strings`);
    return next.map(({ image }) => JSON.parse(image) as string);
  }

  private hint(op: OpSyntax): { hint?: string } {
    return this.flag(op, 'hint') ? { hint: this.string(op) } : {};
  }

  private scalar(token: IToken): Scalar {
    const { image } = token;
    if (image === 'true' || image === 'false') return image === 'true';
    if (/^-?\d+n$/.test(image)) return BigInt(image.slice(0, -1));
    const number = Number(image);
    return Number.isNaN(number) && image !== 'NaN' ? this.fail(token, `${image} is not a scalar`) : number;
  }
}

/** The last of the functions, which may call those before it. `text` is for messages. */
export function assemble(text: string, funcs: readonly FuncSyntax[]): Func {
  const assembler = new Assembler(text);
  return funcs.map((func) => assembler.func(func))[funcs.length - 1];
}
