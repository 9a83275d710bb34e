import { describe, expect, it, vi } from 'vitest';
import {
  CompileError,
  DeviceError,
  formatLocation,
  KernelError,
  SquallError,
  type SourceLocation,
} from '../src/index.js';

const call: SourceLocation = { file: '/a.ts', line: 9, column: 3, functionName: 'kernel', frame: '', callers: [] };
const location: SourceLocation = {
  file: '/b.ts',
  line: 2,
  column: 5,
  functionName: 'helper',
  frame: '> 2 | x',
  callers: [call],
};

it.each([
  ['SquallError', 'ANY', new SquallError('ANY', 'text')],
  ['CompileError', 'SYNTAX', new CompileError('SYNTAX', 'text')],
  ['KernelError', 'THROWN', new KernelError('THROWN', 'text')],
  ['DeviceError', 'OUT_OF_MEMORY', new DeviceError('OUT_OF_MEMORY', 'text')],
])('%s has its name and code, in its stack too', (name, code, error) => {
  expect(error).toBeInstanceOf(Error);
  expect(error).toMatchObject({ name, code, message: 'text' });
  expect(error.stack?.split('\n')[0]).toBe(`${name}: text`);
  expect('cause' in error).toBe(false);
});

it('describes the place, the calls that lead there, and what to write', () => {
  const error = new CompileError('UNSUPPORTED', 'No maps', { location, hint: 'Use an array' });
  expect(error.message).toBe(
    'No maps\n  in helper (/b.ts:2:5)\n  called from kernel (/a.ts:9:3)\n\n> 2 | x\n\nUse an array',
  );
  expect(error).toMatchObject({
    file: '/b.ts',
    line: 2,
    column: 5,
    frame: '> 2 | x',
    callers: [call],
    hint: 'Use an array',
  });
});

it('formats a place that has no file', () => {
  expect(formatLocation({ ...call, file: undefined })).toBe('<anonymous>:9:3');
});

it('keeps a cause, even a falsy one', () => {
  expect(new KernelError('THROWN', 'text', { cause: 0 }).cause).toBe(0);
  expect(new DeviceError('DRIVER_FAILURE', 'text', { cause: call }).cause).toBe(call);
});

describe('instanceof', () => {
  const classesOf = (value: unknown) =>
    [SquallError, CompileError, KernelError, DeviceError]
      .filter((type) => value instanceof type)
      .map(({ name }) => name);

  it('holds across two copies of the package', async () => {
    vi.resetModules();
    const copy = await import('../src/index.js');
    expect(copy.DeviceError).not.toBe(DeviceError);
    expect(classesOf(new copy.DeviceError('BAD_BACKEND', ''))).toEqual(['SquallError', 'DeviceError']);
    expect(classesOf(new copy.KernelError('THROWN', ''))).toEqual(['SquallError', 'KernelError']);
    expect(classesOf(new copy.SquallError('ANY', ''))).toEqual(['SquallError']);
  });

  it('is false for anything else', () => {
    const impostor = Object.assign(new Error(), { name: 'CompileError' });
    expect([undefined, null, 0, 'CompileError', {}, impostor].flatMap(classesOf)).toEqual([]);
  });

  it("works as usual for a user's subclass", () => {
    class QuotaError extends DeviceError {}
    expect(classesOf(new QuotaError('DEVICE_LIMIT', ''))).toEqual(['SquallError', 'DeviceError']);
    expect(new QuotaError('DEVICE_LIMIT', '')).toBeInstanceOf(QuotaError);
    expect(new DeviceError('DEVICE_LIMIT', '')).not.toBeInstanceOf(QuotaError);
  });

  it('works for a subclass that has a name of its own', () => {
    class CudaError extends DeviceError {
      protected static override readonly errorName = 'CudaError';
    }
    const error = new CudaError('DRIVER_FAILURE', '');
    expect(error.name).toBe('CudaError');
    expect(classesOf(error)).toEqual(['SquallError', 'DeviceError']);
  });
});
