import { Builder, constantOf, evaluatePure, isPure, newValue, type Func, type Scalar, type Value } from '@squall/ir';
import { expect, it } from 'vitest';
import { edgesOf, flatten, type BasicBlock, type Edge } from '../src/flatten.js';

function run(blocks: readonly BasicBlock[], inputs: readonly Scalar[]): Scalar[] {
  const values = new Map<Value, Scalar>();
  const read = (value: Value): Scalar => constantOf(value) ?? values.get(value)!;
  for (let [block] = blocks; ;) {
    block.params.forEach((param, index) => values.set(param, inputs[index]));
    for (const { kind, args, results } of block.ops.filter(isPure)) {
      values.set(results[0], evaluatePure(kind, args.map(read), args[0].type, results[0].type));
    }
    const { terminator } = block;
    if (terminator.kind === 'return') return terminator.values.map(read);
    const edge: Edge = edgesOf(block)[terminator.kind === 'jump' || read(terminator.condition) ? 0 : 1];
    [block, inputs] = [edge.target, edge.args.map(read)];
  }
}

function define(fill: (build: Builder, n: Value, result: Func['label']) => readonly Value[]): readonly BasicBlock[] {
  const build = new Builder();
  const n = newValue('i32');
  return flatten(build.func('f', [n], ['i32'], (label) => fill(build, n, label)));
}

it('tests a counted loop before it and at its bottom', () => {
  const blocks = define((build, n) => {
    const initial = [0, 1].map((value) => build.constant('i32', value));
    return [build.for({ start: 0, end: n }, initial, (_, [a, b]) => [b, build.op('add', a, b)])[0]];
  });
  expect(blocks.map(({ role, terminator }) => `${role} ${terminator.kind}`)).toEqual([
    'entry branch',
    'loop jump',
    'next branch',
    'end jump',
    'return return',
  ]);
  expect([-1, 0, 1, 10].flatMap((n) => run(blocks, [n]))).toEqual([0, 0, 1, 55]);
});

it('follows far exits and continues, and drops what cannot be reached', () => {
  const blocks = define((build, n, result) => {
    build.for({ start: n, end: 1, step: -1, test: 'gt' }, [], (candidate, _, nextCandidate) => {
      build.loop([build.constant('i32', 2)], [], ([divisor]) => {
        build.if(build.op('eq', divisor, candidate), [], () => build.exit(result, [candidate]));
        build.if(build.op('eq', build.op('rem', candidate, divisor), 0), [], () => build.continue(nextCandidate));
        return [build.op('add', divisor, 1)];
      });
    });
    return [build.constant('i32', -1)];
  });
  expect([1, 2, 10, 28].flatMap((n) => run(blocks, [n]))).toEqual([-1, 2, 7, 23]);
  expect(new Set(blocks.flatMap(edgesOf).map(({ target }) => target))).toEqual(new Set(blocks.slice(1)));
});

it('never aims both edges of a branch at one block', () => {
  const blocks = define((build, n) =>
    build.if(
      build.op('lt', n, 0),
      ['i32'],
      () => [build.constant('i32', 0)],
      () => [n],
    ),
  );
  expect(new Set(edgesOf(blocks[0]).map(({ target }) => target)).size).toBe(2);
  expect([-5, 5].flatMap((n) => run(blocks, [n]))).toEqual([0, 5]);
});
