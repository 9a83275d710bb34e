import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ENUMERATIONS, EXTENDED_SETS, INSTRUCTIONS } from '../src/binary/grammar.js';
import { isWanted, KHRONOS_HEADERS } from './support/toolchain.js';

const FOLDER = `${KHRONOS_HEADERS}/spirv/unified1`;

interface Grammar {
  readonly instructions: readonly { opname: string; opcode: number }[];
  readonly operand_kinds: readonly { kind: string; enumerants: { enumerant: string; value: number | string }[] }[];
}

const read = (name: string): Grammar => JSON.parse(readFileSync(`${FOLDER}/${name}.grammar.json`, 'utf8')) as Grammar;
const opcodesOf = (name: string) => Object.fromEntries(read(name).instructions.map((it) => [it.opname, it.opcode]));

describe.runIf(isWanted('lavapipe', existsSync(FOLDER)))("Khronos's grammar", () => {
  it('has our opcodes', () => {
    const ours = Object.entries(INSTRUCTIONS).map(([mnemonic, [opcode]]) => [`Op${mnemonic}`, opcode]);
    expect(opcodesOf('spirv.core')).toMatchObject(Object.fromEntries(ours));
  });

  it('has our enumerants', () => {
    const theirs = read('spirv.core').operand_kinds.map(({ kind, enumerants = [] }) => [
      kind,
      Object.fromEntries(enumerants.map(({ enumerant, value }) => [enumerant, Number(value)])),
    ]);
    expect(Object.fromEntries(theirs)).toMatchObject(ENUMERATIONS);
  });

  it('has our extended functions', () => {
    expect(opcodesOf('extinst.glsl.std.450')).toMatchObject(EXTENDED_SETS['GLSL.std.450']);
    expect(opcodesOf('extinst.opencl.std.100')).toMatchObject(EXTENDED_SETS['OpenCL.std']);
  });
});
