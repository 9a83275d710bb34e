import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { describe, expect, it } from 'vitest';
import { recommend } from '../src/backends/detect.js';
import { OPTION_NAMES, variableOf } from '../src/settings/options.js';
import { parseProperties } from '../src/settings/properties.js';
import { readSettings } from '../src/settings/read.js';

describe('properties', () => {
  it.each([
    's0.t0.local.workgroup.size=16,8',
    ' -Ds0.t0.Local.Workgroup.Size = 16 x 8 ;',
    's0.t0.local.dims=1;s0.t0.local.dims=16, 8,1',
  ])('reads %j', (text) => expect(parseProperties(text)).toEqual(new Map([['s0.t0', { localWork: [16, 8, 1] }]])));

  it.each([
    ['s0.t0.devise=0:0', 'Did you mean -Ds0.t0.device?'],
    ['f.global.size=4', 'Did you mean -Df.global.dims?'],
    ['s0.t0.device', 'needs a value'],
    ['s0.t0.local.dims=0', 'whole numbers from 1'],
    ['s0.t0.global.dims=1,000', 'whole numbers from 1'],
    ['s0.t0.global.dims=1,2,3,4', 'one to three'],
    ['tornado.fullDebug=true', 'Only devices and grid sizes'],
  ])('refuses %s', (text, message) => expect(() => parseProperties(text)).toThrow(message));
});

it.each([
  [{ SQUALL_EA: 'maybe' }, "SQUALL_EA must be 1 or 0, not 'maybe'"],
  [{ SQUALL_ENABLE_PROFILER: 'consol' }, 'Did you mean console?'],
  [{ SQUALL_DUMP_PROFILER: 'app.ts' }, 'app.ts is a program'],
  [{ SQUALL_DUMP_PROFILER: 'absent/profile.json' }, 'no such folder'],
  [{ SQUALL_IGV_FILE: tmpdir() }, 'is a folder'],
])('refuses %j', (variables, message) => expect(() => readSettings(variables)).toThrow(message));

it('the manual names every option, and its variable', () => {
  const page = readFileSync(new URL('../../../docs/command.md', import.meta.url), 'utf8');
  for (const name of OPTION_NAMES) expect(page).toMatch(new RegExp(`--${name}\\b.*\`${variableOf(name)}\``));
});

it.each([
  ['linux', [], {}, 'wasm'],
  ['linux', ['NVIDIA Corporation AD104'], { llvm: 'libLLVM.so' }, 'wasm llvm ptx'],
  ['linux', [], { cuda: 'libcuda.so.1', opencl: 'nvidia.icd' }, 'wasm ptx opencl'],
  ['linux', ['Advanced Micro Devices, Inc. Navi 31', 'ASPEED Graphics'], {}, 'wasm spirv'],
  ['win32', ['Intel Corporation Iris Xe'], {}, 'wasm spirv'],
  ['darwin', ['AMD Radeon Pro 5500M'], {}, 'wasm metal'],
] as const)('on %s with %j and %j, the installer suggests %s', (platform, gpus, drivers, backends) => {
  expect([...recommend({ platform, gpus, drivers }).keys()].join(' ')).toBe(backends);
});
