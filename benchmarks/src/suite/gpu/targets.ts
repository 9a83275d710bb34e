/** What the GPU backends aim for, in the kernel's time. */
import { elementsOf } from '../benchmark.js';
import { BENCHMARKS } from '../catalogue.js';
import { copyShares } from '../comparisons.js';
import { timingOf, type SuiteReport } from '../report.js';
import { against, judge, leastOf, meanOf, type Standing, type Target } from '../standings.js';

const DEVICE = 'ptx';
const BANDWIDTH_BOUND = ['saxpy', 'sum', 'dot', 'matvec', 'softmax', 'layernorm', 'transpose', 'histogram'];
/** The least share of cuBLAS's speed. */
const PRODUCTS = {
  sgemm: 0.85,
  sgemmRagged: 0.7,
  sgemmTransposedA: 0.7,
  sgemmTransposedB: 0.7,
  dgemm: 0.65,
  hgemm: 0.5,
};

const only = (wanted: string): Pick<Target, 'covers' | 'withExtras'> => ({
  covers: ({ name }) => name === wanted,
  withExtras: true,
});

const againstLibrary = (name: string, library: string, bound: Target['bound']): Target => ({
  measure: `${name}, against ${library}`,
  ...against(DEVICE, ['library'], leastOf),
  ...only(name),
  bound,
});

const againstCopy = (name: string, share: number): Target => ({
  measure: `${name}, share of copy bandwidth`,
  device: DEVICE,
  peers: [],
  ...only(name),
  bound: ['≥', share, '%'],
  figure: (rows, { gpu }) => {
    const shares = gpu?.copyBytesPerMs ? copyShares(rows, DEVICE, gpu.copyBytesPerMs) : [];
    return shares.length > 0 ? leastOf(shares) : undefined;
  },
});

const CHAIN_PASSES: Target = {
  measure: 'chain, passes over its data',
  device: DEVICE,
  peers: [],
  ...only('chain'),
  bound: ['≤', 1, '×'],
  figure([row]) {
    const moved = timingOf(row?.outcomes[DEVICE])?.kernelBytes;
    return moved && row.work ? { value: Math.round(moved / row.work.bytes) } : undefined;
  },
};

const OF_THE_FIFTEEN: Target['covers'] = ({ group }) => group === 'tornado';

const F32_WORK = BENCHMARKS.filter(({ problem }) =>
  problem('tiny').args.some((arg) => typeof arg !== 'number' && elementsOf(arg) instanceof Float32Array),
).map(({ name }) => name);

const TARGETS: readonly Target[] = [
  ...BANDWIDTH_BOUND.flatMap((name) => [
    againstLibrary(name, 'the fastest library', ['≥', 0.97, '%']),
    againstCopy(name, name === 'histogram' ? 0.45 : 0.8),
  ]),
  againstLibrary('scan', 'the fastest library', ['≥', 0.9, '%']),
  ...Object.entries(PRODUCTS).map(([name, share]) => againstLibrary(name, 'cuBLAS', ['≥', share, '%'])),
  CHAIN_PASSES,
  againstCopy('chain', 0.8),
  againstLibrary('chain', 'PyTorch eager', ['≥', 8, '×']),
  {
    measure: 'the fifteen against direct CUDA C, geometric mean',
    ...against(DEVICE, ['cuda-c'], meanOf),
    covers: OF_THE_FIFTEEN,
    bound: ['≥', 1.5, '×'],
  },
  {
    measure: 'the fifteen against direct CUDA C, lowest',
    ...against(DEVICE, ['cuda-c'], leastOf),
    covers: OF_THE_FIFTEEN,
    bound: ['≥', 0.95, '×'],
  },
  ...['cuda', 'opencl', 'spirv'].map((device): Target => ({
    measure: `against \`${DEVICE}\` on the f32 work, geometric mean`,
    ...against(device, [DEVICE], meanOf),
    covers: ({ name }) => F32_WORK.includes(name),
    bound: ['≥', 0.85, '×'],
  })),
];

const onHopper = ({ gpu }: SuiteReport): string | false => !/\bH[12]00\b/.test(gpu!.card) && 'needs an H100 or H200';

export const gpuStandings = (report: SuiteReport): Standing[] =>
  judge(
    TARGETS.map((target) => ({ ...target, caveat: onHopper })),
    report,
    'gpu',
  );
