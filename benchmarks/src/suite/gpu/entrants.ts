import { fileURLToPath } from 'node:url';
import { nodeProgram, type Program } from '../../run-program.js';
import type { Contender } from '../report.js';

export interface Entrant extends Pick<Contender, 'name' | 'kind'> {
  /** It speaks as `protocol.ts` describes. */
  readonly program: Program;
}

/** Each one's script in `peers/gpu`. */
export const GPU_PEERS: Readonly<Record<string, string>> = {
  'cuda-c': 'run_cuda_c.py',
  'numba-cuda': 'run_numba.py',
  library: 'run_libraries.py',
};

export const peerEntrant = (name: string): Entrant => ({
  name,
  kind: 'peer',
  program: {
    command: process.env.PYTHON || 'python3',
    args: [fileURLToPath(new URL(`../../../peers/gpu/${GPU_PEERS[name]}`, import.meta.url))],
    // Idle threads would spin while another contender is timed.
    env: { OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' },
  },
});

export function deviceEntrant(selector: string): Entrant {
  // Starting the drivers of the other backends would take seconds.
  const backend = /^(?!(?:gpu|cpu|accelerator)$)[a-z][^:]*/.exec(selector)?.[0];
  const { command, args } = nodeProgram(new URL('../programs/gpu-device.js', import.meta.url), selector);
  const program = { command, args: ['--expose-gc', ...args], env: backend ? { SQUALL_BACKENDS: backend } : {} };
  return { name: selector, kind: 'device', program };
}
