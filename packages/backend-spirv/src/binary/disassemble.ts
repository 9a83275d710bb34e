/** Prints this backend's modules in the syntax of `spirv-as`, which assembles the text to the same module. */
import { NameTable } from '@squall/backend-sdk/unstable';
import { ENUMERATIONS, EXTENDED_SETS, HEADER_WORDS, INSTRUCTIONS, type Mnemonic } from './grammar.js';
import type { Id } from './module-writer.js';

const RESULT_WIDTH = 20;

const BY_OPCODE = new Map<number, { mnemonic: Mnemonic; kinds: string[] }>(
  Object.entries(INSTRUCTIONS).map(([mnemonic, [opcode, kinds]]) => [
    opcode,
    { mnemonic: mnemonic as Mnemonic, kinds: kinds.split(' ') },
  ]),
);

const ENUMERANT_NAMES = new Map(
  Object.entries({ ...ENUMERATIONS, ...EXTENDED_SETS }).map(([kind, values]) => [
    kind,
    new Map<number, string>(Object.entries(values).map(([name, value]) => [value, name])),
  ]),
);

/** A value that has no name is a set of flags. */
function enumerantText(kind: string, value: number): string {
  const names = ENUMERANT_NAMES.get(kind)!;
  return names.get(value) ?? [...names].flatMap(([flag, name]) => (value & flag ? [name] : [])).join('|');
}

interface Instruction {
  readonly mnemonic: Mnemonic;
  readonly kinds: readonly string[];
  readonly words: readonly number[];
}

function decode(module: readonly number[]): Instruction[] {
  const instructions: Instruction[] = [];
  for (let at = HEADER_WORDS; at < module.length; at += module[at] >>> 16) {
    const { mnemonic, kinds } = BY_OPCODE.get(module[at] & 0xffff)!;
    instructions.push({ mnemonic, kinds, words: module.slice(at + 1, at + (module[at] >>> 16)) });
  }
  return instructions;
}

function textOf(words: readonly number[]): string {
  const bytes = Buffer.from(Uint32Array.from(words).buffer);
  return bytes.toString('utf8', 0, bytes.indexOf(0));
}

function floatText(value: number, bits: 32 | 64): string {
  if (Object.is(value, -0)) return '-0.0';
  if (!Number.isFinite(value)) {
    return `${value < 0 ? '-' : ''}0x1${Number.isNaN(value) ? '.8' : ''}p+${bits === 32 ? 128 : 1024}`;
  }
  if (bits === 64) return String(value);
  // Seven digits may name one f32 when rounded directly, and another when rounded through an f64.
  const short = Number(value.toPrecision(6));
  return String(Math.fround(short) === value ? short : Number(value.toPrecision(9)));
}

class Disassembler {
  private readonly table = new NameTable();
  private readonly names = new Map<Id, string>();
  /** What each type or imported set is. */
  private readonly meanings = new Map<Id, string>();
  private unnamed = 0;

  constructor(instructions: readonly Instruction[]) {
    for (const instruction of instructions) {
      const { mnemonic, kinds, words } = instruction;
      const id = words[kinds[0] === 'type' ? 1 : 0];
      const name = this.describe(instruction);
      if (name === undefined || this.names.has(id)) continue;
      if (mnemonic !== 'Name') this.meanings.set(id, name);
      this.names.set(id, `%${this.table.claim(name)}`);
    }
  }

  line({ mnemonic, kinds, words }: Instruction): string {
    let result = '';
    let text = `Op${mnemonic}`;
    let previous = '';
    for (let at = 0, position = 0; at < words.length; at++, position++) {
      let kind = previous === 'BuiltIn' ? previous : kinds[Math.min(position, kinds.length - 1)];
      if (kind === 'extended') kind = this.meanings.get(words[at - 1])!;
      if (kind === 'result') {
        result = `${this.nameOf(words[at])} =`;
        continue;
      }
      if (kind === 'literal') {
        previous = this.literal(words);
        at = words.length;
      } else if (kind === 'string') {
        previous = `"${textOf(words.slice(at))}"`;
        at += (previous.length - 2) >> 2;
      } else if (kind === 'id' || kind === 'type') previous = this.nameOf(words[at]);
      else previous = kind === 'int' ? String(words[at]) : enumerantText(kind, words[at]);
      text += ` ${previous}`;
    }
    return `${mnemonic === 'Function' ? '\n' : ''}${result.padStart(RESULT_WIDTH)} ${text}`;
  }

  private nameOf(id: Id): string {
    if (!this.names.has(id)) this.names.set(id, `%${++this.unnamed}`);
    return this.names.get(id)!;
  }

  private literal([type, , ...words]: readonly number[]): string {
    const { buffer } = Uint32Array.from(words);
    const meaning = this.meanings.get(type);
    if (meaning === 'f32') return floatText(new Float32Array(buffer)[0], 32);
    if (meaning === 'f64') return floatText(new Float64Array(buffer)[0], 64);
    return String(words.length === 1 ? words[0] : new BigUint64Array(buffer)[0]);
  }

  /** A name for what the instruction defines or names, if there is a better one than a number. */
  private describe({ mnemonic, words }: Instruction): string | undefined {
    switch (mnemonic) {
      case 'Name':
      case 'ExtInstImport':
        return textOf(words.slice(1));
      case 'TypeVoid':
      case 'TypeBool':
        return mnemonic.slice('Type'.length).toLowerCase();
      case 'TypeInt':
        return `u${words[1]}`;
      case 'TypeFloat':
        return `${words.length > 2 ? 'b' : ''}f${words[1]}`;
      case 'TypeVector':
        return `${this.meanings.get(words[1])}x${words[2]}`;
      case 'TypeArray':
        return `${this.meanings.get(words[1])}_array`;
      case 'TypePointer':
        return `ptr_${this.names.get(words[2])}`;
      case 'ConstantTrue':
      case 'ConstantFalse':
        return String(mnemonic === 'ConstantTrue');
      case 'Constant':
        return `${this.meanings.get(words[0])}_${this.literal(words).replaceAll('-', 'n')}`;
      default:
        return undefined;
    }
  }
}

export function disassemble(code: Uint8Array): string {
  const words = Array.from(new Uint32Array(Uint8Array.from(code).buffer));
  const instructions = decode(words);
  const disassembler = new Disassembler(instructions);
  const lines = instructions.map((instruction) => disassembler.line(instruction));
  return `; SPIR-V 1.${(words[1] >> 8) & 0xff}\n${lines.join('\n')}\n`;
}
