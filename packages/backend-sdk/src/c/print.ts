import { allOps, elementOf, isBuffer, isJump, spaceOf, type Kernel, type Op } from '@squall/ir';
import { poolLocalArrays, reservedLength } from '../buffers.js';
import type { KernelModule } from '../contract.js';
import { printBody } from './control-flow.js';
import type { CDialect } from './dialect.js';
import { removeGotos } from './remove-gotos.js';
import { render } from './statement.js';
import { ValuePrinter } from './values.js';

const LINE_WIDTH = 100;

/**
 * It is all or nothing. Given one `restrict` parameter, NVIDIA's compiler (CUDA 13.0, driver 580) takes all of them to be
 * distinct, and takes a pointer chosen between two of them to be neither.
 */
function canRestrict({ buffers }: Kernel, ops: readonly Op[], values: ValuePrinter): boolean {
  const choosesWrittenBuffer = (op: Op): boolean =>
    (op.kind === 'select' || isJump(op)) && op.args.some((arg) => isBuffer(arg.type) && values.factsOf(arg).written);
  // `restrict` also promises that a barrier changes nothing behind the pointer.
  const exchangesGlobally = (op: Op): boolean => op.kind === 'barrier' && op.global;
  return !buffers.some((use) => use?.shared) && !ops.some((op) => choosesWrittenBuffer(op) || exchangesGlobally(op));
}

function entryOf(kernel: Kernel, ops: readonly Op[], values: ValuePrinter, dialect: CDialect) {
  const qualifier = dialect.restrict && canRestrict(kernel, ops, values) ? `${dialect.restrict} ` : '';
  const params = kernel.func.body.params.map((param) => {
    const name = values.bind(param, values.names.claim(param.name, 'arg'));
    return { name, declaration: values.declarator(param, isBuffer(param.type) ? qualifier + name : name) };
  });
  const plain = { definitions: [], params: params.map(({ declaration }) => declaration), prologue: [] };
  return dialect.entry?.(kernel, params) ?? plain;
}

function signatureOf(head: string, params: readonly string[]): string {
  const line = `${head}(${params.join(', ')})`;
  return line.length <= LINE_WIDTH ? line : `${head}(\n    ${params.join(',\n    ')})`;
}

/** `start` is given for an array in the dialect's pool. */
function declareArray(alloc: Op, values: ValuePrinter, dialect: CDialect, isChosen: boolean, start?: number): string {
  const [array] = alloc.results;
  const type = (values.factsOf(array).punned ? 'volatile ' : '') + dialect.types[elementOf(array.type)];
  if (start !== undefined)
    return `${type} *${values.bind(array)} = (${type} *)(${dialect.localPool!.name} + ${start});`;
  const declare = (name: string): string =>
    dialect.array(spaceOf(array.type), `${type} ${name}[${reservedLength(alloc)}]`);
  if (!(isChosen && dialect.hidesChosenArrays && spaceOf(array.type) === 'local')) return declare(values.bind(array));
  const storage = values.names.claim('storage');
  return `${declare(storage)} ${values.declarator(array, `volatile ${values.bind(array)}`)} = ${storage};`;
}

function printKernel(kernel: Kernel, dialect: CDialect, tagOf: KernelModule['tagOf']): string {
  const values = new ValuePrinter(kernel, dialect, tagOf);
  const ops = allOps(kernel.func.body.ops);
  const { definitions, params, prologue } = entryOf(kernel, ops, values, dialect);
  const head = signatureOf(`${dialect.kernelHead(kernel)} ${kernel.func.name}`, params);
  // Local arrays must be at kernel scope, and a private one may outlive the region that makes it.
  const pool = dialect.localPool && poolLocalArrays(kernel, dialect.localPool.limit);
  const chosen = new Set(ops.flatMap(({ kind, args }) => (kind === 'select' ? args : [])));
  const arrays = ops
    .filter(({ kind }) => kind === 'alloc')
    .map((alloc) => declareArray(alloc, values, dialect, chosen.has(alloc.results[0]), pool?.starts.get(alloc)));
  if (pool) arrays.unshift(dialect.localPool!.declaration);
  const printed = printBody(kernel.func, values);
  const statements = dialect.lacksGoto ? removeGotos(printed, values.names) : printed;
  return render([...definitions, { head, body: [...prologue, ...arrays, ...statements] }]);
}

/** Prints legalised kernels, whose calls have been inlined, in a language of the C family. */
export function printC({ kernels, tagOf }: KernelModule, dialect: CDialect): string {
  const printed = kernels.map((kernel) => printKernel(kernel, dialect, tagOf));
  const words = new Set(printed.flatMap((text) => text.split(/\W+/)));
  const helpers = Object.entries(dialect.helpers ?? {}).flatMap(([name, text]) => (words.has(name) ? [text] : []));
  return [render([...dialect.prelude, ...helpers]), ...printed].join('\n');
}
