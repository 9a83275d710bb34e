/**
 * Prints regions as C's own control flow. Results and carried values are variables, which terminators assign. An op
 * whose results go straight into a terminator shares that terminator's variables and its place; this is what turns
 * most exits into `break`, `continue`, or nothing at all.
 */
import {
  allOps,
  carriedOf,
  constantOf,
  escapingJumps,
  isJump,
  type Func,
  type Label,
  type Op,
  type OpOf,
  type Value,
} from '@squall/ir';
import { orderCopies } from '../parallel-copy.js';
import { assignment, atom, binary, type Expression } from './expression.js';
import { followedByLabel, ifStatement, whileStatement, type Statement } from './statement.js';
import type { ValuePrinter } from './values.js';

type Jump = OpOf<'exit' | 'continue'>;
type ControlOp = Op & { readonly label: Label };
type Variables = readonly (string | undefined)[];

/** A point in the C code. It gets a label when a `goto` first needs one. */
interface Place {
  readonly stem: string;
  label?: string;
}

interface Destination {
  readonly place: Place;
  /** For each value passed, its variable; none if the value goes nowhere. */
  readonly variables: Variables;
  /** Whether the variables hold other values until the jump. */
  readonly occupied: boolean;
}

/** Where falling off the end, `break` and `continue` lead. */
interface Surroundings {
  readonly next: Place;
  readonly afterLoop?: Place;
  readonly nextIteration?: Place;
}

const TESTS = { lt: '<', le: '<=', gt: '>', ge: '>=' } as const;

class ControlFlowPrinter {
  readonly end: Place = { stem: 'end' };
  private readonly exits = new Map<Label, Destination>();
  private readonly continues = new Map<Label, Destination>();
  private readonly carried = new Map<Label, readonly Value[]>();

  constructor(
    func: Func,
    private readonly values: ValuePrinter,
  ) {
    this.exits.set(func.label, { place: this.end, variables: [], occupied: false });
  }

  region(all: readonly Op[], around: Surroundings): Statement[] {
    const ops = all.filter((op) => !this.values.isElided(op));
    const statements: Statement[] = [];
    for (const [position, op] of ops.entries()) {
      if (isJump(op)) return [...statements, ...this.jump(op, around)];
      if (!('label' in op)) {
        statements.push(...this.values.statements(op).map((text) => text + this.values.tagOf(op)));
        continue;
      }
      const onward = this.forwarding(op, ops[position + 1], around);
      if (onward) return [...statements, ...this.control(op, onward, around)];
      const guard = op.kind === 'if' && this.guardWithElse(op, ops.slice(position + 1), around);
      if (guard) return [...statements, ...guard];
      statements.push(...this.standalone(op, around));
    }
    return statements;
  }

  private destinationOf({ kind, target }: Jump): Destination {
    return (kind === 'exit' ? this.exits : this.continues).get(target)!;
  }

  private jump(op: Jump, around: Surroundings): Statement[] {
    const { place, variables } = this.destinationOf(op);
    const copies = this.assignAll(variables, op.args);
    if (place === around.next) return copies;
    if (place === this.end) return [...copies, 'return;'];
    if (place === around.afterLoop) return [...copies, 'break;'];
    if (place === around.nextIteration) return [...copies, 'continue;'];
    place.label ??= this.values.names.claim(undefined, place.stem);
    return [...copies, `goto ${place.label};`];
  }

  private assignAll(variables: Variables, sources: readonly Value[]): Statement[] {
    const copyOf = (to: string, value: Value, from: Expression) => ({ to, value, from, reads: from.text.split(/\W+/) });
    const copies = variables
      .flatMap((to, index) => (to ? [copyOf(to, sources[index], this.values.expression(sources[index]))] : []))
      .filter(({ to, from }) => to !== from.text);
    const statements: Statement[] = [];
    orderCopies(
      copies,
      ({ to, from }) => statements.push(`${assignment(atom(to), from)};`),
      ({ to, value, from }) => {
        const saved = this.values.names.claim(`next_${to}`);
        statements.push(`${this.values.declarator(value, saved)} = ${from.text};`);
        return copyOf(to, value, atom(saved));
      },
    );
    return statements;
  }

  /** Where the op's results end up, if all that follows it is a jump that hands them on. */
  private forwarding(op: ControlOp, following: Op, around: Surroundings): Destination | undefined {
    if (!isJump(following)) return undefined;
    const { args } = following;
    const unchanged = following.kind === 'continue' ? this.carried.get(following.target)! : [];
    const isHandedOn = (arg: Value, index: number): boolean => arg.op === op && args.indexOf(arg) === index;
    if (!args.every((arg, index) => arg === unchanged[index] || isHandedOn(arg, index))) return undefined;

    const { place, variables: targets, occupied } = this.destinationOf(following);
    const variables = op.results.map((result) => targets[args.indexOf(result)]);
    // A loop can only end where it stands, and writes to its variables while it runs.
    const isLoop = op.kind === 'loop' || op.kind === 'for';
    if (isLoop && (place !== around.next || (occupied && variables.some(Boolean)))) return undefined;
    return { place, variables, occupied };
  }

  /** An early exit that would need a `goto` to skip the rest of its region can have that rest as its `else`. */
  private guardWithElse(op: ControlOp, rest: readonly Op[], around: Surroundings): Statement[] | undefined {
    if (op.results.length > 0 || around.next === this.end || around.next === around.nextIteration) return undefined;
    const empty = op.regions.findIndex(({ ops: [first] }) => first.kind === 'exit' && first.target === op.label);
    if (empty < 0) return undefined;
    const jumps = escapingJumps(op.regions[1 - empty].ops);
    if (jumps.some(({ target }) => target === op.label)) return undefined;
    if (!jumps.some((jump) => this.destinationOf(jump).place === around.next)) return undefined;
    const [ifTrue, ifFalse] = op.regions.map(({ ops }, arm) => this.region(arm === empty ? rest : ops, around));
    return ifStatement(this.values.expression(op.args[0]), ifTrue, ifFalse);
  }

  /** An op with variables of its own, after which the region goes on. */
  private standalone(op: ControlOp, around: Surroundings): Statement[] {
    const place: Place = { stem: 'done' };
    const holders = this.holdersOf(op);
    const variables = op.results.map((result, index) =>
      this.values.bind(result, this.values.names.claim(result.name ?? holders[index]?.name)),
    );
    const undeclared = new Set(variables.filter((_, index) => holders[index]));
    const declarations = op.results.flatMap((result, index) =>
      holders[index] ? [] : [`${this.values.declarator(result, variables[index])};`],
    );
    const statements = this.control(op, { place, variables, occupied: false }, { ...around, next: place }, undeclared);
    if (op.kind !== 'loop' && op.kind !== 'for') return [...declarations, ...followedByLabel(statements, place.label)];
    return [...declarations, ...statements, ...(place.label ? [`${place.label}:;`] : [])];
  }

  /** For each of a loop's results, the carried value that can share its variable. */
  private holdersOf(op: ControlOp): readonly (Value | undefined)[] {
    if (op.kind === 'for') return carriedOf(op).params;
    if (op.kind !== 'loop') return [];
    const [body] = op.regions;
    const passed = allOps(body.ops).find((inner) => inner.kind === 'exit' && inner.target === op.label)?.args ?? [];
    return passed.map((arg, index) => (body.params.includes(arg) && passed.indexOf(arg) === index ? arg : undefined));
  }

  private control(op: ControlOp, exit: Destination, around: Surroundings, undeclared?: Set<string>): Statement[] {
    if (op.kind === 'loop' || op.kind === 'for') return this.loop(op, exit, undeclared);
    this.exits.set(op.label, exit);
    const [first, second] = op.regions.map(({ ops }) => this.region(ops, around));
    return op.kind === 'if' ? ifStatement(this.values.expression(op.args[0]), first, second) : first;
  }

  private loop(op: OpOf<'loop' | 'for'>, exit: Destination, undeclared?: Set<string>): Statement[] {
    const { values } = this;
    const { params, initial } = carriedOf(op);
    const holders = this.holdersOf(op);
    const setup: Statement[] = [];
    const variables = params.map((param, index) => {
      const shared = exit.variables[holders.indexOf(param)];
      const variable = values.bind(param, shared);
      const target = shared && !undeclared?.has(shared) ? variable : values.declarator(param, variable);
      setup.push(`${target} = ${values.expression(initial[index]).text};`);
      return variable;
    });
    const head = op.kind === 'for' ? this.forHead(op) : undefined;

    const place: Place = { stem: 'next' };
    this.exits.set(op.label, { ...exit, occupied: true });
    this.continues.set(op.label, { place, variables, occupied: true });
    this.carried.set(op.label, params);
    const statements = this.region(op.regions[0].ops, { next: place, nextIteration: place, afterLoop: exit.place });
    const body = followedByLabel(statements, place.label);
    return [...setup, head ? { head, body } : whileStatement(body)];
  }

  private forHead(op: OpOf<'for'>): string {
    const [counter] = op.regions[0].params;
    const [start, end, step] = op.args.slice(0, 3).map((arg) => this.values.expression(arg));
    const name = atom(this.values.bind(counter, this.values.names.claim(counter.name, 'i')));
    const countsDown = Number(constantOf(op.args[2])) === -1;
    const stepped = countsDown ? binary(name, '-', atom('1')) : binary(name, '+', step);
    const first = `${this.values.declarator(counter, name.text)} = ${start.text}`;
    return `for (${first}; ${binary(name, TESTS[op.test], end).text}; ${assignment(name, stepped)})${this.values.tagOf(op)}`;
  }
}

export function printBody(func: Func, values: ValuePrinter): Statement[] {
  const printer = new ControlFlowPrinter(func, values);
  return printer.region(func.body.ops, { next: printer.end });
}
