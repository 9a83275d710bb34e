/**
 * How a kernel tells the host of results, faults and printed lines, through buffers of 32-bit words.
 *
 * The *report* is the number of the site that faulted (0 for none), the results, and then the fault's values. The *log*
 * is a count of words, and then records of a site's number and its values.
 */
import type { KernelErrorCode } from '@squall/core';
import { bitsOf, formatText, isFloat, joinBigint, type Origin, type Scalar, type Type } from '@squall/ir';
import type { Builder, IntegerType, Op, Value } from '@squall/ir';
import { wordsOf } from './value-sizes.js';

export const LOG_WORDS = 1 << 20;

export interface Site {
  readonly text: readonly string[];
  readonly types: readonly Type[];
  readonly origin?: Origin;
  readonly code?: KernelErrorCode;
  readonly hint?: string;
}

export interface ReportLayout {
  readonly results: readonly Type[];
  /** Numbered from 1. */
  readonly sites: readonly Site[];
  /** 0 if there is nothing to report. */
  readonly words: number;
  readonly mayFault: boolean;
  readonly logs: boolean;
}

export function layOutReport(
  results: readonly Type[],
  ops: readonly Op[],
): { layout: ReportLayout; numbers: Map<Op, number> } {
  const reporting = ops.filter((op) => op.kind === 'fault' || op.kind === 'log');
  const sites = reporting.map((op): Site => {
    const site = { text: op.text, types: op.args.map(({ type }) => type), origin: op.origin };
    return op.kind === 'fault' ? { ...site, code: op.code, hint: op.hint } : site;
  });
  const faults = sites.filter(({ code }) => code);
  const faultWords = faults.reduce((most, { types }) => Math.max(most, wordsOf(types)), 0);
  const words = results.length + faults.length > 0 ? 1 + wordsOf(results) + faultWords : 0;
  const layout = { results, sites, words, mayFault: faults.length > 0, logs: faults.length < sites.length };
  return { layout, numbers: new Map(reporting.map((op, index) => [op, index + 1])) };
}

function storeWords(build: Builder, buffer: Value, start: Value, values: readonly Value[]): void {
  const words = values.flatMap((value) => {
    const type = value.type as IntegerType;
    const bits = isFloat(value.type) ? build.bitcast(value, bitsOf(type) === 64 ? 'u64' : 'u32') : value;
    const halves = wordsOf([type]) === 2 ? [bits, build.op('shr', bits, 32)] : [bits];
    return halves.map((half) => build.convert(half, 'u32'));
  });
  words.forEach((word, at) => build.store(buffer, build.op('add', start, at), word));
}

export class ReportWriter {
  constructor(
    private readonly build: Builder,
    private readonly layout: ReportLayout,
    private readonly buffers: { readonly report: Value; readonly log: Value },
  ) {}

  results(values: readonly Value[]): void {
    if (values.length > 0) storeWords(this.build, this.buffers.report, this.build.constant('i32', 1), values);
  }

  /** Only the first work-item to fault gets to say why. */
  fault(site: number, values: readonly Value[]): void {
    const { build } = this;
    const { report } = this.buffers;
    const args = [report, build.constant('i32', 0), build.constant('u32', 0), build.constant('u32', site)];
    const [earlier] = build.emit({ kind: 'atomic', operator: 'compareExchange' }, args, ['u32']);
    const start = build.constant('i32', 1 + wordsOf(this.layout.results));
    build.if(build.op('eq', earlier, 0), [], () => storeWords(build, report, start, values));
  }

  hasFaulted(): Value {
    const { build } = this;
    return this.layout.mayFault
      ? build.op('ne', build.load(this.buffers.report, build.constant('i32', 0)), 0)
      : build.constant('bool', false);
  }

  log(site: number, values: readonly Value[]): void {
    const { build } = this;
    const { log } = this.buffers;
    const record = [build.constant('u32', site), ...values];
    const size = wordsOf(record.map(({ type }) => type));
    const count = build.constant('i32', 0);
    // The count stops soon after the end, so that it cannot wrap.
    const [used] = build.emit({ kind: 'atomic', operator: 'load' }, [log, count], ['u32']);
    build.if(build.op('lt', used, LOG_WORDS), [], () => {
      const [start] = build.emit(
        { kind: 'atomic', operator: 'add' },
        [log, count, build.constant('u32', size)],
        ['u32'],
      );
      const write = (): void => storeWords(build, log, build.convert(build.op('add', start, 1), 'i32'), record);
      build.if(build.op('lt', start, LOG_WORDS - size), [], write);
    });
  }
}

/** A `u64` is a bigint's low half, whose high half follows it. That one reads as `undefined`. */
function readWords(view: DataView, start: number, types: readonly Type[]): (Scalar | undefined)[] {
  let offset = 4 * start;
  return types.map((type, index) => {
    const at = offset;
    offset += 4 * wordsOf([type]);
    if (types[index - 1] === 'u64') return undefined;
    if (type === 'u64') return joinBigint(view.getBigUint64(at, true), view.getInt32(at + 8, true));
    if (type === 'i64') return Number(view.getBigInt64(at, true));
    if (isFloat(type)) return type === 'f64' ? view.getFloat64(at, true) : view.getFloat32(at, true);
    return type === 'i32'
      ? view.getInt32(at, true)
      : type === 'u32'
        ? view.getUint32(at, true)
        : view.getUint32(at, true) !== 0;
  });
}

const textOf = (view: DataView, start: number, { text, types }: Site): string =>
  formatText(text, readWords(view, start, types).map((value) => value ?? '') as Scalar[]);

export const readResults = (report: DataView, { results }: ReportLayout): Scalar[] =>
  readWords(report, 1, results).filter((value) => value !== undefined);

export function readFault(
  report: DataView,
  { sites, results }: ReportLayout,
): { site: Site; message: string } | undefined {
  const site = sites[report.getUint32(0, true) - 1];
  return site && { site, message: textOf(report, 1 + wordsOf(results), site) };
}

/** The log must have been cleared before the launch. */
export function readLog(log: DataView, { sites }: ReportLayout): { lines: string[]; overflowed: boolean } {
  const used = log.getUint32(0, true);
  const lines: string[] = [];
  let at = 1;
  while (at <= Math.min(used, LOG_WORDS - 1)) {
    const site = sites[log.getUint32(4 * at, true) - 1];
    if (!site) break;
    lines.push(textOf(log, at + 1, site));
    at += 1 + wordsOf(site.types);
  }
  return { lines, overflowed: at <= used };
}
