import { describe, expect, it } from 'vitest';
import { accelerate } from '../src/index.js';

const halve = accelerate(
  (a: number[]) => {
    for (let i = 0; i < a.length; i++) a[i] /= 2;
  },
  { device: 'js' },
);

describe('an accelerated function', () => {
  it('sees the fractions that a call before it left in a table of whole numbers', async () => {
    const table = [1, 2, 3];
    const total = accelerate(() => table.reduce((sum, x) => sum + x, 0), { device: 'js' });
    expect(await Promise.all([halve(table), total()])).toEqual([undefined, 3]);
  });

  it('cannot be called from a kernel', () => {
    for (const kernel of [halve, (a: number[]) => halve.sync(a)])
      expect(() => accelerate(kernel, { device: 'js' }).sync([1])).toThrow(/cannot call an accelerated function/);
  });
});
