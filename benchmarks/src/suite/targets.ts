/** What the CPU backends aim for, and how a report stands against that. */
import { lowest, scalingShares } from './comparisons.js';
import { timingOf, type SuiteReport } from './report.js';
import { against, judge, leastOf, meanOf, type Standing, type Target } from './standings.js';

const SCALING_CORES = 16;
const WASM_THREADS = 2;

const all = (): boolean => true;
const onTwoThreads = ({ threads }: SuiteReport): string | false =>
  threads !== WASM_THREADS && `needs ${WASM_THREADS} threads`;

const TARGETS: readonly Target[] = [
  {
    measure: 'against Numba, geometric mean',
    ...against('llvm', ['numba'], meanOf),
    covers: all,
    bound: ['≥', 2, '×'],
  },
  {
    measure: 'against Numba, without the matrix products',
    ...against('llvm', ['numba'], meanOf),
    covers: ({ matrixProduct }) => !matrixProduct,
    bound: ['≥', 1.5, '×'],
  },
  { measure: 'against Numba, lowest', ...against('llvm', ['numba'], leastOf), covers: all, bound: ['≥', 0.9, '×'] },
  ...['sgemm', 'dgemm'].map((product): Target => ({
    measure: `${product}, share of OpenBLAS's speed`,
    ...against('llvm', ['openblas'], leastOf),
    covers: ({ name }) => name === product,
    bound: ['≥', 0.7, '%'],
  })),
  {
    measure: 'share of ideal scaling, lowest',
    device: 'llvm',
    peers: [],
    covers: ({ computeBound }) => computeBound === true,
    bound: ['≥', 0.8, '%'],
    figure(rows, { machine: { physicalCores } }) {
      const shares = physicalCores > 1 ? scalingShares(rows, 'llvm', physicalCores) : [];
      if (shares.length === 0) return undefined;
      const { value, benchmark } = lowest(shares);
      return { value, detail: `${benchmark}, ${physicalCores} cores` };
    },
    caveat: ({ machine }) => machine.logicalCores < SCALING_CORES && `needs ${SCALING_CORES} cores`,
  },
  {
    measure: "first call, against Numba's time",
    device: 'llvm',
    peers: ['numba'],
    covers: () => false,
    bound: ['≤', 0.3, '×'],
    figure(_, { firstCalls }) {
      const [own, theirs] = [timingOf(firstCalls?.llvm), timingOf(firstCalls?.numba)];
      return own && theirs && { value: own.totalMs / theirs.totalMs };
    },
  },
  {
    measure: 'against Node, geometric mean',
    ...against('wasm', ['node'], meanOf),
    covers: all,
    bound: ['≥', 3, '×'],
    caveat: onTwoThreads,
  },
  {
    measure: "against gpu.js's faster mode, lowest",
    ...against('wasm', ['gpujs-cpu', 'gpujs-webasm'], leastOf),
    covers: all,
    bound: ['>', 1, '×'],
    caveat: onTwoThreads,
  },
];

export const standings = (report: SuiteReport): Standing[] => judge(TARGETS, report, 'cpu');
