import { isFloat, type ElementType, type Scalar } from '@squall/backend-sdk';
import { ELEMENTS } from '@squall/backend-sdk/unstable';
import { ENUMERATIONS, INSTRUCTIONS, MAGIC, type Enumerant, type Mnemonic } from './grammar.js';

export type Id = number;
export type Operand = number | string;
export type ScalarKind = ElementType | 'bool';

/** In the order that a module must have them. */
// prettier-ignore
const SECTIONS = [
  'capabilities', 'extensions', 'imports', 'model', 'entries', 'modes', 'names', 'decorations', 'globals', 'functions',
] as const;
type Section = (typeof SECTIONS)[number];

const LONGEST_NAME = 64;

export function encode(words: number[], mnemonic: Mnemonic, operands: readonly Operand[]): void {
  const start = words.push(0) - 1;
  for (const operand of operands) {
    if (typeof operand === 'number') {
      words.push(operand);
      continue;
    }
    const text = Buffer.concat([Buffer.from(operand), Buffer.alloc(4)]);
    for (let at = 0; at + 4 <= text.length; at += 4) words.push(text.readUInt32LE(at));
  }
  words[start] = ((words.length - start) << 16) | INSTRUCTIONS[mnemonic][0];
}

function wordsOf(type: ElementType, value: Scalar): number[] {
  const cell = new ELEMENTS[type].array(1);
  (cell as { [index: number]: Scalar })[0] = ELEMENTS[type].bytes === 8 && !isFloat(type) ? BigInt(value) : value;
  return [...new Uint32Array(cell.buffer)];
}

/** Collects a module's instructions in any order. Integer types have no sign, as OpenCL requires. */
export class ModuleWriter {
  private readonly sections = new Map(SECTIONS.map((section) => [section, [] as number[]]));
  private readonly declared = new Map<string, Id>();
  private bound = 1;

  /** `narrowCapabilities` are what integers of 8 and 16 bits need. */
  constructor(private readonly narrowCapabilities: Readonly<Record<8 | 16, Enumerant<'Capability'>>>) {}

  newId(name?: string): Id {
    if (name) this.add('names', 'Name', this.bound, name.slice(0, LONGEST_NAME).replace(/\W/g, '_'));
    return this.bound++;
  }

  add(section: Section, mnemonic: Mnemonic, ...operands: Operand[]): void {
    encode(this.sections.get(section)!, mnemonic, operands);
  }

  addFunction(words: readonly number[]): void {
    const functions = this.sections.get('functions')!;
    for (const word of words) functions.push(word);
  }

  /** Calls `declare` only the first time that it gets the key. */
  once(key: string, declare: () => Id | void): Id {
    if (!this.declared.has(key)) this.declared.set(key, declare() ?? 0);
    return this.declared.get(key)!;
  }

  require(capability: Enumerant<'Capability'>, extension?: string): void {
    this.once(`capability ${capability}`, () => {
      this.add('capabilities', 'Capability', ENUMERATIONS.Capability[capability]);
      if (extension) this.add('extensions', 'Extension', extension);
    });
  }

  import(set: string): Id {
    return this.once(`import ${set}`, () => {
      const id = this.newId();
      this.add('imports', 'ExtInstImport', id, set);
      return id;
    });
  }

  decorate(id: Id, decoration: Enumerant<'Decoration'>, ...operands: number[]): void {
    this.add('decorations', 'Decorate', id, ENUMERATIONS.Decoration[decoration], ...operands);
  }

  decorateMember(id: Id, member: number, decoration: Enumerant<'Decoration'>, ...operands: number[]): void {
    this.add('decorations', 'MemberDecorate', id, member, ENUMERATIONS.Decoration[decoration], ...operands);
  }

  setMode(entry: Id, mode: Enumerant<'ExecutionMode'>, ...operands: number[]): void {
    this.add('modes', 'ExecutionMode', entry, ENUMERATIONS.ExecutionMode[mode], ...operands);
  }

  type(mnemonic: Mnemonic, ...operands: number[]): Id {
    return this.once(`${mnemonic} ${operands.join()}`, () => {
      const id = this.newId();
      this.add('globals', mnemonic, id, ...operands);
      return id;
    });
  }

  scalarType(type: ScalarKind): Id {
    return this.once(type, () => {
      if (type === 'bool') return this.type('TypeBool');
      const bits = ELEMENTS[type].bytes * 8;
      if (bits === 64) this.require(isFloat(type) ? 'Float64' : 'Int64');
      if (bits === 8 || bits === 16) this.require(this.narrowCapabilities[bits]);
      return isFloat(type) ? this.type('TypeFloat', bits) : this.type('TypeInt', bits, 0);
    });
  }

  /** One lane is a scalar. */
  vectorType(type: ScalarKind, lanes: number): Id {
    return lanes === 1 ? this.scalarType(type) : this.type('TypeVector', this.scalarType(type), lanes);
  }

  arrayType(type: ScalarKind, length: number, lanes = 1): Id {
    return this.type('TypeArray', this.vectorType(type, lanes), this.constant('u32', length));
  }

  pointerType(storage: Enumerant<'StorageClass'>, pointee: Id): Id {
    return this.type('TypePointer', ENUMERATIONS.StorageClass[storage], pointee);
  }

  /** A constant or a variable that is like no other. */
  global(mnemonic: Mnemonic, type: Id, operands: readonly number[], name?: string): Id {
    const id = this.newId(name);
    this.add('globals', mnemonic, type, id, ...operands);
    return id;
  }

  variable(storage: Enumerant<'StorageClass'>, type: Id, name?: string): Id {
    return this.global('Variable', this.pointerType(storage, type), [ENUMERATIONS.StorageClass[storage]], name);
  }

  constant(type: ScalarKind, value: Scalar): Id {
    return this.once(`${type} = ${Object.is(value, -0) ? '-0' : value}`, () => {
      const typeId = this.scalarType(type);
      if (type === 'bool') return this.global(value ? 'ConstantTrue' : 'ConstantFalse', typeId, []);
      const words = wordsOf(type, Number.isNaN(value) ? NaN : value);
      return this.once(`${typeId} = ${words.join()}`, () => this.global('Constant', typeId, words));
    });
  }

  finish(minorVersion: number): Uint8Array {
    const header = [MAGIC, 0x10000 | (minorVersion << 8), 0, this.bound, 0];
    return new Uint8Array(Uint32Array.from(header.concat(...this.sections.values())).buffer);
  }
}
