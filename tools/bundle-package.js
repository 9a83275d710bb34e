// Joins what tsc wrote into the files that the package exports. Node takes about a millisecond for each module that it
// imports, however small, and the compiler has hundreds.
//
// --verbatim is for code that kernels call. Its names reach generated code and messages, so they must stay. So must each
// `const`, which spares a call from reading the variable again, and which esbuild would turn into a `var`.
//
// --inline <package> copies in what is used of a package that has no state, so that the rest of it need not load.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { isAbsolute, join, parse } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'rolldown';

/**
 * A `.lazy` module imports another as `loaded`, and exports a function that gives it. Turning that into a `require` makes
 * the bundler put off evaluating the other, and all that only it imports, until the call.
 */
function deferImport(text) {
  const [statement, specifier] = /^import \* as loaded from (.+);/m.exec(text);
  return text.replace(statement, '').replace('=> loaded;', `=> require(${specifier});`);
}

/** With tsc's map, so that the bundle's leads back to the TypeScript. */
function load(path) {
  if (!existsSync(`${path}.map`)) return undefined;
  const code = readFileSync(path, 'utf8');
  return { code: path.endsWith('.lazy.js') ? deferImport(code) : code, map: readFileSync(`${path}.map`, 'utf8') };
}

/** Most of an import's time goes in scanning the text. Functions keep their names, for stack traces and profiles. */
const SHORTER_NAMES = {
  compress: false,
  mangle: { keepNames: true },
  // Node prints the line that an uncaught error came from.
  codegen: { removeWhitespace: false },
};

const { verbatim, inline } = parseArgs({
  options: { verbatim: { type: 'boolean' }, inline: { type: 'string' } },
}).values;
const isOwn = (specifier) =>
  /^[.#]/.test(specifier) || isAbsolute(specifier) || (inline && specifier.startsWith(inline));
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.values(exports).filter(({ types }) => types);

for (const file of readdirSync('dist')) if (file.startsWith('bundle-')) rmSync(join('dist', file));

// Entry points share their modules, so that each class exists once.
await build({
  input: Object.fromEntries(entries.map((entry) => [parse(entry.default).name, entry.types.replace(/d\.ts$/, 'js')])),
  platform: 'node',
  external: (specifier) => !isOwn(specifier),
  plugins: [{ name: 'tsc-output', load }],
  treeshake: !verbatim,
  // V8 would compile a lazy module at once if its wrapper were in parentheses.
  optimization: { inlineConst: false, pifeForModuleWrappers: false },
  experimental: { attachDebugInfo: 'none' },
  output: {
    dir: 'dist',
    chunkFileNames: 'bundle-[hash].js',
    minify: !verbatim && SHORTER_NAMES,
    comments: false,
    // V8 scans text of one byte to a character faster.
    charset: 'ascii',
    sourcemap: true,
    sourcemapExcludeSources: true,
  },
});
