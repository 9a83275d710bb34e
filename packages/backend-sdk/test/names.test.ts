import { expect, it } from 'vitest';
import { NameTable } from '../src/names.js';

it('turns any text into distinct identifiers', () => {
  const names = new NameTable(['main'], (name) => name === 'int');
  const wanted = ['sum', 'sum', 'sum_2', 'int', 'main', 'this.data[0]', '__x', '2d', 't1', '数', undefined];
  expect(wanted.map((name) => names.claim(name)).join(' ')).toBe(
    'sum sum_2 sum_2_2 v_int main_2 this_data_0 x v_2d t1 t2 t3',
  );
});
