import type { Op, Type, Value } from '@squall/backend-sdk';
import type { Statement } from '@squall/backend-sdk/unstable';
import { ENUMERATIONS } from '../binary/grammar.js';
import type { Id } from '../binary/module-writer.js';
import type { FunctionWriter } from './function-writer.js';
import { controlOf } from './loop-control.js';

const { SelectionControl } = ENUMERATIONS;

/** Where `break` and `continue` go. */
type Loop = Readonly<Record<'break' | 'continue', Id>>;

const isJump = (statement?: Statement): boolean => ['break', 'continue', 'return'].includes(statement?.kind ?? '');

/** Emits a function's body as SPIR-V's structured constructs. Drivers turn its variables back into SSA values. */
export function emitBody(
  writer: FunctionWriter,
  body: readonly Statement[],
  typeOf: (type: Type) => Id,
  emitOp: (op: Op) => void,
): void {
  const { module } = writer;
  const variables = new Map<Value, Id>();

  function variableOf(value: Value): Id {
    if (!variables.has(value)) variables.set(value, writer.variable(typeOf(value.type), value.name));
    return variables.get(value)!;
  }

  function emitBlock(label: Id, statements: readonly Statement[], next: Id, loop?: Loop): void {
    writer.emit('Label', label);
    for (const statement of statements) emitStatement(statement, loop);
    if (!isJump(statements.at(-1))) writer.emit('Branch', next);
  }

  function emitIf({ condition, arms }: Statement & { kind: 'if' }, loop?: Loop): void {
    if (arms.every((arm) => arm.length === 0)) return;
    const merge = module.newId();
    const labels = arms.map((arm) => (arm.length > 0 ? module.newId() : merge));
    writer.emit('SelectionMerge', merge, SelectionControl.None);
    writer.emit('BranchConditional', writer.idOf(condition), ...labels);
    arms.forEach((arm, at) => arm.length > 0 && emitBlock(labels[at], arm, merge, loop));
    writer.emit('Label', merge);
  }

  function emitLoop(statement: Statement & { kind: 'loop' }): void {
    const [header, first, latch, merge] = Array.from({ length: 4 }, () => module.newId());
    writer.emit('Branch', header);
    writer.emit('Label', header);
    writer.emit('LoopMerge', merge, latch, controlOf(statement));
    writer.emit('Branch', first);
    emitBlock(first, statement.body, latch, { break: merge, continue: latch });
    emitBlock(latch, statement.latch, header);
    writer.emit('Label', merge);
  }

  function emitStatement(statement: Statement, loop?: Loop): void {
    switch (statement.kind) {
      case 'op':
        return emitOp(statement.op);
      case 'write':
        return writer.emit('Store', variableOf(statement.variable), writer.idOf(statement.value));
      case 'read': {
        const { value, variable } = statement;
        return writer.define(value, writer.compute('Load', typeOf(value.type), [variableOf(variable)], value.name));
      }
      case 'if':
        return emitIf(statement, loop);
      case 'loop':
        return emitLoop(statement);
      case 'return':
        return writer.emit('Return');
      default:
        return writer.emit('Branch', loop![statement.kind]);
    }
  }

  for (const statement of body) emitStatement(statement);
  if (!isJump(body.at(-1))) writer.emit('Return');
}
