// Kernels and a vendor's library in one graph. On an NVIDIA GPU the transforms are cuFFT's, and only the signal and the
// result cross to it and back. Any other device compiles their TypeScript definition.
import { ExecutionPlan, parallel, TaskGraph } from '@squall/api';
import { irfft, rfft } from '@squall/library-cufft';
import { randomFloats } from './support/random.js';
import { verify } from './support/verify.js';

/** Adds a slow wave to noise. */
function mix(noise: Float32Array, signal: Float32Array): void {
  for (const i of parallel(signal.length)) signal[i] = noise[i] + 2 + Math.sin((2 * Math.PI * 5 * i) / signal.length);
}

/** Removes every frequency from `cutoff` up. Each has a real and an imaginary part. */
function lowPass(spectrum: Float32Array, cutoff: number): void {
  for (const i of parallel(2 * cutoff, spectrum.length)) spectrum[i] = 0;
}

const [length, cutoff] = [2 ** 14, 16];
const options = { shape: [length] };
const noise = randomFloats(length);
const [signal, spectrum, smooth, expected] = [length, length + 2, length, length].map((n) => new Float32Array(n));

const graph = new TaskGraph('filter')
  .scratch(signal, spectrum)
  .task('mix', mix, noise, signal)
  .libraryTask('forward', rfft, signal, spectrum, options)
  .task('lowPass', lowPass, spectrum, cutoff)
  .libraryTask('back', irfft, spectrum, smooth, options);

await using plan = new ExecutionPlan(graph.snapshot());
const { profile } = await plan.execute();

// A routine is an ordinary function too.
mix(noise, signal);
rfft(signal, spectrum, options);
lowPass(spectrum, cutoff);
irfft(spectrum, expected, options);
verify(smooth, expected, 1e-5);
console.log(
  `Filtered ${length} samples on ${profile.device} (${profile.libraries?.['filter.forward']}): verified against Node`,
);
