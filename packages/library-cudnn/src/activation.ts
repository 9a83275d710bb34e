import { defineRoutine, kernelCall, load, operand, parallel, store, type FloatArray } from '@squall/library-sdk';
import { option, readOptions } from '@squall/library-sdk/unstable';
import { commonTypeOf, cudnn } from './library.js';

export interface ActivationOptions {
  readonly kind: 'relu' | 'sigmoid' | 'tanh' | 'elu';
}

const FUNCTIONS: Record<ActivationOptions['kind'], (x: number) => number> = {
  relu: (x) => Math.max(x, 0),
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
  tanh: (x) => Math.tanh(x),
  elu: (x) => (x > 0 ? x : Math.expm1(x)),
};

const OPTIONS = { kind: option.choice(['relu', 'sigmoid', 'tanh', 'elu']) };

function activate(input: FloatArray, output: FloatArray, apply: (x: number) => number): void {
  for (const i of parallel(input.length)) store(output, i, apply(load(input, i)));
}

/** Applies a function to every element of the input. It may be in place. */
export const activation = defineRoutine(
  'activation',
  (input: FloatArray, output: FloatArray, options: ActivationOptions) => {
    const { kind } = readOptions(options, OPTIONS);
    const type = commonTypeOf({ input, output });
    const { length } = input;
    return {
      arrays: [operand('input', input, 'read', [length]), operand('output', output, 'write', [length])],
      inPlace: true,
      definition: kernelCall(activate, input, output, FUNCTIONS[kind]),
      native:
        length > 0
          ? { library: cudnn, entry: 'activation', settings: { type, kind, length } }
          : { library: cudnn, objection: 'the input is empty' },
    };
  },
);
