import { float32FromBits, float32ToBits } from '@squall/core';
import { chunkAt, polynomial, type Format } from './format.js';

export const FLOAT32: Format = {
  digits: 24,
  maxExponent: 127,
  exponentShift: 23,
  highWord: (x) => float32ToBits(x) | 0,
  lowWord: (x) => float32ToBits(x) | 0,
  withHighWord: (_, word) => float32FromBits(word >>> 0),
  upperHalf: (x) => float32FromBits((float32ToBits(x) & -0x1000) >>> 0),
  isFused: true,

  ln2: { high: 0.6931472, low: -1.9046542e-9 },
  log2E: { high: 1.442695, low: 1.925963e-8 },
  log10Of2: { high: 0.30103, low: -1.4320989e-8 },
  log10E: { high: 0.4342945, low: -1.010305e-8 },
  twoThirds: { high: 0.6666667, low: -1.9868216e-8 },
  halfPi: { high: 1.5707964, low: -4.371139e-8 },
  halfPiTail: -1.7151245e-15,
  halfPiPieces: {
    lessLeading: (x, turns) => x - turns * (0x192 * 2 ** -8) - turns * (0x1fb * 2 ** -20),
    middle: { high: 0x151 * 2 ** -30, low: 0x10b * 2 ** -42 },
    tail: 6.223372e-14,
  },
  largestPlainAngle: 2 ** 20,
  chunkDigits: 20,
  twoOverPiChunk: (index) =>
    chunkAt(
      index,
      2 ** -20,
      [0xa2f98, 0x36e4e, 0x44152, 0x9fc27, 0x57d1f, 0x534dd, 0xc0db6, 0x29599, 0x3c439, 0x041fe],
    ),

  expSeries: (r) => polynomial(r, [0.49999997, 0.16666543, 0.0416672, 0.008366538, 0.0013882507]),
  // A longer series is cheaper than a division.
  logRest: (f) =>
    f *
    f *
    polynomial(
      f,
      [-0.49999988, 0.33333325, -0.25001583, 0.20001966, -0.16609052, 0.14181963, -0.13243431, 0.12903678, -0.07619637],
    ),
  atanhSeries: (square) => polynomial(square, [0.40000153, 0.2854709, 0.23419632]),
  cosSeries: (square) => polynomial(square, [-0.5, 0.041666646, -0.0013887304, 2.4431192e-5]),
  sinSeries: (square) => polynomial(square, [-0.16666654, 0.008332106, -0.00019507883]),
  atanSeries: (square) =>
    polynomial(
      square,
      [-0.33333153, 0.19993767, -0.14211002, 0.10665777, -0.075517036, 0.043205686, -0.016364157, 0.0029197882],
    ),
  asinSeries: (square) => polynomial(square, [0.16666752, 0.074953094, 0.04546915, 0.024184765, 0.042158335]),
  sinhSeries: (square) => polynomial(square, [0.16666716, 0.008330271, 0.0002037334]),
  tanhSeries: (square) => polynomial(square, [-0.333333, 0.13331936, -0.053784717, 0.020798622, -0.005897961]),
};

export const FLOAT32_UNFUSED: Format = {
  ...FLOAT32,
  isFused: false,
  ln2: { high: 0xb172 * 2 ** -16, low: 1.4286068e-6 },
  log10Of2: { high: 0x9a21 * 2 ** -17, low: -3.0243555e-6 },
  largestPlainAngle: 2 ** 15,
  // A choice among constants would be made in f64, once its bits are needed.
  twoOverPiChunk: (index) => Math.fround(FLOAT32.twoOverPiChunk(index)),
};
