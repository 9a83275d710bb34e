/** The addon declares LLVM's functions and constants by hand. A compiler compares them with the headers. */
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { inPackage, isWanted, LLVM_14 } from './support/setting.js';

const HEADERS = ['Analysis', 'Core', 'IRReader', 'LLJIT', 'OrcEE', 'Transforms/PassBuilder'];

it.runIf(isWanted('llvm-versions', existsSync(`${LLVM_14}/include`)))('declares what LLVM 14 does', () => {
  const api = readFileSync(inPackage('native/llvm/api.h'), 'utf8');
  const functions = [...api.matchAll(/Symbol<[^;]*> (\w+) =\s+required\("(\w+)"\)/g)];
  const constants = [...api.matchAll(/constexpr int (\w+)/g)];
  const sameAbi = (member: string, name: string): string =>
    `kSameAbi<decltype(squall::llvm::Api::${member}.function), decltype(&${name})>`;
  const conditions = [
    ...functions.map(([, member, name]) => sameAbi(member, name)),
    ...constants.map(([, name]) => `squall::llvm::${name} == ${name}`),
    `!${sameAbi('parse', 'LLVMVerifyModule')}`,
  ];
  const includes = ['llvm/api.h', 'test/support/same-abi.h', ...HEADERS.map((name) => `llvm-c/${name}.h`)];
  const input = [...includes.map((file) => `#include "${file}"`), ...conditions.map((c) => `static_assert(${c});`)];
  const folders = [...['native', '../drivers-native', '../drivers-native/native'].map(inPackage), `${LLVM_14}/include`];
  const flags = ['-std=c++17', '-fsyntax-only', ...folders.map((folder) => `-I${folder}`), '-x', 'c++', '-'];

  expect([functions.length, constants.length]).not.toContain(0);
  const outcome = spawnSync(process.env.CXX ?? 'c++', flags, { input: input.join('\n'), encoding: 'utf8' });
  expect(outcome).toMatchObject({ status: 0, stderr: '' });
});
