/**
 * Walks through a call without running it, to learn what it would launch. Each branch and each loop's body is visited
 * once, and values that only running would give are guessed.
 */
import type { TypedArray } from '@squall/core';
import { convertScalar, isBuffer, isIndex, isJump, isLoop, isTerminator, passesTest } from '@squall/ir';
import type {
  Datum,
  Fusion,
  Label,
  Op,
  OpOf,
  Origin,
  Region,
  Scalar,
  ScalarType,
  Section,
  Value,
  Verdict,
} from '@squall/ir';
import type { Launchable, Program, SectionCompiler } from '../compile/program.js';
import type { Run } from '../compile/relays.js';
import type { Memory } from '../memory/memory.js';
import { newArray } from './host-memory.js';
import { argumentsOf, HostValues, sampleOf } from './host-values.js';
import { WaitingValues } from './waiting.js';

export interface Findings {
  readonly verdicts: Map<Origin, Verdict>;
  /** In order, and only those that these arguments may reach. */
  readonly launches: Launchable[];
}

const KEEPS_ARRAYS: Verdict = { parallel: false, reason: () => 'it makes an array that outlives its iteration' };

class Rehearsal {
  readonly findings: Findings = { verdicts: new Map(), launches: [] };
  private readonly values = new HostValues();
  private readonly waiting: WaitingValues;
  private readonly guessed = new Set<Value>();
  /** The exits to each op that may be taken. */
  private readonly arrivals = new Map<Label, (readonly Value[] | undefined)[]>();

  constructor(
    private readonly program: Program,
    private readonly compiler: SectionCompiler,
    private readonly memory: Memory,
  ) {
    this.waiting = new WaitingValues(compiler.relays);
  }

  run(inputs: readonly Datum[], grid: readonly number[] | undefined): void {
    const { func, workItem } = this.program;
    this.values.bind(func.body.params, inputs);
    if (workItem) this.section(workItem, true, grid);
    else this.region(func.body, true);
  }

  private region({ ops }: Region, reachable: boolean): void {
    let fused: readonly Op[] = [];
    for (const op of ops) {
      if (fused.includes(op) || this.defers(op)) continue;
      const fusion = this.program.fusions.get(op);
      if (fusion && reachable && this.fuses(fusion)) fused = fusion.loops;
      if (fused.includes(op)) continue;
      if (isJump(op) && op.kind === 'exit' && reachable) this.arrivals.get(op.target)?.push(op.args);
      if (isTerminator(op)) return;
      if ('label' in op) reachable = this.control(op, reachable);
      else this.simple(op);
    }
  }

  private defers(op: Op): boolean {
    if (this.waiting.defers(op)) return true;
    this.fetch(this.waiting.claim(op.args));
    return false;
  }

  private fetch(ops: readonly Op[]): void {
    for (const op of ops) {
      if (op.kind === 'load') this.guess(op.results);
      else this.simple(op);
    }
  }

  /** Verdicts are on the source's own loops, so only launches are fused. */
  private fuses(fusion: Fusion): boolean {
    if (!this.compiler.generatesCode) return false;
    for (const op of fusion.between) if (!this.defers(op)) this.simple(op);
    this.fetch(this.waiting.claim(fusion.loops.flatMap(({ args }) => args)));
    const section = this.values.agreeOn(fusion) && this.program.fusedSectionOf(fusion);
    if (!section || this.relay(section, { loop: fusion.fused, members: fusion.loops }, true)) return false;
    this.guess(fusion.loops.flatMap(({ results }) => results));
    return true;
  }

  private simple(op: Op): void {
    const { values } = this;
    const [first, second] = values.all(op.args);
    const [result] = op.results;
    if (op.args.some((arg) => this.guessed.has(arg))) this.guessed.add(result);
    if (op.kind === 'checkIndex') return values.bind(op.results, [first]);
    if (op.kind === 'load' && isIndex(second as number, (first as TypedArray).length)) {
      this.guessed.add(result);
      return values.bind(op.results, [(first as TypedArray)[second as number]]);
    }
    try {
      if (op.kind === 'alloc') values.bind(op.results, [this.allocate(result, first as number)]);
      else if (!values.evaluate(op)) this.guess(op.results);
    } catch {
      this.guess(op.results); // Such as a division by a guess, or in a branch that is not taken.
    }
  }

  private allocate({ type }: Value, length: number): TypedArray {
    const array = newArray(type, length);
    this.memory.adoptBlank(array);
    return array;
  }

  private guess(unknown: readonly Value[], likely: readonly Datum[] = []): void {
    const anyOf = (value: Value): Datum =>
      isBuffer(value.type) ? this.allocate(value, 0) : convertScalar(1, value.type as ScalarType);
    this.values.bind(
      unknown,
      unknown.map((value, at) => likely[at] ?? anyOf(value)),
    );
    for (const value of unknown) this.guessed.add(value);
  }

  /** Tells whether what follows the op may be reached. */
  private control(op: Op & { readonly label: Label }, reachable: boolean): boolean {
    const exits: (readonly Value[] | undefined)[] = [];
    this.arrivals.set(op.label, exits);
    if (isLoop(op)) {
      this.loop(op, reachable);
      return reachable;
    }
    const condition = op.kind === 'if' && !this.guessed.has(op.args[0]) ? this.values.get(op.args[0]) : undefined;
    op.regions.forEach((region, arm) => this.region(region, reachable && condition !== (arm === 1)));
    const [only] = exits;
    if (exits.length === 1 && only && !only.some((value) => this.guessed.has(value)))
      this.values.bind(op.results, this.values.all(only));
    else this.guess(op.results, only && this.values.all(only));
    return exits.length > 0;
  }

  private loop(op: OpOf<'for' | 'loop' | 'parallel'>, reachable: boolean): void {
    const args = this.values.all(op.args);
    const initial = op.kind === 'for' ? args.slice(3) : args;
    const isEmpty = op.kind === 'for' && !passesTest(op.test, args[0] as Scalar, args[1] as Scalar);
    const runs = reachable && !(isEmpty && !op.args.slice(0, 2).some((limit) => this.guessed.has(limit)));
    const section = this.program.sectionOf(op);
    if (!section && op.origin) this.findings.verdicts.set(op.origin, KEEPS_ARRAYS);
    if (!section || this.relay(section, { loop: op, members: [op] }, runs)) {
      this.guess(op.regions[0].params, op.kind === 'for' ? [args[0], ...initial] : initial);
      this.region(op.regions[0], runs);
    } else if (reachable) for (const { jump } of section.jumps) this.arrivals.get(jump.target)?.push(undefined);
    const sameType = (type: string): Datum => args[op.args.findIndex((arg) => arg.type === type)];
    this.guess(
      op.results,
      op.results.map(({ type }, at) =>
        isBuffer(type) ? (op.kind === 'for' ? initial[at] : sameType(type)) : convertScalar(1, type as ScalarType),
      ),
    );
  }

  /** As `section`, with totals passing on the device where they can. */
  private relay(own: Section, run: Run, reachable: boolean): boolean {
    if (!reachable) return this.section(own, false);
    for (const op of own.prelude) if (!this.defers(op)) this.simple(op);
    const { section, first, cells } = this.waiting.relay(run, own);
    this.fetch(first);
    for (const { address } of cells) this.values.bind(address, [this.allocate(address[0], 1), 0]);
    const descends = this.section(section, true);
    if (!descends) this.waiting.ran(run, cells);
    return descends;
  }

  /** Tells whether the host would run the section's loop. */
  private section(section: Section, reachable: boolean, grid?: readonly number[]): boolean {
    const { compiler, findings } = this;
    if (!reachable && compiler.generatesCode) return false;
    for (const op of section.prelude) this.simple(op);
    const inputs = this.values.all(section.inputs);
    const { product, values } = compiler.variantFor(section, sampleOf(inputs, this.memory, grid));
    if (product.pieces && compiler.generatesCode) {
      this.values.bind(product.pieces.func.body.params, argumentsOf(product.pieces, inputs, values, this.memory));
      this.region(product.pieces.func.body, reachable);
    }
    for (const [origin, verdict] of product.verdicts ?? [])
      if (reachable || !findings.verdicts.has(origin)) findings.verdicts.set(origin, verdict);
    if (product.code) findings.launches.push(product.code);
    return product.descends;
  }
}

/** `memory` has adopted the inputs, and is used for nothing else. */
export function rehearse(
  program: Program,
  compiler: SectionCompiler,
  inputs: readonly Datum[],
  memory: Memory,
  grid?: readonly number[],
): Findings {
  const rehearsal = new Rehearsal(program, compiler, memory);
  rehearsal.run(inputs, grid);
  return rehearsal.findings;
}
