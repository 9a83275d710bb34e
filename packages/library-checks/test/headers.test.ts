/** The plug-ins declare the libraries' functions and constants by hand. A compiler compares them with the real headers. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { compileCpp, hasHeaders, inPackages } from './toolchain.js';

const DECLARATIONS = {
  'drivers-native/native/library/cuda_types.h': 'squall',
  'library-cublas/native/cublas/status.h': 'squall::cublas',
  'library-cublas/native/cublas/api.h': 'squall::cublas',
  'library-cublas/native/cublas/lt_api.h': 'squall::cublaslt',
  'library-cudnn/native/cudnn/constants.h': 'squall::cudnn',
  'library-cudnn/native/cudnn/api.h': 'squall::cudnn',
  'library-cufft/native/cufft/api.h': 'squall::cufft',
  'library-cusparse/native/cusparse/api.h': 'squall::cusparse',
};

const findAll = (pattern: RegExp): string[][] =>
  Object.entries(DECLARATIONS).flatMap(([file, scope]) =>
    [...readFileSync(inPackages(file), 'utf8').matchAll(pattern)].map((match) => [scope, ...match.slice(1)]),
  );

const sameSignature = ([scope, member, name]: string[]): string =>
  `kSameAbi<decltype(${scope}::Api::${member}.function), decltype(&${name})>`;

it.runIf(hasHeaders)("NVIDIA's headers have our constants, functions and structures", async () => {
  const constants = findAll(/^constexpr int (CU\w+) =/gm);
  const functions = findAll(/(\w+) =\s+required\("(\w+)"\)/g);
  expect(Math.min(constants.length, functions.length)).toBeGreaterThan(50);
  const folder = mkdtempSync(join(tmpdir(), 'squall-headers-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));

  const source = [
    ...[...Object.keys(DECLARATIONS), 'drivers-native/test/support/same-abi.h'].map(
      (file) => `#include "${inPackages(file)}"`,
    ),
    // The vendor's macros would hide our names.
    ...constants.map(([scope, name]) => `constexpr int our${name} = ${scope}::${name};`),
    ...['cublas_v2', 'cublasLt', 'cudnn', 'cufftXt', 'cusparse'].map((name) => `#include <${name}.h>`),
    ...constants.map(([, name]) => `static_assert(our${name} == ${name});`),
    ...functions.flatMap((each) => [
      `#ifdef ${each[2]}`,
      '#error It has another symbol',
      '#endif',
      `static_assert(${sameSignature(each)});`,
    ]),
    `static_assert(!${sameSignature(['squall::cublas', 'sgemv', 'cublasDgemv_v2'])}, "A wrong signature must show");`,
    'using Ours = squall::cublaslt::Candidate;',
    'using Theirs = cublasLtMatmulHeuristicResult_t;',
    'static_assert(sizeof(Ours) == sizeof(Theirs) && offsetof(Ours, workspaceSize) == offsetof(Theirs, workspaceSize));',
  ];
  writeFileSync(join(folder, 'check.cpp'), source.join('\n'));
  await compileCpp('-fsyntax-only', `-I${inPackages('drivers-native/native')}`, join(folder, 'check.cpp'));
});
