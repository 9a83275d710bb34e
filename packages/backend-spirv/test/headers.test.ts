/** The addons declare the vendors' types, constants and functions by hand. A compiler compares them with the headers. */
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { compileCpp, inPackage, isWanted, KHRONOS_HEADERS } from './support/toolchain.js';

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

const VENDORS = [
  {
    vendor: 'vulkan',
    folder: KHRONOS_HEADERS,
    header: 'vulkan/vulkan_core.h',
    expected: 'lavapipe',
    structureName: (name: string) => `Vk${name}`,
  },
  {
    vendor: 'level_zero',
    folder: '/usr/include',
    header: 'level_zero/ze_api.h',
    expected: 'level-zero',
    structureName: (name: string) => `ze${snakeCase(name)}_t`,
  },
];

function findAll(text: string, pattern: RegExp): string[][] {
  const found = [...text.matchAll(pattern)].map((match) => match.slice(1));
  expect(found.length).toBeGreaterThan(0);
  return found;
}

describe.each(VENDORS)('$header', ({ vendor, folder, header, expected, structureName }) => {
  const headerPath = `${folder}/${header}`;
  const test = it.runIf(isWanted(expected, existsSync(headerPath)));
  const read = (file: string): string => readFileSync(inPackage(`native/${vendor}/${file}`), 'utf8');
  const ours = `squall::${vendor}`;

  /** `early` comes before the vendor's header, whose macros would hide our names. */
  function compile(conditions: readonly string[], early: readonly string[] = []): void {
    const source = [
      `#include "${vendor}/api.h"`,
      '#include "test/support/same-abi.h"',
      ...early,
      `#include <${header}>`,
      ...conditions.map((condition) => `static_assert(${condition});`),
    ];
    const includes = ['native', '../drivers-native', '../drivers-native/native'].map((path) => `-I${inPackage(path)}`);
    compileCpp(
      ['-fsyntax-only', '-Wno-invalid-offsetof', `-I${folder}`, ...includes, '-x', 'c++', '-'],
      source.join('\n'),
    );
  }

  test('has our constants, and our names for results', () => {
    const names = findAll(read('types.h'), /^constexpr \w+ (\w+) =/gm).flat();
    const results = findAll(read('errors.cpp'), /\{(-?\w+), "(\w+)"\}/g);
    const early = names.map((name) => `constexpr long long our${name} = ${ours}::${name};`);
    const conditions = [...names.map((name) => [`our${name}`, name]), ...results].map((pair) => pair.join(' == '));
    expect(() => compile(conditions, early)).not.toThrow();
  });

  const signatureCheck = (member: string, name: string): string =>
    `kSameAbi<decltype(${ours}::Api::${member}.function), decltype(&${name})>`;
  const functions = () => findAll(read('api.h'), /(\w+) =\s+required\("(\w+)"\)/g);

  test('has our functions', () => {
    expect(() => compile(functions().map(([member, name]) => signatureCheck(member, name)))).not.toThrow();
  });

  test('would show up a wrong signature', () => {
    const [[member], [, otherName]] = functions();
    expect(() => compile([signatureCheck(member, otherName)])).toThrow(/static.assert/);
  });

  test('lays out structures as we do, under the same tags', () => {
    const tags = findAll(readFileSync(headerPath, 'utf8'), /\b((?:VK|ZE)_STRUCTURE_TYPE_(\w+)) =/g);
    const tagOf = (name: string) => tags.find(([, words]) => words.replaceAll('_', '') === name.toUpperCase())?.[0];
    const structures = findAll(read('types.h'), /^struct (?!Typed)(\w+)(?: : Typed<(\w+)>)? \{$([^]*?)^\};/gm);
    const conditions = structures.flatMap(([name, tag, body]) => {
      const [mine, theirs] = [`${ours}::${name}`, structureName(name)];
      const members = findAll(body, /(\w+)(?:\[\d+\])?\{\};/g).flat();
      return [
        `sizeof(${mine}) == sizeof(${theirs})`,
        ...(tag ? [`${tag} == ${tagOf(name)}`] : []),
        ...members
          .filter((member) => !member.startsWith('unused'))
          .flatMap((member) => [
            `offsetof(${mine}, ${member}) == offsetof(${theirs}, ${member})`,
            `sizeof(${mine}::${member}) == sizeof(${theirs}::${member})`,
          ]),
      ];
    });
    expect(() => compile(conditions)).not.toThrow();
  });
});
