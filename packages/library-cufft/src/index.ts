export { fft, ifft, irfft, rfft, type FftOptions, type InverseFftOptions } from './routines.js';
