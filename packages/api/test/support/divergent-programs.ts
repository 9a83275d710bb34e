/** Random kernels whose lanes part around subgroup ops, with their meaning: all the lanes step together, under masks. */
import fc from 'fast-check';

const LANES = 32;

const sum = (terms: readonly number[]): number => terms.reduce((a, b) => a + b, 0);

/** From the `x` of each active lane, by lane. */
type Collective = (xs: ReadonlyMap<number, number>, lane: number) => number;

const COLLECTIVES: Record<string, Collective> = {
  'subgroupAdd(x)': (xs) => sum([...xs.values()]),
  'subgroupMin(x)': (xs) => Math.min(...xs.values()),
  'subgroupExclusiveScan(x)': (xs, lane) => sum([...xs].map(([other, x]) => (other < lane ? x : 0))),
  'subgroupBroadcast(x)': (xs) => xs.get(Math.min(...xs.keys()))!,
  'subgroupShuffle(x, x)': (xs, lane) => xs.get(xs.get(lane)! % LANES) ?? xs.get(lane)!,
  'subgroupBallot(x > 500)': (xs) => sum([...xs].map(([lane, x]) => (x > 500 ? 2 ** lane : 0))),
};

/** Some differ between lanes, some between subgroups, and some not at all. */
const TESTS: Record<string, (x: number, item: number) => boolean> = {
  'x % 3 === 0': (x) => x % 3 === 0,
  'x > 300': (x) => x > 300,
  'ctx.subgroupId === 0': (_, item) => item < LANES,
  'a.length > 1': () => true,
};

type Jump = 'break' | 'continue' | 'return';

export type Statement =
  | { readonly kind: 'collect'; readonly call: string }
  | { readonly kind: 'jump'; readonly test: string; readonly jump: Jump }
  | { readonly kind: 'if'; readonly test: string; readonly arms: readonly (readonly Statement[])[] }
  | { readonly kind: 'for'; readonly isUniform: boolean; readonly body: readonly Statement[] };

export function programs(depth = 3, inLoop = false): fc.Arbitrary<readonly Statement[]> {
  const test = fc.constantFrom(...Object.keys(TESTS));
  const jump = inLoop ? fc.constantFrom<Jump>('break', 'continue', 'return') : fc.constant<Jump>('return');
  const statements: fc.Arbitrary<Statement>[] = [
    fc.record({ kind: fc.constant('collect'), call: fc.constantFrom(...Object.keys(COLLECTIVES)) }),
    fc.record({ kind: fc.constant('jump'), test, jump }),
  ];
  if (depth > 0) {
    const arm = programs(depth - 1, inLoop);
    statements.push(
      fc.record({ kind: fc.constant('if'), test, arms: fc.tuple(arm, arm) }),
      fc.record({ kind: fc.constant('for'), isUniform: fc.boolean(), body: programs(depth - 1, true) }),
    );
  }
  return fc.array(fc.oneof(statements[0], ...statements), { minLength: 1, maxLength: 3 });
}

function print(statement: Statement): string {
  const block = (body: readonly Statement[]): string => `{ ${body.map(print).join(' ')} }`;
  switch (statement.kind) {
    case 'collect':
      return `a[item] = x = (x + ctx.${statement.call}) % 997;`;
    case 'jump':
      return `if (${statement.test}) ${statement.jump};`;
    case 'if':
      return `if (${statement.test}) ${statement.arms.map(block).join(' else ')}`;
    case 'for':
      return `for (let i = 0, n = ${statement.isUniform ? 2 : 'x % 4'}; i < n; i++) ${block(statement.body)}`;
  }
}

/** The body of a function of `ctx` and `a`. */
export const sourceOf = (program: readonly Statement[]): string =>
  `const item = ctx.globalIdx; let x = a[item]; ${program.map(print).join(' ')}`;

/** Does to `a` what one group of its length would. */
export function runInStep(program: readonly Statement[], a: Int32Array): void {
  /** Gives the work-items that reach the end, and adds the others to `left`. */
  const run = (body: readonly Statement[], entering: number[], left: Record<Jump, number[]>): number[] =>
    body.reduce((items, statement) => {
      if (statement.kind === 'collect') {
        const results = items.map((item) => {
          const peers = items.filter((peer) => Math.floor(peer / LANES) === Math.floor(item / LANES));
          return COLLECTIVES[statement.call](new Map(peers.map((peer) => [peer % LANES, a[peer]])), item % LANES);
        });
        items.forEach((item, at) => (a[item] = (a[item] + results[at]) % 997));
        return items;
      }
      if (statement.kind === 'for') {
        const trips = a.map((x) => (statement.isUniform ? 2 : x % 4));
        const done: number[] = [];
        for (let i = 0; items.length > 0; i++) {
          done.push(...items.filter((item) => i >= trips[item]));
          const own = { ...left, break: done, continue: [] };
          items = [
            ...run(
              statement.body,
              items.filter((item) => i < trips[item]),
              own,
            ),
            ...own.continue,
          ];
        }
        return done;
      }
      const sides = [true, false].map((side) => items.filter((item) => TESTS[statement.test](a[item], item) === side));
      if (statement.kind === 'if') return statement.arms.flatMap((arm, side) => run(arm, sides[side], left));
      left[statement.jump].push(...sides[0]);
      return sides[1];
    }, entering);
  run(program, [...a.keys()], { break: [], continue: [], return: [] });
}
