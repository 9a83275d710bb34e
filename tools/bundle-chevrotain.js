// Chevrotain's own entry point loads hundreds of lodash modules, which takes half a second. This writes it as one file.
// There it is a string, which V8 passes over far faster than code, so that it costs little until a parser is needed.
import { mkdirSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const USED = '{ createToken, EmbeddedActionsParser, EOF, Lexer, tokenMatcher }';

const { outputFiles } = await build({
  stdin: { contents: `export ${USED} from 'chevrotain';`, resolveDir: process.cwd() },
  bundle: true,
  globalName: 'chevrotain',
  platform: 'node',
  format: 'iife',
  minify: true,
  lineLimit: 120,
  write: false,
});
const body = JSON.stringify(`'use strict';\n${outputFiles[0].text}\nreturn chevrotain;`);

mkdirSync('dist', { recursive: true });
writeFileSync(
  'dist/chevrotain.js',
  `import { compileFunction } from 'node:vm';
export const ${USED} = compileFunction(${body}, [], { filename: 'chevrotain' })();
`,
);
