import {
  markRoutine,
  type ArrayAccess,
  type KernelCall,
  type Routine,
  type RoutineCall,
  type TypedArray,
} from '@squall/core';

/** Pairs a kernel with arguments of its types. */
export const kernelCall = <Args extends unknown[]>(
  kernel: (...args: Args) => unknown,
  ...args: NoInfer<Args>
): KernelCall => ({
  kernel: kernel as KernelCall['kernel'],
  args,
});

type Operand = ArrayAccess & { readonly name: string };

interface Description extends RoutineCall {
  readonly arrays: readonly Operand[];
  /** Whether its output may be the very array that is its input. */
  readonly inPlace?: boolean;
}

const overlap = (a: TypedArray, b: TypedArray): boolean =>
  a.buffer === b.buffer &&
  Math.max(a.byteOffset, b.byteOffset) < Math.min(a.byteOffset + a.byteLength, b.byteOffset + b.byteLength);

/** A library gives any result for these. */
function refuseOverlaps({ arrays, inPlace }: Description): void {
  for (const output of arrays.filter(({ access }) => access !== 'read')) {
    const isHarmless = ({ array }: Operand): boolean =>
      !overlap(array, output.array) || (inPlace === true && array.byteOffset === output.array.byteOffset);
    const other = arrays.find((each) => each !== output && !isHarmless(each));
    if (other) throw new TypeError(`${output.name} overlaps ${other.name}, and needs memory of its own`);
  }
}

/**
 * Makes a function for `libraryTask`. `describe` checks the arguments of a call, and says what it touches, what it means and
 * how the library does it. It is called again whenever a `param` changes, and must not read the arrays' elements.
 */
export function defineRoutine<Args extends unknown[]>(
  name: string,
  describe: (...args: Args) => Description,
): Routine<Args> {
  function check(...args: Args): RoutineCall {
    try {
      const description = describe(...args);
      refuseOverlaps(description);
      return description;
    } catch (error) {
      if (error instanceof TypeError) throw new TypeError(`${name}: ${error.message}`, { cause: error });
      throw error instanceof RangeError ? new RangeError(`${name}: ${error.message}`, { cause: error }) : error;
    }
  }
  function run(...args: Args): void {
    const { definition } = check(...args);
    definition.kernel(...(definition.args as never[]));
  }
  return markRoutine(Object.defineProperty(run, 'name', { value: name }), check);
}
