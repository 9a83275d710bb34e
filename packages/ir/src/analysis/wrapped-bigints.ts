import type { Func, Op, Value } from '../nodes.js';
import { isJump, isLoop } from '../ops.js';
import { constantOf } from '../walk.js';
import { Flow } from './flow.js';

/** Their low bits depend only on the low bits of their operands. */
const MODULAR: ReadonlySet<string> = new Set(['add', 'sub', 'mul', 'neg', 'not', 'and', 'or', 'xor']);

function isUnsignedWord(value: Value): boolean {
  const constant = constantOf(value);
  return typeof constant === 'bigint' && BigInt.asUintN(64, constant) === constant;
}

function wraps({ kind, args, results }: Op): boolean {
  if (kind === 'convert') return results[0].type === 'i64' || results[0].type === 'u64';
  return kind === 'store' || kind === 'atomic' || (kind === 'and' && args.some(isUnsignedWord));
}

const isModular = ({ kind, args }: Op): boolean => MODULAR.has(kind) || (kind === 'shl' && isUnsignedWord(args[1]));

/** The bigints that loops give of which only the low 64 bits ever matter, so that their overflow is no fault. */
export function findWrappedTotals(func: Func): Set<Value> {
  const flow = new Flow(func);
  const totals = flow.ops.filter(isLoop).flatMap(({ results }) => results.filter(({ type }) => type === 'bigint'));
  if (totals.length === 0) return new Set();
  const passesOn = (op: Op): boolean => isJump(op) || isLoop(op) || op.kind === 'select' || isModular(op);
  const whole = new Set([...flow.returned, ...flow.ops.flatMap((op) => (wraps(op) || passesOn(op) ? [] : op.args))]);
  for (const value of whole) {
    const operands = value.op && isModular(value.op) && !wraps(value.op) ? value.op.args : flow.sources(value);
    for (const operand of operands) whole.add(operand);
  }
  return new Set(totals.filter((total) => !whole.has(total)));
}
