import { fft, ifft, irfft, rfft } from '@squall/library-cufft';
import { call, type Case } from '../case.js';

function transforms(type: 'f32' | 'f64', shape: number[], batch: number): Case[] {
  const name = `${type}, ${batch} of ${shape.join(' × ')}`;
  const count = shape.reduce((all, size) => all * size, batch);
  const halfSpectrum = 2 * (count / shape.at(-1)!) * ((shape.at(-1)! >> 1) + 1);
  const options = { shape, batch };
  return [
    call(name, 'cuFFT', fft, (data) => [data.random(type, 2 * count), data.output(type, 2 * count), options]),
    call(name, 'cuFFT', ifft, (data) => [data.random(type, 2 * count), data.output(type, 2 * count), options]),
    call(name, 'cuFFT', rfft, (data) => [data.random(type, count), data.output(type, halfSpectrum), options]),
    call(name, 'cuFFT', irfft, (data) => {
      const spectrum = data.output(type, halfSpectrum);
      rfft(data.random(type, count), spectrum, options);
      return [spectrum, data.output(type, count), options];
    }),
  ];
}

export const cufftCases: Case[] = [
  ...transforms('f32', [128], 3),
  ...transforms('f64', [37], 2),
  ...transforms('f32', [6, 15], 2),
  ...transforms('f64', [8, 16], 1),
  call('one element', 'cuFFT', fft, (data) => [data.random('f32', 4), data.output('f32', 4), { shape: [1], batch: 2 }]),
  call('in place, and not normalised', 'cuFFT', ifft, (data) => {
    const both = data.random('f32', 128);
    return [both, both, { shape: [64], normalize: false }];
  }),
];
