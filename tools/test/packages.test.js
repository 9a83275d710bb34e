// The packages as users get them: packed, and installed in projects outside the checkout.
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { transformSync } from 'esbuild';
import { publint } from 'publint';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readJson, root, workspaceFolders } from '../repo/commands.js';
import { stageRoot } from '../repo/stage.js';
import { blocksOf } from './support/manual.js';
import { isExpected, runProgram, writeFiles } from './support/projects.js';
import { serveRegistry } from './support/registry.js';

const LONG = 600_000;
const PLATFORM = `${process.platform}-${process.arch}`;

const manifests = workspaceFolders()
  .map((folder) => readJson(join(folder, 'package.json')))
  .filter((manifest) => !manifest.private);
const backends = manifests.flatMap(({ name }) => /backend-(?!sdk)(.+)/.exec(name)?.[1] ?? []);
const hasAddons = isExpected('opencl') || existsSync(join(root, 'packages/drivers-native/dist/opencl.node'));

const [quickstart] = blocksOf('README.md');
const OUTPUT = '6000000\n';

const outside = realpathSync(mkdtempSync(join(tmpdir(), 'squall-packages-')));
let registry;
let packed;

/** A user's shell has none of the variables that npm and nx give to the tests. */
const userEnv = {
  ...Object.fromEntries(
    Object.keys(process.env).flatMap((name) =>
      /^(npm_(?!config_)|npm_config_(local_prefix|workspace)|NX_|SQUALL_(BACKENDS|DEVICE|VERIFY))/.test(name)
        ? [[name, undefined]]
        : [],
    ),
  ),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_loglevel: 'error',
  FORCE_COLOR: undefined,
};

/** Gives what it prints, and fails the test if it fails. */
async function run(cwd, [program, ...args], env, options) {
  const { status, stdout } = await runProgram(program, args, {
    cwd,
    env: { ...userEnv, ...env },
    maxBuffer: Infinity,
    ...options,
  });
  expect(status).toBe(0);
  return stdout;
}

/** As `npm init` leaves it, with the README's example for the command, and for plain Node with the API alone. */
function newProject(name) {
  const folder = join(outside, name);
  writeFiles(folder, {
    'package.json': JSON.stringify({ name, type: 'commonjs' }),
    '.npmrc': `@squall:registry=${registry.url}\n`,
    [quickstart.file]: quickstart.code,
    'dot.mjs': transformSync(quickstart.code.replace("'squall'", "'@squall/api'"), { loader: 'ts' }).code,
  });
  return folder;
}

const installedIn = (folder) => readdirSync(join(folder, 'node_modules/@squall'));
const backendsIn = (folder) => installedIn(folder).filter((name) => /^backend-(?!sdk)/.test(name));
const addonsIn = (folder, part) =>
  installedIn(folder).flatMap((name) => {
    const place = join(folder, 'node_modules/@squall', name, part);
    return existsSync(place) ? readdirSync(place).filter((file) => file.endsWith('.node')) : [];
  });

async function pack(...flags) {
  return Object.values(
    JSON.parse(await run(root, ['npm', 'pack', '--json', '--pack-destination', outside, ...flags])),
  ).map(({ name, filename, integrity, files }) => ({
    manifest: manifests.find((each) => each.name === name) ?? readJson(join(root, 'package.json')),
    tarball: join(outside, filename),
    integrity,
    files: files.map(({ path }) => path),
  }));
}

beforeAll(async () => {
  packed = await pack(...manifests.flatMap(({ name }) => ['--workspace', name]));
  registry = await serveRegistry(packed);
  // The root's own script would build again, beside the other tests. The install from git runs it.
  stageRoot();
  packed.push(...(await pack('--ignore-scripts')));
}, LONG);

afterAll(() => {
  registry?.close();
  rmSync(outside, { recursive: true, force: true });
});

it.for([...manifests.map(({ name }) => name), 'squall'])('%s is fit to publish', async (name) => {
  const { manifest, tarball, files } = packed.find((each) => each.manifest.name === name);
  const { buffer } = Uint8Array.from(readFileSync(tarball));
  expect((await publint({ pack: { tarball: buffer } })).messages).toEqual([]);
  expect(files).toEqual(expect.arrayContaining(['README.md', 'LICENSE']));
  expect(manifest).toMatchObject({
    engines: { node: '>=20.19' },
    exports: expect.anything(),
    description: expect.any(String),
  });
  // An addon in dist would be taken for one that was built here. What lies under packages/ is bundled where Node will not look.
  expect(files.filter((file) => /(^|@squall\/[^/]+\/)dist\/[^/]*\.node$|tsbuildinfo$|^packages\//.test(file))).toEqual(
    [],
  );
});

it.for(backends)(
  'the API with %s alone runs the quickstart, and loads by require',
  { timeout: LONG },
  async (backend) => {
    const folder = newProject(backend);
    await run(folder, ['npm', 'install', '@squall/api', `@squall/backend-${backend}`]);
    expect(backendsIn(folder)).toEqual([`backend-${backend}`]);
    expect(addonsIn(folder, 'dist')).toEqual([]);
    expect(await run(folder, ['node', 'dot.mjs'], isExpected(backend) ? { SQUALL_DEVICE: backend } : {})).toBe(OUTPUT);

    const probe = `const { backend } = require('@squall/backend-${backend}'); require('@squall/api');
    try { console.log(backend.name, backend.driver().devices().length); } catch (error) { console.log(backend.name, error.message); }`;
    const verdict = await run(folder, ['node', '-e', probe]);
    expect(verdict).toMatch(new RegExp(`^${backend} `));
    if (hasAddons) expect(verdict).not.toContain('its addon');
  },
);

describe.runIf(hasAddons)('with no prebuilt addon for the platform', () => {
  function withoutPrebuilds(backend) {
    const folder = join(outside, backend);
    expect(addonsIn(folder, `prebuilds/${PLATFORM}`)).toEqual(['cuda.node', 'opencl.node']);
    rmSync(join(folder, 'node_modules/@squall/drivers-native/prebuilds'), { recursive: true });
    return folder;
  }

  it("the install builds the backend's own, and no other", { timeout: LONG }, async () => {
    const folder = withoutPrebuilds('opencl');
    await run(folder, ['npm', 'rebuild']);
    expect(addonsIn(folder, 'dist')).toEqual(['opencl.node']);
    expect(await run(folder, ['node', 'dot.mjs'], isExpected('opencl') ? { SQUALL_DEVICE: 'opencl' } : {})).toBe(
      OUTPUT,
    );
  });

  it('and no compiler, the install succeeds, and so does the quickstart', async () => {
    const folder = withoutPrebuilds('ptx');
    await run(folder, ['npm', 'rebuild'], { CXX: join(folder, 'absent') });
    expect(addonsIn(folder, 'dist')).toEqual([]);
    expect(await run(folder, ['node', 'dot.mjs'])).toBe(OUTPUT);
  });
});

it("the installer adds just the chosen backends, with the project's package manager", { timeout: LONG }, async () => {
  const folder = newProject('installer');
  const squall = (...args) => run(folder, [join(folder, 'node_modules/.bin/squall'), ...args]);
  await run(folder, ['npm', 'install', '@squall/api', '@squall/cli']);
  expect(backendsIn(folder)).toEqual([]);
  await squall('install', '--backend', 'wasm,ptx');
  expect(backendsIn(folder)).toEqual(['backend-ptx', 'backend-wasm']);
  expect(Object.keys(readJson(join(folder, 'package.json')).dependencies)).toEqual(
    ['api', 'backend-ptx', 'backend-wasm', 'cli'].map((name) => `@squall/${name}`),
  );
  expect(await squall('--device', 'wasm', 'dot.mjs')).toBe(OUTPUT);

  rmSync(join(folder, 'package-lock.json'));
  writeFiles(folder, { 'pnpm-lock.yaml': '' });
  expect(JSON.parse(await squall('install', '--backend', 'llvm', '--dry-run', '--json')).commands[0]).toMatch(
    /^pnpm add @squall\/backend-llvm@/,
  );
});

describe('squall, from a tarball', () => {
  // As in the Dockerfiles, it is installed above the folder that holds the program.
  const prefix = join(outside, 'image');
  const data = join(prefix, 'data');
  const bin = join(prefix, 'node_modules/.bin/squall');

  beforeAll(async () => {
    writeFiles(data, { [quickstart.file]: quickstart.code });
    await run(outside, ['npm', 'install', '--prefix', prefix, '--no-save', packed.at(-1).tarball]);
  }, LONG);

  const { SQUALL_TEST_NEWER_NODE, SQUALL_TEST_NODE_24 } = process.env;
  for (const [version, node] of [
    [parseInt(process.versions.node), process.execPath],
    [22, SQUALL_TEST_NEWER_NODE],
    [24, SQUALL_TEST_NODE_24],
  ]) {
    it.runIf(node || isExpected('newer-nodes'))(
      `runs the quickstart, and loads by require, on Node ${version}`,
      async () => {
        expect(await run(data, [node, bin, quickstart.file])).toBe(OUTPUT);
        const probe = 'parseInt(process.versions.node) + " " + typeof require("squall").accelerate';
        expect(await run(data, [node, '-p', probe])).toBe(`${version} function\n`);
      },
    );
  }

  it('has every backend, and its other commands work', async () => {
    const { backends: found } = JSON.parse(await run(data, [bin, 'doctor', '--json']));
    expect(found.map(({ name }) => name).sort()).toEqual(['js', ...backends].sort());
    for (const { name, status } of found)
      expect(status).toMatch(isExpected(name) ? 'works' : /works|no device|not built/);
    expect(await run(data, [bin, 'example', 'vector-add'])).toContain('verified');
    expect(await run(data, ['node', '-p', 'require("squall/cufft").rfft.name'])).toBe('rfft\n');
    expect(await run(data, [bin, 'bench', 'saxpy', '--size', 'tiny'])).toMatch(/^saxpy .*×$/m);
  });

  it("has types that a new project's compiler accepts", async () => {
    writeFiles(data, { 'dot.mts': quickstart.code });
    const tsc = [
      join(root, 'node_modules/typescript/bin/tsc'),
      '--noEmit',
      '--strict',
      '--module',
      'nodenext',
      'dot.mts',
    ];
    expect(await run(data, ['node', ...tsc, '--target', 'es2022'])).toBe('');
  });

  it.runIf(process.getuid?.() === 0)('runs as a user who has no home, and owns none of it', async () => {
    const home = join(outside, 'home');
    mkdirSync(home);
    chmodSync(outside, 0o755);
    chmodSync(home, 0o777);
    const env = {
      HOME: home,
      TMPDIR: home,
      PATH: '/usr/bin:/bin',
      SQUALL_CACHE_DIR: undefined,
      XDG_CACHE_HOME: undefined,
      POCL_CACHE_DIR: undefined,
    };
    const node = join(outside, basename(process.execPath));
    cpSync(process.execPath, node);
    const device = isExpected('opencl') ? 'opencl' : 'wasm';
    expect(await run(data, [node, bin, '--device', device, quickstart.file], env, { uid: 54321, gid: 54321 })).toBe(
      OUTPUT,
    );
  });
});

it('squall, from a git URL, runs the quickstart', { timeout: LONG }, async () => {
  const repository = join(outside, 'repository');
  const files = (await run(root, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'])).split('\0');
  for (const file of files) if (file && existsSync(join(root, file))) cpSync(join(root, file), join(repository, file));
  const git = (...args) =>
    run(repository, ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args]);
  await git('init');
  await git('add', '--all');
  await git('commit', '--message', 'The working tree');

  // The build in npm's clone takes what it can from this checkout's cache, and leaves out native code.
  cpSync(join(root, '.nx'), join(outside, 'nx'), { recursive: true });
  const env = {
    NX_CACHE_DIRECTORY: join(outside, 'nx/cache'),
    NX_WORKSPACE_DATA_DIRECTORY: join(outside, 'nx/workspace-data'),
    SQUALL_ADDONS: 'none',
  };
  const folder = newProject('from-git');
  rmSync(join(folder, '.npmrc'));
  await run(folder, ['npm', 'install', `git+${pathToFileURL(repository)}`], {
    ...env,
    CXX: join(folder, 'absent'),
  });
  expect(await run(folder, ['npx', '--no', 'squall', quickstart.file])).toBe(OUTPUT);
});
