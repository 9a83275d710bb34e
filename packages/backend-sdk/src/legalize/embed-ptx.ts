/**
 * Matrices, subgroup reductions and asynchronous copies as PTX instructions, for any backend that can embed those.
 * A 16×16 product is two `mma`s of 16×8.
 */
import type { MatrixShape } from '@squall/core';
import {
  ELEMENTS,
  gatherOperand,
  MATRIX_ELEMENTS,
  scatterTotals,
  type Builder,
  type OpOf,
  type Pass,
  type Type,
  type Value,
} from '@squall/ir';
import { laneOf } from './expand-matrices.js';
import { legalizingPass } from './pass.js';

type Values = readonly Value[];

const OPERANDS: Readonly<Record<MatrixShape['element'], string>> = {
  f16: 'm16n8k16.row.col.f32.f16.f16.f32',
  bf16: 'm16n8k16.row.col.f32.bf16.bf16.f32',
  e4m3: 'm16n8k32.row.col.f32.e4m3.e4m3.f32',
  e5m2: 'm16n8k32.row.col.f32.e5m2.e5m2.f32',
  i8: 'm16n8k32.row.col.s32.s8.s8.s32',
  u8: 'm16n8k32.row.col.s32.u8.u8.s32',
  f64: 'm16n8k8.row.col.f64.f64.f64.f64',
};

/** An instruction, or a block of them. */
const assembly = (build: Builder, text: string, args: Values, types: readonly Type[] = []): Values =>
  build.emit({ kind: 'assembly', text: text.startsWith('{') ? text : `${text};` }, args, types);

const addressOf = (build: Builder, buffer: Value, index: Value): Value =>
  build.emit({ kind: 'address' }, [buffer, index], [buffer.type.startsWith('local') ? 'u32' : 'u64'])[0];

/** A constant that is added to the index moves into the instruction, so that neighbours share an address. */
function localOperand(
  build: Builder,
  buffer: Value,
  index: Value,
  own: Value,
  bytes: number,
): { address: Value; offset: number } {
  const constant = index.op?.kind === 'add' ? index.op.args[1].op : undefined;
  const [base, offset] = constant?.kind === 'const' ? [index.op!.args[0], Number(constant.value)] : [index, 0];
  return { address: addressOf(build, buffer, build.op('add', base, own)), offset: offset * bytes };
}

function loadMatrix(build: Builder, { shape, side, strides }: OpOf<'loadMatrix'>, [buffer, index]: Values): Values {
  const lane = laneOf(build);
  const [across, along] = side === 'left' ? strides : strides.toReversed();
  const { bytes } = ELEMENTS[MATRIX_ELEMENTS[shape.element].stored];
  const half = shape.depth / 2;
  // The four registers are the quarters of the operand: the left one's go down first, and the right one's along the depth.
  const [acrossBit, alongBit] = side === 'left' ? [0, 1] : [1, 0];
  const sum = (...terms: (readonly [Value, number])[]): Value =>
    terms.map(([value, factor]) => build.op('mul', value, factor)).reduce((a, b) => build.op('add', a, b));
  const bitsOfLane = (first: number, mask: number): Value => build.op('and', build.op('shr', lane, first), mask);

  if (bytes === 2 || (bytes === 1 && along === 1)) {
    // Each lane names one line of 16 bytes.
    const own = sum(
      [bitsOfLane(0, 7), Math.max(across, along)],
      [bitsOfLane(3 + acrossBit, 1), 8 * across],
      [bitsOfLane(3 + alongBit, 1), half * along],
    );
    const { address, offset } = localOperand(build, buffer, index, own, bytes);
    const opcode = `ldmatrix.sync.aligned.m8n8.x4${along === 1 ? '' : '.trans'}.shared.b16`;
    return assembly(build, `${opcode} {%0, %1, %2, %3}, [%4+${offset}]`, [address], ['u32', 'u32', 'u32', 'u32']);
  }
  return gatherOperand(build, { shape, side, strides }, [buffer, index], lane);
}

function multiply(build: Builder, { element }: MatrixShape, args: Values): Values {
  const text = `mma.sync.aligned.${OPERANDS[element]} {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13}`;
  return [0, 1].flatMap((half) => {
    const totals = args.slice(8 + 4 * half, 12 + 4 * half);
    const operands = [...args.slice(0, 4), ...args.slice(4 + 2 * half, 6 + 2 * half), ...totals];
    return assembly(
      build,
      text,
      operands,
      totals.map(({ type }) => type),
    );
  });
}

function collect(build: Builder, { operator }: OpOf<'subgroup'>, [value]: Values): Values {
  if (operator !== 'ballot')
    return assembly(
      build,
      `redux.sync.${operator}.${value.type.replace('i', 's')} %0, %1, 0xffffffff`,
      [value],
      [value.type],
    );
  const vote = '{ .reg .pred holds; setp.ne.u32 holds, %1, 0; vote.sync.ballot.b32 %0, holds, 0xffffffff; }';
  return assembly(build, vote, [build.convert(value, 'u32')], ['u32']);
}

export const EMBED_PTX: Pass = legalizingPass('embed-ptx', (op, rewriter) => {
  const { build } = rewriter;
  switch (op.kind) {
    case 'loadMatrix':
      return loadMatrix(build, op, rewriter.args(op));
    case 'multiplyMatrices':
      return multiply(build, op.shape, rewriter.args(op));
    case 'storeMatrix':
      scatterTotals(build, op.strides, rewriter.args(op), laneOf(build));
      return [];
    case 'subgroup':
      return collect(build, op, rewriter.args(op));
    case 'copyAsync': {
      const [to, toIndex, from, fromIndex, isPresent] = rewriter.args(op);
      const bytes = build.select(isPresent, build.constant('u32', 16), 0);
      const operands = [addressOf(build, to, toIndex), addressOf(build, from, fromIndex), bytes];
      return assembly(build, 'cp.async.cg.shared.global [%0], [%1], 16, %2', operands);
    }
    case 'awaitCopies':
      assembly(build, 'cp.async.commit_group', []);
      return assembly(build, `cp.async.wait_group ${op.pending}`, []);
    default:
      return undefined;
  }
});
