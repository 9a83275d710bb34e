import { expect, it } from 'vitest';
import { checkWithin, largestDifference } from '../src/support/check.js';
import { run } from './support.js';

it.each([
  ['k-means --points 3000 --dimensions 5 --clusters 7', "the inertia's relative difference from Node's"],
  ['breadth-first-search --vertices 20000', "is the queue's"],
  ['radix-sort --keys 10001', 'equal keys keep their order'],
  ['conjugate-gradients --side 30', "the relative difference from Node's solution"],
  ['group-by --rows 70001', "all 50 groups are as Arrow's rows give them"],
])('%s verifies its result, and gives its speed beside Node', async (command, claim) => {
  expect(await run(command)).toMatch(new RegExp(`^Node .*× the speed$[^]*^Verified .*${claim}`, 'm'));
});

it.each([
  ['--keys 1,000', "--keys must be a whole number from 1, not '1,000'"],
  ['--key 5', /Unknown option '--key'[^]*--keys 4000000/],
])('a program refuses %s', async (args, message) => {
  await expect(run(`radix-sort ${args}`)).rejects.toThrow(message);
});

it.each([[[1, 2.1]], [[1, NaN]], [[1]]])('the check tells %o from [1, 2]', (actual) => {
  expect(() => checkWithin(0.01, largestDifference(actual, [1, 2]), 'the difference')).toThrow('does not hold');
});
