/** The IR's regions map straight to WebAssembly's. What a jump passes goes through locals. */
import type { Label, Op, OpOf, Region, Value } from '@squall/backend-sdk';
import { carriedOf } from '@squall/backend-sdk/unstable';
import { apply, branch, get, set, type BranchLabel, type Instruction, type Local } from '../assembly/instruction.js';
import type { Body } from './body.js';
import { numberTypeOf, signOf } from './layout.js';

export type ControlOp = OpOf<'block' | 'if' | 'loop' | 'for' | 'exit' | 'continue'>;

/** Where one kind of jump to one label goes. */
interface Destination {
  readonly label: BranchLabel;
  readonly values: readonly Value[];
  readonly locals: readonly Local[];
  isBranchedTo: boolean;
}

export class ControlFlow {
  private readonly destinations = { exit: new Map<Label, Destination>(), continue: new Map<Label, Destination>() };

  constructor(
    private readonly body: Body,
    private readonly lowerOp: (op: Op) => void,
  ) {}

  /** Lowers a `block`, or a function's body. */
  block(label: Label, region: Region, results: readonly Value[]): void {
    const end = this.destination('exit', label, 'done', results);
    this.enclose(end, this.statementsOf(region, end));
  }

  lower(op: ControlOp): void {
    if (op.kind === 'exit' || op.kind === 'continue') this.jump(op);
    else if (op.kind === 'block') this.block(op.label, op.regions[0], op.results);
    else if (op.kind === 'if') this.conditional(op as OpOf<'if'>);
    else if (op.kind === 'loop') this.loop(op as OpOf<'loop'>);
    else this.countedLoop(op as OpOf<'for'>);
  }

  private destination(kind: 'exit' | 'continue', label: Label, name: string, values: readonly Value[]): Destination {
    const locals = values.flatMap((value) => this.body.declare(value));
    const destination = { label: { name: label.name ?? name }, values, locals, isBranchedTo: false };
    this.destinations[kind].set(label, destination);
    return destination;
  }

  private pass(args: readonly Value[], { values, locals }: Destination): void {
    const { body } = this;
    const parts = args.flatMap((arg, at) => body.parts(arg, body.laneBytesOf(values[at])));
    const changes = (_: unknown, at: number): boolean => parts[at].locals?.[0] !== locals[at];
    if (parts.some(changes)) body.add({ op: 'assign', locals: locals.filter(changes), args: parts.filter(changes) });
  }

  /** `next` is where control goes anyway. */
  private jump(op: OpOf<'exit' | 'continue'>, next?: Destination): void {
    const destination = this.destinations[op.kind].get(op.target)!;
    this.pass(op.args, destination);
    if (destination === next) return;
    destination.isBranchedTo = true;
    this.body.add(branch(destination.label));
  }

  private statementsOf({ ops }: Region, next: Destination): Instruction[] {
    return this.body.list(() => {
      for (const op of ops) {
        if (op.kind === 'exit' || op.kind === 'continue') this.jump(op, next);
        else this.lowerOp(op);
      }
    });
  }

  /** Adds statements that a branch to `end` skips. */
  private enclose(end: Destination, statements: readonly Instruction[]): void {
    if (end.isBranchedTo) this.body.add({ op: 'block', args: [], label: end.label, bodies: [statements] });
    else for (const statement of statements) this.body.add(statement);
  }

  private conditional({ label, args, results, regions }: OpOf<'if'>): void {
    const { body } = this;
    const end = this.destination('exit', label, 'done', results);
    const arms = regions.map((region) => this.statementsOf(region, end));
    const swaps = arms[0].length === 0;
    const condition = swaps ? apply('i32.eqz', body.scalar(args[0])) : body.scalar(args[0]);
    const [first, second] = swaps ? arms.toReversed() : arms;
    if (first.length === 1 && first[0].op === 'br' && !end.isBranchedTo) {
      body.add(branch(first[0].label!, condition));
      return this.enclose(end, second);
    }
    const bodies = second.length > 0 ? [first, second] : [first];
    body.add({ op: 'if', args: [condition], label: end.isBranchedTo ? end.label : undefined, bodies });
  }

  private loop({ label, args, results, regions: [region] }: OpOf<'loop'>): void {
    const { body } = this;
    const end = this.destination('exit', label, 'done', results);
    body.loopDepth++;
    const start = this.destination('continue', label, 'again', region.params);
    this.pass(args, start);
    const statements = this.statementsOf(region, end);
    body.loopDepth--;
    this.enclose(end, [{ op: 'loop', args: [], label: start.label, bodies: [statements] }]);
  }

  /** The test comes once before the loop and then at its end, so that an iteration takes one branch. */
  private countedLoop(op: OpOf<'for'>): void {
    const { body } = this;
    const [start, end, step] = op.args.slice(0, 3).map((arg) => body.scalar(arg));
    const [region] = op.regions;
    const { params, initial } = carriedOf(op);
    const { type, name = 'i' } = region.params[0];
    body.loopDepth++;
    const [counter] = body.declare(region.params[0]);
    const latch = this.destination('continue', op.label, 'next', params);
    const label = { name: `for ${name}` };
    const goesOn = apply(`${numberTypeOf(type)}.${op.test}${signOf(type)}`, get(counter), end);
    body.add(set(counter, start));
    this.pass(initial, latch);
    const iteration = body.list(() => {
      this.enclose(latch, this.statementsOf(region, latch));
      body.add(set(counter, apply(`${numberTypeOf(type)}.add`, get(counter), step)));
      body.add(branch(label, goesOn));
    });
    body.loopDepth--;
    body.add({ op: 'if', args: [goesOn], bodies: [[{ op: 'loop', args: [], label, bodies: [iteration] }]] });
    op.results.forEach((result, at) => body.define(result, body.parts(params[at], body.laneBytesOf(result))));
  }
}
