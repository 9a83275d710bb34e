import { cudaLibrary, defineRoutine, floatTypeOf, kernelCall, operand, type Routine } from '@squall/library-sdk';
import { option, readOptions, type Option } from '@squall/library-sdk/unstable';
import { fourierTransform, scale, type Floats } from './transform.js';

export interface FftOptions {
  /** `[length]` or `[rows, columns]`. For a real transform it is the shape of the real data. */
  readonly shape: readonly number[];
  /** How many transforms, whose data lie one after another. 1 by default. */
  readonly batch?: number;
}

export interface InverseFftOptions extends FftOptions {
  /** By default the result is divided by the size of `shape`, which undoes the forward transform. `false` saves that pass. */
  readonly normalize?: boolean;
}

const cufft = cudaLibrary({
  name: 'cuFFT',
  plugin: new URL('../dist/cufft.node', import.meta.url),
  // Its own version is one behind CUDA's.
  files: [13, 12].map((version) => ({
    version,
    linux: `libcufft.so.${version - 1}`,
    win32: `cufft64_${version - 1}.dll`,
  })),
  variable: 'SQUALL_CUFFT_LIBRARY',
  source: "the CUDA toolkit, 12 or later, or conda-forge's libcufft",
});

const shape: Option<readonly number[]> = (value, name) => {
  if (!Array.isArray(value) || value.length < 1 || value.length > 2)
    throw new TypeError(`${name} must be [length] or [rows, columns]`);
  return value.map((size) => option.whole(1)(size, `each size of ${name}`));
};

const FORWARD = { shape, batch: option.whole(1, 1) };
const INVERSE = { ...FORWARD, normalize: option.optional(option.flag()) };

type Transform<Options> = Routine<[input: Floats, output: Floats, options: Options]>;

function transform(name: string, { inverse, real }: { inverse: boolean; real: boolean }): Transform<InverseFftOptions> {
  return defineRoutine(name, (input: Floats, output: Floats, options: InverseFftOptions) => {
    const { shape: sizes, batch } = readOptions(options, inverse ? INVERSE : FORWARD);
    const type = floatTypeOf('input', input, ['f32', 'f64']);
    floatTypeOf('output', output, [type]);
    const [rows, columns] = sizes.length === 2 ? sizes : [1, sizes[0]];
    const signal = [batch, rows, columns, real ? 1 : 2];
    const spectrum = [batch, rows, real ? Math.floor(columns / 2) + 1 : columns, 2];
    const [from, to] = inverse ? [spectrum, signal] : [signal, spectrum];
    const factor = inverse && options.normalize !== false ? 1 / (rows * columns) : 1;
    const layout = { batch, rows, columns, real, inverse };
    const Work = type === 'f32' ? Float32Array : Float64Array;
    return {
      arrays: [operand('input', input, 'read', from), operand('output', output, 'write', to)],
      inPlace: !real,
      definition: kernelCall(fourierTransform, input, output, layout, factor, Work),
      native: {
        library: cufft,
        entry: 'transform',
        settings: { ...layout, type },
        epilogue: factor === 1 ? undefined : kernelCall(scale, output, to[0] * to[1] * to[2] * to[3], factor),
      },
    };
  });
}

/** The Fourier transform of complex numbers, each stored as its real part and then its imaginary one. It may be in place. */
export const fft: Transform<FftOptions> = transform('fft', { inverse: false, real: false });

/** The inverse of `fft`. It may be in place. */
export const ifft = transform('ifft', { inverse: true, real: false });

/** The Fourier transform of real numbers. Each row of the output has only the first `floor(columns / 2) + 1` frequencies. */
export const rfft: Transform<FftOptions> = transform('rfft', { inverse: false, real: true });

/** The inverse of `rfft`. The input must have the symmetry of a real signal's spectrum. */
export const irfft = transform('irfft', { inverse: true, real: true });
