import type { Compiler, Driver } from '@squall/backend-sdk';
import { EMULATE_F64 } from '@squall/backend-sdk/unstable';
import {
  compileCase,
  differences,
  interpretCase,
  kernelCases,
  launchCase,
  type KernelCase,
} from '@squall/backend-sdk/testing';
import { expect, it } from 'vitest';
import { backend } from '../src/index.js';

/** As the runtime compiles for a target without f64. */
const compiler: Compiler = {
  ...backend.compiler,
  passes: (target, precision) => [...EMULATE_F64, ...backend.compiler.passes(target, precision)],
};

/** Metal may give zero for a subnormal float. */
function unflush(test: KernelCase, actual: KernelCase['args']): KernelCase['args'] {
  if (test.reference) return actual;
  return interpretCase(test).map((expected, param) => {
    const got = actual[param];
    if (!(expected instanceof Float32Array && got instanceof Float32Array)) return got;
    return got.map(
      (value, index) => (value === 0 && Math.abs(expected[index]) < 2 ** -126 && expected[index]) || value,
    );
  });
}

/** Tries each op on the driver's first device. */
export function testEachOp(driver: Driver): void {
  const { target } = driver.devices()[0];
  const connection = driver.open(0);
  // The SDK tests its own emulation.
  const cases = kernelCases(target).filter(({ name }) => !name.endsWith('on f64'));

  it.each(cases)('$name', (test) => {
    const actual = launchCase(test, compileCase(test, compiler, target), connection);
    expect(differences(test, unflush(test, actual))).toEqual([]);
  });

  it.each(cases.filter(({ name }) => name.startsWith('tangled')))('$name, simplified', (test) => {
    const artifact = compileCase(test, compiler, target, { tidy: true });
    expect(differences(test, launchCase(test, artifact, connection))).toEqual([]);
  });

  it.each(cases.filter(({ name }) => name.endsWith('on f32')))('loads $name with approximations', (test) => {
    const artifact = compileCase(test, compiler, target, { precision: 'fast', tidy: true });
    expect(artifact.source).toMatch(/fast::(divide|sin)\(/);
    expect(connection.load(artifact, []).wait()).toHaveLength(1);
  });
}
