/** Every pure op on every type, at every pair of awkward values. */
import {
  appendTo,
  bitsOf,
  convertScalar,
  isFloat,
  isLibraryFunction,
  isSigned,
  PURE_OPS,
  unsignedOf,
  type FloatType,
  type IntegerType,
  type PureKind,
  type Scalar,
  type Value,
} from '@squall/ir';
import { arrayOf, CaseBuilder, type KernelCase } from './case.js';

type NumericType = IntegerType | FloatType;
type Probe = (label: string, result: Value) => void;

const TYPES = ['i32', 'u32', 'i64', 'u64', 'f32', 'f64'] as const;

// prettier-ignore
const INTEGERS = [
  0n, 1n, -1n, 2n, 7n, -7n, 31n, 63n, 255n, 0x1000001n, 2n ** 31n - 1n, 2n ** 31n, -(2n ** 31n), 2n ** 32n - 1n,
  2n ** 53n + 1n, 2n ** 63n - 1n, 2n ** 63n, 2n ** 60n + 2n ** 36n + 1n, 0x123456789abcdef0n, -0x76543210fedcba98n,
];
// prettier-ignore
const FLOATS = [
  0, -0, 1, -1, 0.5, -0.5, 1.5, 2.5, 0.1, -7.25, 1 / 3, 88.5, 1e-30, 7.038531e-26, 2 ** 31, 2 ** 32 - 256, -1e18, 3e38,
  Infinity, -Infinity, NaN,
];

const edgesOf = (type: NumericType): Scalar[] =>
  (isFloat(type) ? FLOATS : INTEGERS).map((value) => convertScalar(value, type));

function kindsFor(type: NumericType | 'bool'): PureKind[] {
  const kinds = Object.keys(PURE_OPS) as PureKind[];
  // Those on halves are for the targets that ask for them, and the conformance suite tries every half.
  return kinds.filter(
    (kind) => !/half/i.test(kind) && PURE_OPS[kind].result !== 'stated' && PURE_OPS[kind].types.includes(type),
  );
}

/** Bends operands to what `ops.ts` guarantees a backend. */
function admissible(build: CaseBuilder, kind: PureKind, [a, b, c]: Value[], type: NumericType): Value[] {
  if (isFloat(type)) return [a, b, c];
  if (kind === 'shl' || kind === 'shr') return [a, build.op('and', b, bitsOf(type) - 1)];
  if (kind === 'div' || kind === 'rem') {
    return [a, build.select(build.op('or', build.op('eq', b, 0), build.op('eq', b, -1)), -3, b)];
  }
  const mayOverflow = isSigned(type) && ['add', 'sub', 'mul', 'neg', 'abs'].includes(kind);
  return mayOverflow ? [a, b].map((operand) => build.op('rem', operand, 2 ** (bitsOf(type) / 2 - 1) - 1)) : [a, b];
}

function probeConversions(build: CaseBuilder, a: Value, type: NumericType, probe: Probe): void {
  for (const to of TYPES) {
    const converted = build.convert(a, to);
    if (isFloat(type) && !isFloat(to)) {
      const limit = 2 ** (bitsOf(to) - (isSigned(to) ? 1 : 0));
      const fits = build.op('and', build.op('lt', isSigned(to) ? -limit : -1, a), build.op('lt', a, limit));
      probe(`convert to ${to}`, build.select(fits, converted, 0));
    } else {
      probe(`convert to ${to}`, converted);
    }
  }
  if (isFloat(type)) probe('bitcast', build.select(build.op('eq', a, a), build.bitcast(a, unsignedOf(type)), 0));
  else probe('bitcast', build.bitcast(a, bitsOf(type) === 64 ? 'f64' : 'f32'));
}

function probeLogic(build: CaseBuilder, [a, b, c]: Value[], probe: Probe): void {
  const [p, q, r] = [build.op('lt', a, b), build.op('le', c, b), build.op('ne', a, c)];
  for (const kind of kindsFor('bool')) probe(`bool ${kind}`, build.op(kind, ...[p, q].slice(0, PURE_OPS[kind].arity)));
  probe('select', build.select(p, a, c));
  probe('bool select', build.select(p, q, r));
  probe('bool convert', build.convert(q, a.type));
  probe('grouping', build.op('and', build.op('or', p, q), build.op('not', build.op('eq', r, p))));
}

function probeConstants(build: CaseBuilder, a: Value, type: NumericType, probe: Probe): void {
  for (const edge of edgesOf(type)) {
    const name = Object.is(edge, -0) ? '-0' : String(edge);
    probe(`constant ${name}`, build.constant(type, edge));
    probe(`${name} < a`, build.op('lt', edge, a));
    for (const kind of ['min', 'max'] as const) probe(`${kind} with ${name}`, build.op(kind, a, edge));
    if (!isSigned(type)) probe(`add ${name}`, build.op('add', a, edge));
  }
  if (!isFloat(type)) return probe('shift by 5', build.op('shl', a, 5));
  probe('reciprocal', build.op('div', 1, a));
  probe('unfused', build.op('sub', build.op('mul', a, a), build.op('mul', a, 0.1)));
}

function caseOf(
  { name, ulps, lanes }: Pick<KernelCase, 'name' | 'ulps' | 'lanes'>,
  type: NumericType,
  fill: (build: CaseBuilder, operands: Value[], probe: Probe) => void,
): KernelCase {
  const edges = edgesOf(type);
  const count = edges.length;
  const pickers = [(i: number) => i, (i: number) => Math.floor(i / count), (i: number) => i * 7 + 3];
  const grid = lanes
    ? { groupCount: Math.ceil((count * count) / lanes) * lanes, groupSize: 1 }
    : { groupCount: count, groupSize: count };
  const items = grid.groupCount * grid.groupSize;

  return CaseBuilder.define({ name: `${name} on ${type}`, ...grid, ulps, lanes }, (build) => {
    const item = lanes ? build.convert(build.threadId('group'), 'i32') : build.item();
    const inputs = pickers.map((pick) => arrayOf(type, items, (index) => edges[pick(index) % count]));
    const operands = inputs.map((array, position) => build.load(build.input('abc'[position], array), item));
    const probes = new Map<NumericType, { label: string; value: Value }[]>();
    fill(build, operands, (label, result) => {
      const value = result.type === 'bool' ? build.convert(result, 'i32') : result;
      appendTo(probes, value.type as NumericType, { label, value });
    });
    for (const [resultType, results] of probes) {
      const output = build.output(`${resultType}s`, arrayOf(resultType, results.length * items));
      results.forEach(({ value }, row) => build.store(output, build.op('add', item, row * items), value));
    }
    return {
      describe(param, index) {
        const label = [...probes.values()][param - inputs.length]?.[Math.floor(index / items)].label;
        return `${label} of ${inputs.map((array) => array[index % items]).join(', ')}`;
      },
    };
  });
}

function probeOps(build: CaseBuilder, kinds: readonly PureKind[], operands: Value[], probe: Probe): void {
  for (const kind of kinds) {
    const args = admissible(build, kind, operands, operands[0].type as NumericType);
    probe(kind, build.op(kind, ...args.slice(0, PURE_OPS[kind].arity)));
  }
}

const isInexact = (kind: PureKind): boolean => isLibraryFunction(kind) || kind === 'rsqrt';

const exactOps = (type: NumericType, lanes?: number): KernelCase =>
  caseOf({ name: lanes ? `exact ops in ${lanes} lanes` : 'exact ops', lanes }, type, (build, operands, probe) => {
    // Like the library functions, a float remainder is either expanded or run lane by lane.
    const isScalarOnly = (kind: PureKind): boolean => kind === 'rem' && isFloat(type);
    const kinds = kindsFor(type).filter((kind) => !isInexact(kind) && !(lanes && isScalarOnly(kind)));
    probeOps(build, kinds, operands, probe);
    probeConversions(build, operands[0], type, probe);
    probeLogic(build, operands, probe);
    probeConstants(build, operands[0], type, probe);
  });

export const vectorPureCases = (): KernelCase[] => [
  ...TYPES.flatMap((type, at) => [exactOps(type, 4), exactOps(type, [64, 32, 8, 16, 16, 8][at])]),
  ...(['f32', 'f64'] as const).map((type) =>
    caseOf({ name: 'rsqrt in 8 lanes', ulps: 2, lanes: 8 }, type, (build, operands, probe) => {
      probeOps(build, ['rsqrt'], operands, probe);
    }),
  ),
];

export const pureCases = (): KernelCase[] => [
  ...TYPES.map((type) => exactOps(type)),
  ...(['f32', 'f64'] as const).map((type) =>
    caseOf({ name: 'library functions', ulps: 4 }, type, (build, operands, probe) => {
      probeOps(build, kindsFor(type).filter(isInexact), operands, probe);
    }),
  ),
];
