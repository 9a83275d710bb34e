import {
  carriedOf,
  constantOf,
  convertScalar,
  ELEMENTS,
  elementOf,
  isFloat,
  isPure,
  someOp,
  spaceOf,
  watchOf,
  type ElementType,
  type Func,
  type Label,
  type Op,
  type OpOf,
  type Region,
  type ScalarType,
  type Value,
} from '@squall/ir';
import { CodeWriter } from './code-writer.js';
import { call, isIntegerDivision, literal, primary, printPure, type Expression } from './expressions.js';
import type { Names } from './names.js';
import { printAtomic, printLoad, printStore } from './print-access.js';
import { WatchPrinter } from './races/print-watch.js';
import type { Sites } from './races/sites.js';
import { POISON } from './targets.js';

/** A local or private array. As on a GPU, each `alloc` op has one place in memory however often it runs. */
export interface StaticArray {
  readonly name: string;
  readonly isLocal: boolean;
  readonly bytes: number;
  readonly declaration: string;
}

export interface WorkItem {
  readonly params: readonly string[];
  readonly body: readonly string[];
  readonly arrays: readonly StaticArray[];
  /** The variables that it reads its place in the grid from. */
  readonly ids: ReadonlySet<string>;
  /** Present if it is checked for races. */
  readonly sites?: Sites;
}

/** The variables for each thread query, by axis. */
export type IdNames = Readonly<Record<'local' | 'group' | 'groupSize' | 'groupCount', readonly string[]>>;

interface JumpTarget {
  readonly results: readonly string[];
  readonly carried: readonly string[];
  /** Given when a jump first needs it. */
  name?: string;
}

/** The jump that falling off the end of a region performs. */
type Fallthrough = Pick<OpOf<'exit' | 'continue'>, 'kind' | 'target'>;

const LOOP_TESTS = { lt: '<', le: '<=', gt: '>', ge: '>=' };

class WorkItemPrinter {
  private readonly code: CodeWriter;
  private readonly targets = new Map<Label, JumpTarget>();
  private readonly arrays: StaticArray[] = [];
  private readonly ids = new Set<string>();
  private readonly watch?: WatchPrinter;
  private shuffleCount = 0;

  constructor(
    private readonly func: Func,
    private readonly names: Names,
    private readonly idNames: IdNames,
    private readonly checked: boolean,
    private readonly tagOf?: (op: Op) => string,
  ) {
    this.code = new CodeWriter(func, names);
    if (someOp(func.body.ops, (op) => watchOf(op) !== undefined)) this.watch = new WatchPrinter(func, this.code);
  }

  print(): WorkItem {
    const params = this.func.body.params.map((param) => this.code.name(param));
    const body = this.region(this.func.body, { kind: 'exit', target: this.func.label });
    return { params, body, arrays: this.arrays, ids: this.ids, sites: this.watch?.sites };
  }

  private region(region: Region, fallthrough: Fallthrough): string[] {
    return this.code.capture(() => region.ops.forEach((op) => this.op(op, fallthrough)));
  }

  private op(op: Op, fallthrough: Fallthrough): void {
    const { code, checked } = this;
    this.watch?.before(op);
    if (this.tagOf && op.kind !== 'const' && op.kind !== 'exit' && op.kind !== 'continue') code.write(this.tagOf(op));
    switch (op.kind) {
      case 'const':
      case 'awaitCopies':
        return;
      case 'load':
        return printLoad(op, code, checked);
      case 'store':
        return printStore(op, code, checked);
      case 'atomic':
        return printAtomic(op, code, checked);
      case 'alloc':
        return this.alloc(op);
      case 'reinterpret':
        return code.define(op, ([array]) => call('viewAs', primary(arrayClassOf(op.results[0])), array));
      case 'threadId':
        return this.threadId(op);
      case 'barrier':
        code.useBeforeEffect(op);
        return code.write('yield; // barrier');
      case 'shuffle':
        return this.shuffle(op);
      case 'multiplyMatrices':
        return this.product(op);
      case 'block':
      case 'if':
        return this.branch(op);
      case 'loop':
      case 'for':
        return this.loop(op);
      case 'exit':
      case 'continue':
        return this.jump(op, fallthrough);
      default:
        return this.pure(op);
    }
  }

  private pure(op: Op): void {
    if (!isPure(op)) throw new Error(`The js device cannot print ${op.kind}, which lowering removes`);
    const [result] = op.results;
    const print = (args: Expression[]): Expression =>
      printPure(op.kind, args, op.args[0].type, result.type, this.checked);
    const mayFail = this.checked && isIntegerDivision(op.kind, result.type);
    if (mayFail) this.code.declare(result, print(op.args.map((arg) => this.code.use(arg))));
    else this.code.define(op, print);
  }

  private alloc(op: OpOf<'alloc'>): void {
    const [array] = op.results;
    const name = this.code.name(array);
    const length = Number(constantOf(op.args[0]));
    const isLocal = spaceOf(array.type) === 'local';
    const declaration = `const ${name} = allocateArray(${arrayClassOf(array)}, ${length});`;
    this.arrays.push({ name, isLocal, bytes: length * ELEMENTS[elementOf(array.type)].bytes, declaration });
    if (this.checked && !isLocal) this.code.write(`poison(${name});`);
  }

  private threadId(op: OpOf<'threadId'>): void {
    if (op.query === 'global' || op.query === 'globalSize') {
      throw new Error(`The js device cannot print the ${op.query} id, which lowering removes`);
    }
    this.ids.add(this.code.alias(op.results[0], this.idNames[op.query][op.axis]));
  }

  /** A lane that has exited, or does not exist, offers poison. */
  private shuffle(op: OpOf<'shuffle'>): void {
    const [value, lane] = this.code.useBeforeEffect(op);
    const [result] = op.results;
    const missing = literal(isFloat(result.type) ? NaN : convertScalar(POISON, result.type as ScalarType));
    const request = `{ site: ${this.shuffleCount++}, value: ${value.text}, lane: ${lane.text} }`;
    this.code.write(`const ${this.code.name(result)} = (yield ${request}) ?? ${missing.text};`);
  }

  private product(op: OpOf<'multiplyMatrices'>): void {
    const args = this.code.useBeforeEffect(op).map(({ text }) => text);
    const totals = args.splice(-op.results.length);
    const request = `{ site: ${this.shuffleCount++}, value: termsOf('${op.shape.element}', [${args.join(', ')}]) }`;
    const results = op.results.map((result) => this.code.name(result));
    const sums = `addProduct(yield ${request}, [${totals.join(', ')}])`;
    this.code.write(
      `const [${results.join(', ')}] = ${ELEMENTS[op.results[0].type as ElementType].array.name}.from(${sums});`,
    );
  }

  private declareResults(op: Op): string[] {
    const results = op.results.map((result) => this.code.name(result));
    if (results.length > 0) this.code.write(`let ${results.join(', ')};`);
    return results;
  }

  private branch(op: OpOf<'block' | 'if'>): void {
    const [condition] = this.code.useBeforeEffect(op);
    const target: JumpTarget = { results: this.declareResults(op), carried: [] };
    this.targets.set(op.label, target);
    const [first, second = []] = op.regions.map((region) => this.region(region, { kind: 'exit', target: op.label }));
    const otherwise = second.length > 0 ? ['} else {', ...second] : [];
    this.code.write([`${labelOf(target)}${condition ? `if (${condition.text}) ` : ''}{`, ...first, ...otherwise, '}']);
  }

  private loop(op: OpOf<'loop' | 'for'>): void {
    const { code } = this;
    const args = code.useBeforeEffect(op);
    const { params } = carriedOf(op);
    const carried = params.map((param) => code.name(param));
    const initial = args.slice(args.length - params.length);
    code.write(carried.map((name, index) => `let ${name} = ${initial[index].text};`));
    const results =
      op.kind === 'loop'
        ? this.declareResults(op)
        : op.results.map((result, index) => code.alias(result, carried[index]));
    const target: JumpTarget = { results, carried };
    this.targets.set(op.label, target);
    const header = op.kind === 'loop' ? ';;' : this.countedHeader(op, args);
    const body = this.region(op.regions[0], { kind: 'continue', target: op.label });
    code.write([`${labelOf(target)}for (${header}) {`, ...(this.watch?.iteration(op) ?? []), ...body, '}']);
  }

  private countedHeader(op: OpOf<'for'>, [start, end, step]: readonly Expression[]): string {
    const [counter] = op.regions[0].params;
    const name = this.code.alias(counter, this.names.fresh(counter.name ?? 'i'));
    const next = printPure('add', [primary(name), step], counter.type, counter.type, this.checked);
    return `let ${name} = ${start.text}; ${name} ${LOOP_TESTS[op.test]} ${end.text}; ${name} = ${next.text}`;
  }

  private jump(op: OpOf<'exit' | 'continue'>, fallthrough: Fallthrough): void {
    const values = this.code.useBeforeEffect(op);
    const target = this.targets.get(op.target);
    if (target) this.code.assign(op.kind === 'exit' ? target.results : target.carried, values);
    if (op.kind === fallthrough.kind && op.target === fallthrough.target) return;
    if (!target) return this.code.write('return;');
    target.name ??= this.names.fresh(op.target.name ?? 'label');
    this.code.write(`${op.kind === 'exit' ? 'break' : 'continue'} ${target.name};`);
  }
}

const labelOf = ({ name }: JumpTarget): string => (name ? `${name}: ` : '');

export const arrayClassOf = (buffer: Value): string => ELEMENTS[elementOf(buffer.type)].array.name;

/** The statements of one work-item. They `yield` at each barrier, shuffle and product. */
export const printWorkItem = (...args: ConstructorParameters<typeof WorkItemPrinter>): WorkItem =>
  new WorkItemPrinter(...args).print();
