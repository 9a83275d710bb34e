import { constantOf, isFloat, type MachineType, type Type, type Value } from '@squall/backend-sdk';
import { NameTable } from '@squall/backend-sdk/unstable';
import type { Feature } from './isa.js';
import { immediate, machineTypeOf, typed, untyped } from './types.js';

/** As NVIDIA's compiler has them. They also keep users' names apart from special registers such as `%clock`. */
const PREFIXES: Readonly<Record<MachineType, string>> = {
  bool: 'p',
  i32: 'r',
  u32: 'r',
  i64: 'rd',
  u64: 'rd',
  f32: 'f',
  f64: 'fd',
};

const REGISTERS_PER_LINE = 12;

/** Collects one entry's instructions, and keeps track of the register that holds each value. */
export class Assembler {
  private readonly lines: string[] = [];
  private readonly variables: string[] = [];
  private readonly names = new NameTable();
  private readonly registers = new Map<Value, string>();
  private readonly declared = new Map<string, string[]>();

  constructor(private readonly features: Set<Feature>) {}

  require(feature: Feature): void {
    this.features.add(feature);
  }

  /** A new identifier, which starts with the prefix. */
  symbol(prefix: string, name?: string): string {
    return this.names.claim(name && /[A-Za-z0-9]/.test(name) ? `${prefix}_${name}` : undefined, prefix);
  }

  temporary(type: Type, name?: string): string {
    const machineType = machineTypeOf(type);
    return this.declare(isFloat(machineType) ? machineType : untyped(machineType), PREFIXES[machineType], name);
  }

  halfRegister(): string {
    return this.declare('b16', 'rs');
  }

  /** The value's register. A constant is first moved into a new one. */
  register(value: Value): string {
    const constant = constantOf(value);
    const type = machineTypeOf(value.type);
    if (constant !== undefined) return this.compute(type, `mov.${typed(type)}`, immediate(constant, type));
    if (!this.registers.has(value)) this.registers.set(value, this.temporary(type, value.name));
    return this.registers.get(value)!;
  }

  /** An immediate or a register. */
  operand(value: Value): string {
    const constant = constantOf(value);
    if (constant === undefined || value.type === 'bool') return this.register(value);
    return immediate(constant, machineTypeOf(value.type));
  }

  /** Lets a value live in another's register, in place of a move. */
  alias(value: Value, source: Value): void {
    this.registers.set(value, this.register(source));
  }

  emit(opcode: string, ...operands: (string | number)[]): void {
    this.statement(`${operands.length > 0 ? `${opcode} ${operands.join(', ')}` : opcode};`);
  }

  statement(text: string): void {
    this.lines.push(`  ${text}`);
  }

  /** Emits an instruction whose destination is a new register, and gives that. */
  compute(type: Type, opcode: string, ...operands: (string | number)[]): string {
    const register = this.temporary(type);
    this.emit(opcode, register, ...operands);
    return register;
  }

  label(name: string): void {
    this.lines.push(`${name}:`);
  }

  declareVariable(declaration: string): void {
    this.variables.push(`  ${declaration};`);
  }

  /** The lines of the entry's body. */
  finish(): string[] {
    const declarations = [...this.variables];
    for (const [kind, registers] of this.declared) {
      for (let first = 0; first < registers.length; first += REGISTERS_PER_LINE) {
        declarations.push(`  .reg .${kind} ${registers.slice(first, first + REGISTERS_PER_LINE).join(', ')};`);
      }
    }
    return [...declarations, '', ...this.lines];
  }

  private declare(kind: string, prefix: string, name?: string): string {
    const register = `%${this.symbol(prefix, name)}`;
    if (!this.declared.has(kind)) this.declared.set(kind, []);
    this.declared.get(kind)!.push(register);
    return register;
  }
}
