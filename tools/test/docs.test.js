// Each `ts` block of the manual is a whole program, which must type-check and run. Commands and Python run beside them.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { root } from '../repo/commands.js';
import { blocksOf, pages, readPage } from './support/manual.js';
import { isExpected, runNode, runProgram, scratchFolder, writeFiles } from './support/projects.js';
import { compileTypeScript } from './support/typescript.js';

const { SQUALL_TEST_PYTHON: python } = process.env;
const scratch = scratchFolder('docs');

/** Installs are tested with the packages. */
const isCommand = ({ language, code }) =>
  language === 'sh' && code.includes('npx squall ') && !code.includes('install');

const examples = pages.flatMap((page) => {
  const folder = join(scratch, page.replaceAll(/\W/g, '-'));
  const blocks = blocksOf(page).filter((block) => ['ts', 'python'].includes(block.language) || isCommand(block));
  const named = blocks.map((block) => ({ ...block, file: block.file ?? `line-${block.line}.${block.language}` }));
  writeFiles(folder, Object.fromEntries(named.map(({ file, code }) => [file, code])));
  // The later blocks of a page with Python run the OpenCL code that it exports.
  return named.length > 0
    ? [{ page, folder, blocks: named, needsOpencl: named.some(({ language }) => language === 'python') }]
    : [];
});

const programs = examples.flatMap(({ folder, blocks }) =>
  blocks.flatMap(({ language, file }) => (language === 'ts' ? join(folder, file) : [])),
);
const problemsIn = compileTypeScript(programs, { rootDir: scratch, outDir: scratch });

const RUNNERS = {
  ts(file, cwd) {
    expect(problemsIn(join(cwd, file))).toBe('');
    return runNode([file.replace(/ts$/, 'js')], { cwd });
  },
  // npx itself would add a third of a second to each line.
  sh: (file, cwd) =>
    runProgram('bash', ['-ec', `npx() { "$NODE" "$ROOT/bin.js" "\${@:2}"; }; source ${file}`], {
      cwd,
      env: { NODE: process.execPath, ROOT: root },
    }),
  python: (file, cwd) => runProgram(python, [file], { cwd, env: { PYTHONPATH: join(root, 'examples/python') } }),
};

it('finds programs, commands and Python in the manual', () => {
  expect(new Set(examples.flatMap(({ blocks }) => blocks.map(({ language }) => language)))).toEqual(
    new Set(Object.keys(RUNNERS)),
  );
});

describe.for(examples)('$page', ({ folder, blocks, needsOpencl }) => {
  it.runIf(!needsOpencl || python || isExpected('pyopencl')).for(blocks)(
    '$language at line $line runs',
    async ({ language, file }) => {
      expect(await RUNNERS[language](file, folder)).toMatchObject({ status: 0 });
    },
  );
});

it('every link leads to a file, and to a heading in it', () => {
  const anchorsOf = (page) =>
    [...readPage(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...readPage(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
