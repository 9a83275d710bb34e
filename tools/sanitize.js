// `npm run sanitize [vitest filters]`: the tests of the packages with native addons, under AddressSanitizer and UBSan.
// It needs GCC on Linux and a built checkout, whose addons it sets aside meanwhile.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
// eslint-disable-next-line squall/import-arrows -- A build into another folder is not worth a public export.
import { compile } from '../packages/drivers-native/scripts/cmake.js';
import { root } from './repo/commands.js';

const ADDONS = {
  'drivers-native': ['cuda', 'opencl'],
  'backend-llvm': ['llvm'],
  'backend-spirv': ['vulkan', 'level_zero'],
};
const SUITES = [...Object.keys(ADDONS), 'backend-opencl'];
// V8 has no RTTI, so the check of virtual tables rejects the shared pointers that it makes.
const FLAGS = '-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all -fno-omit-frame-pointer -g1';

const folderOf = (name) => join(root, 'packages', name);
const work = join(root, 'build/sanitize');
const reports = join(work, 'reports');
const libraryPath = (name) => execFileSync('g++', [`-print-file-name=${name}`], { encoding: 'utf8' }).trim();

function copyAddons(from, to) {
  for (const [name, addons] of Object.entries(ADDONS))
    for (const addon of addons) cpSync(join(from(name), `${addon}.node`), join(to(name), `${addon}.node`));
}

function test(name) {
  const env = {
    ...process.env,
    // Node is not instrumented, so the runtime must come first, and it needs C++'s to intercept exceptions.
    LD_PRELOAD: `${libraryPath('libasan.so')} ${libraryPath('libstdc++.so')}`,
    // Node and the drivers keep memory until they exit, WebAssembly handles its own faults, and tests ask for too much.
    ASAN_OPTIONS: `detect_leaks=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:allocator_may_return_null=1:log_path=${reports}/asan`,
    UBSAN_OPTIONS: `print_stacktrace=1:log_path=${reports}/ubsan`,
  };
  const args = ['test', '--silent', '--', '--testTimeout', '600000', ...process.argv.slice(2)];
  const { status, signal } = spawnSync('npm', args, { cwd: folderOf(name), env, stdio: 'inherit' });
  if (signal || status === 130) throw new Error('The tests were interrupted');
  return status === 0;
}

const [dist, plain, checked] = [
  (name) => join(folderOf(name), 'dist'),
  (name) => join(work, name, 'plain'),
  (name) => join(work, name, 'checked'),
];

// cmake-js overrides CXXFLAGS.
process.env.CXX = `g++ ${FLAGS}`;
for (const [name, addons] of Object.entries(ADDONS)) {
  const failure = compile(folderOf(name), addons, { buildFolder: join(work, name, 'cmake'), output: checked(name) });
  if (failure) throw new Error(`${name} was not built: ${failure}`);
  for (const addon of addons) {
    const code = readFileSync(join(checked(name), `${addon}.node`));
    if (!code.includes('__asan_report') || !code.includes('__ubsan_handle'))
      throw new Error(`The addon ${addon} was built without the sanitizers. Delete ${work}, and try again`);
  }
}
delete process.env.CXX;
rmSync(reports, { recursive: true, force: true });
mkdirSync(reports);

copyAddons(dist, plain);
// Ctrl-C ends the suite that is running, and the addons are still put back.
process.on('SIGINT', () => {});
try {
  copyAddons(checked, dist);
  process.exitCode = SUITES.map(test).every(Boolean) ? 0 : 1;
} finally {
  copyAddons(plain, dist);
}

// A report from a child process may fail no test.
for (const file of readdirSync(reports).map((name) => join(reports, name))) {
  const report = readFileSync(file, 'utf8');
  if (!/ERROR|runtime error/.test(report)) continue;
  console.error(`${basename(file)}:\n${report}`);
  process.exitCode = 1;
}
