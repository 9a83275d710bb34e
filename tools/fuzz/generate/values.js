const SMALL_WHOLES = ['0', '1', '2', '3', '-1', '5', '7', '-3', '10', '31', '32', '100'];

const WHOLE_EDGES = `255 256 -128 65535 65536 46341 16777217 94906267 1073741824 2147483647 -2147483648 2147483648
  4294967295 4294967296 -4294967297 9007199254740991 -9007199254740991`.split(/\s+/);

const FRACTION_EDGES = `0.5 -0.5 1.5 2.5 0.1 -0 NaN Infinity -Infinity 254.5 0.49999999999999994 2147483647.5 1e21
  4503599627370497 9223372036854775808 3.4028235677973366e38 1e-40 5e-324 1.7976931348623157e308`.split(/\s+/);

export const INTEGER_TYPES = ['Int32', 'Uint32', 'Uint8', 'Int8', 'Int16', 'Uint16', 'Uint8Clamped'].map(
  (element) => `${element}Array`,
);

export const BIGINT_EDGES = {
  signed: [
    '0n',
    '1n',
    '3n',
    '-1n',
    '-7n',
    '4294967296n',
    '9007199254740993n',
    `${2n ** 63n - 1n}n`,
    `${-(2n ** 63n)}n`,
  ],
  unsigned: ['0n', '1n', '3n', '4294967295n', '6364136223846793005n', `${2n ** 63n}n`, `${2n ** 64n - 1n}n`],
};

export function numberLiteral({ choices, wholesOnly }) {
  return choices.weighted([
    [5, () => choices.pick(SMALL_WHOLES)],
    [2, () => choices.pick(WHOLE_EDGES)],
    [!wholesOnly && 2, () => choices.pick(FRACTION_EDGES)],
  ]);
}

export function arrayType({ choices, wholesOnly }) {
  return choices.weighted([
    [2, () => 'Int32Array'],
    [3, () => choices.pick(INTEGER_TYPES)],
    [!wholesOnly && 5, () => choices.pick(['Float64Array', 'Float32Array'])],
  ]);
}
