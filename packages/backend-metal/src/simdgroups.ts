/**
 * Subgroup ops and products as calls of Metal's SIMD-group functions. A product is made of 8 × 8 ones in f32, which holds every
 * factor, and every sum of a tile's bytes. Metal's lanes hold other elements than the IR's, so shuffles go before and after.
 */
import { laneAlongX, rewriteFunc, unpackRegister } from '@squall/backend-sdk/unstable';
import type { MatrixShape, OpOf, Pass, Type, Value } from '@squall/backend-sdk';
import type { Builder } from '@squall/backend-sdk/unstable';

type Values = readonly Value[];

/** `thread_elements` gives a lane two neighbours in a row of the matrix. */
export const SIMDGROUP_HELPERS = {
  multiply_8x8: `void multiply_8x8(thread float &d0, thread float &d1, float a0, float a1, float b0, float b1, float c0, float c1) {
  simdgroup_float8x8 a, b, c, d;
  a.thread_elements()[0] = a0, a.thread_elements()[1] = a1;
  b.thread_elements()[0] = b0, b.thread_elements()[1] = b1;
  c.thread_elements()[0] = c0, c.thread_elements()[1] = c1;
  simdgroup_multiply_accumulate(d, a, b, c);
  d0 = d.thread_elements()[0], d1 = d.thread_elements()[1];
}`,
};

/** For each bit of an IR lane, which is `4 × row + pair`, the bit of Metal's lane that says the same. */
const METAL_BITS = [0, 3, 1, 2, 4];

const statement = (build: Builder, text: string, args: Values, types: readonly Type[]): Values =>
  build.emit({ kind: 'assembly', text }, args, types);

const shuffle = (build: Builder, value: Value, lane: Value): Value =>
  build.emit({ kind: 'shuffle' }, [value, lane], [value.type])[0];

/** Gives each bit of the result from the bit of `lane` that `sources` names. */
const permuted = (build: Builder, lane: Value, sources: readonly number[]): Value =>
  sources
    .map((source, bit) => build.op('shl', build.op('and', build.op('shr', lane, source), 1), bit))
    .reduce((a, b) => build.op('or', a, b));

function floatsIn(build: Builder, shape: MatrixShape, register: Value): Values {
  if (shape.element !== 'f16') return unpackRegister(build, shape, register).map((each) => build.convert(each, 'f32'));
  return [register, build.op('shr', register, 16)].flatMap((bits) =>
    statement(build, '%0 = as_type<half>(ushort(%1))', [bits], ['f32']),
  );
}

function multiply(build: Builder, shape: MatrixShape, args: Values): Values {
  const lane = laneAlongX(build, 'u32');
  const holder = permuted(build, lane, METAL_BITS);
  const [row, pair] = [build.op('shr', holder, 2), build.op('and', holder, 3)];
  const lefts = args.slice(0, 4).map((register) => floatsIn(build, shape, shuffle(build, register, holder)));
  // The IR holds the right operand by columns.
  const isOddRow = build.op('ne', build.op('and', row, 1), 0);
  const rights = args.slice(4, 8).map((register) =>
    [0, 1].map((side) => {
      const column = build.op('add', build.op('mul', pair, 2), side);
      const terms = floatsIn(
        build,
        shape,
        shuffle(build, register, build.op('add', build.op('mul', column, 4), build.op('shr', row, 1))),
      );
      return terms.flatMap((even, at) => (at % 2 === 0 ? [build.select(isOddRow, terms[at + 1], even)] : []));
    }),
  );
  const metalLane = permuted(
    build,
    lane,
    METAL_BITS.map((_, bit) => METAL_BITS.indexOf(bit)),
  );
  const zero = build.constant('f32', 0);
  return [0, 1, 2, 3].flatMap((quarter) => {
    let sums: Values = [zero, zero];
    for (const depth of [0, 1]) {
      const [left, right] = [lefts[(quarter & 1) + 2 * depth], rights[(quarter & 2) + depth]];
      right[0].forEach((_, block) => {
        const operands = [left[2 * block], left[2 * block + 1], right[0][block], right[1][block], ...sums];
        sums = statement(build, 'multiply_8x8(%0, %1, %2, %3, %4, %5, %6, %7)', operands, ['f32', 'f32']);
      });
    }
    return sums.map((sum, side) => addTo(build, args[8 + 2 * quarter + side], shuffle(build, sum, metalLane)));
  });
}

/** Whole totals wrap. */
function addTo(build: Builder, total: Value, sum: Value): Value {
  if (total.type === 'f32') return build.op('add', total, sum);
  return build.convert(
    build.op('add', build.convert(total, 'u32'), build.convert(build.convert(sum, 'i32'), 'u32')),
    'i32',
  );
}

function collect(build: Builder, { operator }: OpOf<'subgroup'>, args: Values): Values {
  if (operator === 'ballot') return statement(build, '%0 = uint(simd_vote::vote_t(simd_ballot(%1)))', args, ['u32']);
  return statement(build, `%0 = simd_${operator === 'add' ? 'sum' : operator}(%1)`, args, [args[0].type]);
}

export const CALL_SIMDGROUPS: Pass = {
  name: 'call-simdgroups',
  run: (func) =>
    rewriteFunc(func, (op, rewriter) => {
      if (op.kind === 'subgroup') return collect(rewriter.build, op, rewriter.args(op));
      return op.kind === 'multiplyMatrices' ? multiply(rewriter.build, op.shape, rewriter.args(op)) : undefined;
    }),
};
