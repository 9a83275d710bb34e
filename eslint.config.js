import js from '@eslint/js';
import { defineConfig, includeIgnoreFile } from 'eslint/config';
import globals from 'globals';
import { fileURLToPath } from 'node:url';
import typescript from 'typescript-eslint';
import { importArrows } from './tools/repo/import-arrows.js';

/** The packages that each package's `src` may import. An exact name wins over a pattern; no entry means none. */
const ARROWS = {
  core: [],
  ir: ['core'],
  frontend: ['core', 'ir'],
  scheduler: ['core', 'ir'],
  math: ['ir'],
  'backend-sdk': ['core', 'ir', 'math'],
  runtime: ['core', 'ir', 'frontend', 'scheduler', 'math', 'backend-sdk'],
  api: ['core', 'runtime'],
  'drivers-native': ['backend-sdk'],
  'backend-wasm': ['backend-sdk'],
  'backend-*': ['backend-sdk', 'drivers-native'],
  'library-sdk': ['core', 'drivers-native'],
  'library-checks': ['api', 'library-cublas', 'library-cudnn', 'library-cufft', 'library-cusparse', 'library-sdk'],
  'library-*': ['library-sdk'],
  conformance: ['api'],
  cli: ['api', 'backend-sdk', 'benchmarks', 'conformance', 'examples', 'ir', 'runtime'],
};

export default defineConfig(
  includeIgnoreFile(fileURLToPath(new URL('.gitignore', import.meta.url))),
  { ignores: ['packages/*/test/formats'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    plugins: { squall: { rules: { 'import-arrows': importArrows } } },
    rules: {
      'squall/import-arrows': ['error', ARROWS],
      '@typescript-eslint/no-explicit-any': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  // These kernels test the order of evaluation, so some assign on purpose what they never read.
  { files: ['packages/conformance/src/cases/**'], rules: { 'no-useless-assignment': 'off' } },
);
