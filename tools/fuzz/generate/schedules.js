/**
 * The loops that a GPU's schedules restructure, at sizes on both sides of their tiles and vectors, with knobs that force
 * each schedule on work too small to deserve it. Values are small and whole, so that no order of sums changes them.
 */
import { declareUsed, element, mentions } from './text.js';

const PARAMETERS = ['a', 'b', 'out', 'more', 'starts', 'n', 'm', 'k'];

const KNOBS = {
  teams: [1, 2, 0],
  teamSize: [2, 4, 8, 16, 32, 64, 256],
  groupSize: [64, 128, 512],
  unroll: [1, 2, 4],
  contraction: [1],
  tiling: [0, 1, 2, 3, 4, 5, 6, 7],
  depth: [8, 16, 32],
  depthBytes: [64, 128],
  stages: [3, 4],
  side: [32, 64],
  chunks: [1, 2, 4],
  border: [0, 1],
  tile0: [1, 2, 4],
  tile1: [1, 2, 4, 8],
  tile2: [1, 2, 4],
};

export const knobs = ({ choices }) => ({
  restructure: 1,
  ...Object.fromEntries(
    Object.entries(KNOBS).flatMap(([name, values]) =>
      choices.part(name, () => (choices.chance(0.7) ? [[name, choices.pick(values)]] : [])),
    ),
  ),
});

const upTo = (name, end, start = 0) => `for (let ${name} = ${start}; ${name} < ${end}; ${name}++)`;
/** It opens a block. */
const flat = (row, column) => `${upTo('at', 'n * m')} { const ${row} = Math.floor(at / m), ${column} = at % m;`;
const some = ({ choices }, most, make) => choices.list({ least: 1, most }, () => choices.part('item', make));

function contraction({ choices }) {
  const left = element('a', choices.pick(['(h * n + i) * k + p', 'i * k + p', 'p * n + i', 'i + p']));
  const right = element('b', choices.pick(['p * m + j', 'j * k + p', '(h * k + p) * m + j', 'j + 2 * p']));
  const cell = element('out', choices.pick(['(h * n + i) * m + j', '(h * m + j) * n + i']));
  const fold = (total) =>
    choices.weighted([
      [5, () => `${total} += ${left} * ${right};`],
      [1, () => `${total} = Math.min(${total}, ${left} + ${right});`],
      [1, () => `${total} += (${left} - ${right}) * (${left} + p % 3);`],
    ]);
  const [h, i] = [upTo('h', choices.pick([1, 2])), upTo('i', 'n')];
  const j = choices.weighted([
    [4, () => upTo('j', 'm')],
    [1, () => choices.pick([upTo('j', 'm', 'i'), upTo('j', 'm', 'i + 1'), upTo('j', 'm - i')])],
  ]);
  const p = upTo('p', 'k', choices.pick([0, 0, 0, 1]));
  const first = choices.pick([0, 0, 'i - j', cell]);
  const epilogue = choices.pick([
    `${cell} = total;`,
    `${cell} = Math.max(total + ${element('a', 'j')}, 0);`,
    `if (i <= j) ${cell} += 2 * total;`,
  ]);
  return choices.weighted([
    [3, () => `${h} ${i} ${j} { let total = ${first}; ${p} ${fold('total')} ${epilogue} }`],
    [1, () => `${h} ${i} ${j} { ${cell} = ${choices.pick([0, 'i'])}; ${p} ${fold(cell)} }`],
    [1, () => `const h = 1; ${i} { ${j} ${cell} = j; ${p} ${j} ${fold(cell)} }`],
    [1, () => `const h = 0; ${flat('i', 'j')} let total = 0; ${p} ${fold('total')} ${epilogue} }`],
    [
      1,
      () => `${h} ${choices.pick([`${i} ${j} ${p}`, `${i} ${p} ${j}`, `${p} ${upTo('j', 'm')} ${i}`])} ${fold(cell)}`,
    ],
  ]);
}

/** Several passes over each row, or column, with code between them. */
function rows(scope) {
  const { choices, mayFault } = scope;
  const at = choices.pick(['i * m + j', 'i * m + j', 'j * n + i']);
  const [term, cell] = [element('a', at), element('out', at)];
  const pass = () => {
    const header = choices.weighted([
      [6, () => upTo('j', 'm')],
      [1, () => upTo('j', 'm', choices.pick(['i & 3', 1]))],
      [1, () => upTo('j', `Math.min(i, m)`)],
    ]);
    const body = choices.pick([
      `x += ${term};`,
      `y = Math.max(y, ${term});`,
      `x += ${term} * ${element('b', 'j')};`,
      `${cell} = ${term} - y; x += ${cell};`,
      `${cell} += y;`,
      `${element('kept', 'j')} ${choices.pick(['=', '+='])} ${term};`,
      `x += ${element('kept', choices.pick(['j', 'j', 'm - 1 - j', '0']))};`,
      `if (${term} > y) { y = ${term}; z = j; }`,
      `if (${term} > 0) ${cell} = z; else x++;`,
      ...(mayFault ? [`x += ${element('b', `${term} + 8`)};`] : []),
    ]);
    return `${header} { ${body} } x %= 61;`;
  };
  const sparse = `${upTo('j', element('starts', 'i + 1'), element('starts', 'i'))} x += ${element('a', 'j')} * ${element('b', `${element('a', 'j')} & 15`)}; x %= 61;`;
  const statement = () =>
    choices.weighted([
      [6, pass],
      [1, () => sparse],
      [1, () => `if (${choices.pick(['x > 3', 'i % 3 === 0'])}) { ${pass()} }`],
      [1, () => `${upTo('t', 2)} { ${pass()} y -= t; }`],
      [1, () => `if (${choices.pick(['x === 5', 'i % 4 === 1'])}) continue;`],
      [1, () => `${element('more', 'i')} ${choices.pick(['=', '+='])} x;`],
      [1, () => `y = ${element('out', at.replace('j', '0'))} % 7;`],
      [1, () => `${element('more', 'i')} = (${element('more', 'i')} + y) % 5; y += ${element('more', 'i')};`],
      [1, () => 'sum += x;'],
    ]);
  const passes = some(scope, 5, statement).join('\n');
  const temporary = mentions(passes, 'kept') ? `const kept = new ${choices.pick(['Float32', 'Int16'])}Array(m);` : '';
  return `${upTo('i', 'n')} { let x = 1, y = -20, z = 0; ${temporary} ${passes} ${element('more', 'i')} = x + 3 * y + z; }`;
}

function stencil({ choices }) {
  const reach = choices.pick([1, 2, 'k & 3']);
  const window = (name) => `for (let ${name} = -(${reach}); ${name} <= (${reach}); ${name}++)`;
  const weight = choices.pick([1, element('b', '(v + 3) * 7 + u + 3')]);
  const [row, column] = ['Math.min(Math.max(y + v, 0), n - 1)', 'Math.min(Math.max(x + u, 0), m - 1)'];
  const plain = `total += ${weight} * ${element('a', '(h * n + y + v) * m + x + u')};`;
  const [margin, tap] = choices.pick([
    [0, `total += ${weight} * ${element('a', `(h * n + ${row}) * m + ${column}`)};`],
    [0, `if (y + v >= 0 && y + v < n && x + u >= 0 && x + u < m) ${plain}`],
    [0, `{ if (y + v < 0 || y + v >= n || x + u < 0 || x + u > m - 1) continue; ${plain} }`],
    [0, `total += ${element('a', '((y + v + 3 * n) % n) * m + (x + u + 3 * m) % m')};`],
    [0, `total = Math.max(total, ${element('a', '(y + v + 3) * (m + 8) + x + u + 4')});`],
    [`(${reach})`, plain],
  ]);
  const cell = element('out', '(h * n + y) * m + x');
  const end = choices.pick([`${cell} = total;`, `${cell} += x === 0 ? 1 : total;`, `sum += total & 7;`]);
  const clamped = `for (let v = Math.max(0, y - (${reach})); v <= Math.min(y + (${reach}), n - 1); v++)
    for (let u = ${choices.pick(['Math.max(x - 1, 0)', 'x'])}; u < ${choices.pick(['Math.min(m, x + 2)', 'x + 2'])}; u++)
      total += ${element('a', 'v * m + u')};`;
  if (choices.chance(0.3)) {
    const nest = choices.pick([flat('y', 'x'), `${upTo('y', 'n')} ${upTo('x', 'm')} {`]);
    return `const h = 0; ${nest} let total = 0; ${clamped} ${end} }`;
  }
  return `${upTo('h', choices.pick([1, 2]))} ${upTo('y', `n - ${margin}`, margin)} ${upTo('x', `m - ${margin}`, margin)} {
    let total = 0; ${window('v')} ${window('u')} ${tap} ${end} }`;
}

function transposition(scope) {
  const { choices } = scope;
  const index = () => choices.pick(['(h * n + i) * m + j', '(h * m + j) * n + i', '(j * 2 + h) * n + i', 'i', 'j']);
  const value = some(scope, 3, () => element(choices.pick(['a', 'b']), index())).join(' + ');
  const cell = element('out', choices.pick(['(h * m + j) * n + i', '(h * n + i) * m + j']));
  const body = choices.pick([`${cell} = ${value};`, `${cell} += ${value};`, `sum += ${value};`]);
  return `${upTo('h', choices.pick([1, 2]))} ${upTo('i', 'n')} ${upTo('j', 'm')} ${body}`;
}

function allPairs({ choices }) {
  const field = (body, at) => element('a', `${choices.pick([4, 3])} * ${body} + ${at}`);
  return `${upTo('i', 'n')} { let x = 0, y = 0; ${upTo('j', 'm')} {
    const d = ${field('j', 0)} - ${field('i', 0)}; x += d * ${field('j', 1)}; ${choices.pick(['', 'if (i !== j)'])} y += Math.abs(d) - ${field('j', 2)}; }
    ${element('out', '2 * i')} = x; ${element('out', '2 * i + 1')} += y; }`;
}

/** A long filter, and the nearest of some points. */
function distances({ choices }) {
  const taps = choices.pick([upTo('p', 'k'), upTo('p', 'k', 1), `for (let p = 0; p <= k; p++)`]);
  return choices.pick([
    `${upTo('i', 'n * m')} { let x = 0; ${taps} x += ${element('b', 'p')} * ${element('a', 'i + p')}; ${element('out', 'i')} = x; }`,
    `${upTo('i', 'n')} { let least = Infinity, at = 0; ${upTo('j', 'm')} { let x = 0;
      ${taps} x += Math.abs(${element('a', 'i * k + p')} - ${element('b', 'j * k + p')}); if (x < least) { least = x; at = j; } }
      ${element('out', 'i')} = at; }`,
  ]);
}

function scan({ choices, mayFault }) {
  const term = element('a', choices.pick(['i', 'i', 'i + 1', ...(mayFault ? ['2 * i'] : [])]));
  const body = choices.pick([
    `sum += ${term}; ${element('out', 'i')} = sum;`,
    `${element('out', 'i')} = sum; sum += ${term} * ${element('b', 'i')};`,
    `sum = Math.max(sum, ${term} + (i >> 6)); ${element('out', 'i')} = sum - ${term};`,
    `${element('out', 'i + 1')} ${choices.pick([`= ${term} +`, '+='])} ${element('out', 'i')};`,
    `${element('out', 'i + 1')} = Math.max(${element('out', 'i')}, ${term} + (i >> 6)); sum += ${term};`,
    `if (${term} > 2) ${element('out', 'sum++')} = i;`,
    `if (${term} > 2) ${element('out', 'sum++')} = ${term}; else ${element('more', 'rest++')} = i;`,
    `sum += ${term}; rest ^= ${term}; if (i % 3 === 0) ${element('out', 'i')} = sum + rest;`,
  ]);
  return `let rest = 0; ${upTo('i', 'n * m')} { ${body} }`;
}

function stream(scope) {
  const { choices } = scope;
  const term = () =>
    element(
      choices.pick(['a', 'b']),
      choices.pick(['i', 'i % m', 'Math.floor(i / m)', '(i / k) | 0', '2 * i', '2 * i + 1']),
    );
  const statement = () =>
    choices.pick([
      `${element('out', 'i')} = ${term()} + ${term()};`,
      `sum += ${term()};`,
      `${element('starts', `${term()} & 1`)}++;`,
      [0, 1, 2].map((field) => `${element('more', `3 * i + ${field}`)} = ${term()} + ${field};`).join(' '),
    ]);
  return `${upTo('i', 'n * m')} { ${some(scope, 3, statement).join('\n')} }`;
}

/** Loops of every kind that use each other's totals, with the host's code between them. */
function totals(scope) {
  const { choices } = scope;
  const name = () => choices.pick(['x', 'y', 'z']);
  const each = upTo('i', 'n * m');
  const [term, cell] = [element('a', 'i'), element('out', 'i')];
  const loop = () => {
    const [to, from] = [name(), choices.pick([name(), name(), `(${name()} > 2 ? 1 : ${name()})`, `(${name()} | 0)`])];
    const gather = (code) => `{ let t = 0; ${code} ${to} = t % 7; }`;
    return choices.pick([
      gather(`${each} t += ${term};`),
      gather(`${each} t = Math.max(t, ${term} - ${from});`),
      gather(`${each} { ${cell} = ${term} - ${from}; t += ${cell}; }`),
      gather(`${each} { t += ${term}; ${cell} = t % 5 + ${from}; }`),
      gather(`${upTo('i', 'n')} t = (2 * t + ${term} + ${from}) % 11;`),
      `${each} ${cell} = ${term} * ${from};`,
      `${each} if (${term} > ${from}) sum++;`,
      `${upTo('i', 'n')} { let t = ${from}; ${upTo('j', 'm')} t += ${element('a', 'i * m + j')}; ${element('more', 'i')} = t; }`,
      `${upTo('i', `Math.abs(${from})`)} ${element('more', 'i')} = i;`,
      `{ const kept = new Float32Array(n * m); ${each} kept[i] = ${term} + ${from}; ${each} ${cell} = kept[n * m - 1 - i]; }`,
    ]);
  };
  const statement = () =>
    choices.weighted([
      [8, loop],
      [2, () => `${name()} = (${name()} * 2 - ${name()}) % 9;`],
      [1, () => `if (${name()} > 1) { ${loop()} }`],
      [1, () => `${upTo('step', 3)} { ${loop()} ${loop()} }`],
      [1, () => `${element('more', '0')} = ${name()};`],
    ]);
  const first = `let x = 0, y = 2, z = -1; ${each} x = Math.max(x, ${term});`;
  return `${first} ${some(scope, 6, statement).join('\n')} ${choices.pick(['', 'sum += x + y + z;'])}`;
}

/** A few rows or columns that are long enough to be totalled in runs. */
function longTotals(scope) {
  const { choices } = scope;
  const term = element('a', 'p * n + i');
  const cell = element('out', 'i');
  const i = choices.pick([upTo('i', 'n'), 'for (let i = n - 1; i >= 0; i--)']);
  const p = choices.pick([upTo('p', 'm'), upTo('p', 'm', 3), 'for (let p = m - 1; p > 0; p--)']);
  const pass = () =>
    choices.pick([
      `${p} x += ${term};`,
      `${p} { x += ${term} & 1; y = Math.max(y, ${term} + (p >> 9)); }`,
      `${p} if (${term} > y) x++;`,
      `${p} z = (z + Math.imul(${term}, p)) | 0;`,
      `${cell} = 1; ${p} ${cell} += ${term};`,
      `y = ${element('b', 'i')}; ${element('more', 'i')} = x;`,
    ]);
  const passes = some(scope, 3, pass).join(' x %= 61; ');
  const gram = `${element('a', 'p * n + i')} * ${element('b', 'p * 2 + j')}`;
  return choices.weighted([
    [4, () => `${i} { let x = 1, y = -20, z = 0; ${passes} ${element('more', 'i')} += x + y + (z & 255); }`],
    [
      2,
      () =>
        `${i} { let x = 1, y = -20, z = 0; ${passes} ${p} ${term} = ${term} * ${choices.pick(['x', 'y', '(x & 3)'])} + i; }`,
    ],
    [1, () => `${p} ${i} ${cell} += ${term};`],
    [1, () => `${i} ${upTo('j', 2)} { let x = j; ${p} x += ${gram}; ${element('out', 'j * n + i')} = x; }`],
  ]);
}

/** Control flow that is the same along some dimensions, so that a tile along those can share it. */
function branches(scope) {
  const { choices, mayFault } = scope;
  const term = () =>
    choices.pick([
      element('a', 'i * m + p'),
      element('b', 'p * m + j'),
      element('a', 'j * 20 + p'),
      element('b', 'i + p'),
    ]);
  const test = () =>
    choices.pick(['i + p > 3', 'j + p < m', 'j - p >= 0', '(i + p) % 3 === 0', `${term()} > 0`, 'x > 5', 'p > 1']);
  const step = () =>
    choices.weighted([
      [4, () => `x += ${term()} * ${term()};`],
      [3, () => `if (${test()}) x += ${term()}; ${choices.pick(['', `else y = ${term()};`])}`],
      [2, () => `if (${test()}) continue;`],
      [1, () => `if (${test()}) ${choices.pick(['break', 'continue cell'])};`],
      [1, () => `${element('more', 'i * m + j')} = x;`],
      [mayFault ? 1 : 0, () => `if (${test()} && x === 7) throw new RangeError('seven');`],
    ]);
  const loop = () => {
    const header = choices.pick([
      upTo('p', 'k'),
      upTo('p', 3),
      upTo('p', 'i & 7'),
      upTo('p', `${element('a', 'i')} & 7`),
      'for (let p = i & 15; p > 0; p >>= 1)',
    ]);
    return `${header} { ${some(scope, 3, step).join(' ')} } x %= 61;`;
  };
  const body = `let x = 1, y = 0; ${some(scope, 2, loop).join(' ')} ${element('out', 'i * m + j')} = x + y;`;
  return `${upTo('i', 'n')} cell: ${upTo('j', 'm')} { ${body} }`;
}

const SIDES = [16, 13, 33, 48, 64, 67, 132];
const FAMILIES = [
  [4, contraction, { n: SIDES.slice(0, -1), m: SIDES, k: [8, 9, 16, 37, 64, 80] }],
  [5, rows, { n: [3, 1, 9, 37, 70], m: [5, 1, 32, 100, 128, 257, 520, 1024] }],
  [3, stencil, { n: [9, 1, 4, 24, 37], m: [16, 2, 35, 64, 68], k: [1, 0, 2, 3] }],
  [1, transposition, { n: [...SIDES, 24], m: SIDES }],
  [1, allPairs, { n: SIDES, m: [0, 1, ...SIDES] }],
  [2, distances, { n: SIDES, m: [3, 16, 21], k: [12, 16, 29, 32, 40] }],
  [2, scan, { n: [129, 64, 128, 300], m: [33, 1, 64, 100] }],
  [3, totals, { n: [3, 33, 64], m: [1, 40, 64] }],
  [1, longTotals, { n: [64, 67], m: [8400, 8203] }],
  [3, branches, { n: [16, 33, 37], m: [32, 35, 64], k: [13, 20] }],
  [2, stream, { n: SIDES, m: [1, 7, 64, 100], k: [1, 3, 16, 1000] }],
];

function inputs({ choices, mayFault }, [input, output], sizes, parameters) {
  const [n, m, k] = ['n', 'm', 'k'].map((name) => choices.pick(sizes[name] ?? [1]));
  const roomy = n * m > 2 ** 19 ? n * m : 3 * (n + 9) * (m + 9) + (k < 1000 ? 2 * (n + m) * k : 0);
  const filled = (type, salt) => {
    const length = mayFault && choices.chance(0.2) ? choices.pick([n * m - 1, 16, n * m]) : roomy;
    return `${type}.from({ length: ${length} }, (_, i) => (Math.imul(i + ${salt}, 0x9e3779b1) >>> 8) % 19 - 9)`;
  };
  const declarations = {
    ...{ a: filled(input, 0), b: filled(input, 5), out: filled(output, 1), more: filled(output, 2), n, m, k },
    starts: `Int32Array.from({ length: ${n + 1} }, (_, i) => Math.floor(i / 3) * ${m} + (i % 3))`,
  };
  return declareUsed(
    Object.entries(declarations).map(([name, code]) => [name, `const ${name} = ${code};`]),
    `return [${parameters}];`,
  );
}

export function scheduledProgram(base) {
  const { choices } = base;
  const [make, sizes] = choices.weighted(FAMILIES.map(([weight, ...family]) => [weight, () => family]));
  const types = choices
    .pick([
      'Float32 Float32',
      'Float32 Float32',
      'Int32 Int32',
      'Float64 Float64',
      'Int8 Int32',
      'Uint8 Int32',
      'Int16 Int16',
    ])
    .split(' ')
    .map((name) => `${name}Array`);
  const body = `let sum = 0; ${choices.part('kernel', () => make(base))} return [sum];`;
  const parameters = PARAMETERS.filter((name) => mentions(body, name));
  const calls = choices.list({ least: 1, most: 2 }, () =>
    choices.part('call', () => inputs(base, types, sizes, parameters)),
  );
  return { definitions: `function kernel(${parameters}) {${body}}`, calls };
}
