// Tries one backend for `squall doctor`, in a process that its driver may crash. Usage: examine-backend.js <name>
import { accelerate } from '@squall/api';
import { backends } from '@squall/runtime';

export interface Examination {
  /** Why there is no device. */
  readonly absence?: string;
  readonly devices: readonly { readonly id: string; readonly name: string; readonly failure?: string }[];
}

function sumOfSquares(a: Int32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * a[i];
  return sum;
}

function failureOn(device: string): string | undefined {
  const a = Int32Array.from({ length: 10_000 }, (_, i) => i % 7);
  try {
    const [actual, expected] = [accelerate(sumOfSquares, { device }).sync(a), sumOfSquares(a)];
    return actual === expected ? undefined : `a sum gave ${actual}, where Node gives ${expected}`;
  } catch (error) {
    return (error as Error).message;
  }
}

const entry = backends().find(({ name }) => name === process.argv[2])!;
const devices = entry.devices.map(({ description: { id, name } }) => ({ id, name, failure: failureOn(id) }));
const examination: Examination = { absence: entry.absence, devices };
// A driver may print too, so the answer is the last line.
console.log(`\n${JSON.stringify(examination)}`);
