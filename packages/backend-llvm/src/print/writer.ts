import { constantOf, isVector, lanesOf, type Type, type Value } from '@squall/backend-sdk';
import { NameTable } from '@squall/backend-sdk/unstable';
import { literal, mangled, shaped, typed, typeOf, type Operand } from './syntax.js';

/** Writes the instructions of one function. Those that are given a `result` define that value, under its name. */
export class Writer {
  readonly lines: string[] = [];
  readonly names = new NameTable();
  private readonly operands = new Map<Value, Operand>();

  /** `declarations` gathers the intrinsics of the whole module. */
  constructor(private readonly declarations: Set<string>) {}

  operand(value: Value): Operand {
    let operand = this.operands.get(value);
    if (!operand) {
      const constant = constantOf(value);
      const text = constant === undefined ? `%${this.names.claim(value.name)}` : literal(constant, value.type);
      this.operands.set(value, (operand = { type: typeOf(value.type), text }));
    }
    return operand;
  }

  /** For a value that needs no instruction of its own. */
  alias(result: Value, operand: Operand): Operand {
    this.operands.set(result, operand);
    return operand;
  }

  statement(instruction: string): void {
    this.lines.push(`  ${instruction}`);
  }

  /** Defines a value of the IR, or a temporary of one of LLVM's types. */
  define(result: Value | string, instruction: string): Operand {
    const operand =
      typeof result === 'string' ? { type: result, text: `%${this.names.claim(undefined)}` } : this.operand(result);
    this.statement(`${operand.text} = ${instruction}`);
    return operand;
  }

  binary(result: Value | string, opcode: string, left: Operand, right: Operand): Operand {
    return this.define(result, `${opcode} ${typed(left)}, ${right.text}`);
  }

  cast(result: Value | string, opcode: string, operand: Operand): Operand {
    const type = spelling(result);
    if (type !== operand.type) return this.define(result, `${opcode} ${typed(operand)} to ${type}`);
    return typeof result === 'string' ? operand : this.alias(result, operand);
  }

  /** Calls `llvm.<name>`, whose full name ends in the types that it is overloaded on. */
  intrinsic(result: Value | string, name: string, overloads: readonly string[], args: readonly Operand[]): Operand {
    const type = spelling(result);
    const callee = `${type} @llvm.${[name, ...overloads.map(mangled)].join('.')}`;
    this.declarations.add(`declare ${callee}(${args.map((arg) => arg.type).join(', ')})`);
    const call = `call ${callee}(${args.map(typed).join(', ')})`;
    if (type !== 'void') return this.define(result, call);
    this.statement(call);
    return { type, text: '' };
  }

  /** `scalar` in each of the lanes that `model` has. */
  spread(model: Type, scalar: Operand, result?: Value): Operand {
    if (!isVector(model)) return scalar;
    const type = shaped(model, scalar.type);
    const first = this.define(type, `insertelement ${type} poison, ${typed(scalar)}, i32 0`);
    const picks = `<${lanesOf(model)} x i32> zeroinitializer`;
    return this.define(result ?? type, `shufflevector ${typed(first)}, ${type} poison, ${picks}`);
  }
}

const spelling = (result: Value | string): string => (typeof result === 'string' ? result : typeOf(result.type));
