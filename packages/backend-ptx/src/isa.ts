/** Which instructions a device has, and what a module must declare in order to use them. */
import type { AtomicOperator, ElementType, FloatType, KernelModule, PureKind, Target } from '@squall/backend-sdk';

interface Level {
  readonly sm: number;
  /** The version of PTX. */
  readonly version: number;
  /** The first release of CUDA whose driver takes that version. */
  readonly cuda: number;
}

const LEVELS = {
  base: { sm: 50, version: 4.0, cuda: 6 },
  shuffle: { sm: 50, version: 6.0, cuda: 9 },
  atomicAddF64: { sm: 60, version: 5.0, cuda: 8 },
  manyParams: { sm: 70, version: 8.1, cuda: 12.1 },
  tanh: { sm: 75, version: 7.0, cuda: 11 },
  nanExtrema: { sm: 80, version: 7.0, cuda: 11 },
  matrices: { sm: 80, version: 7.0, cuda: 11 },
  matricesFp8: { sm: 89, version: 8.4, cuda: 12.4 },
  matricesF64: { sm: 90, version: 7.8, cuda: 11.8 },
} satisfies Record<string, Level>;

export type Feature = keyof typeof LEVELS;

/** Of an instruction that `EMBED_PTX` has made. */
export function featureOf(instruction: string): Feature {
  if (/\.e\dm\d/.test(instruction)) return 'matricesFp8';
  return instruction.includes('.f64') ? 'matricesF64' : 'matrices';
}

const APPROXIMATED: readonly PureKind[] = ['sin', 'cos', 'tan', 'exp', 'ln', 'log2', 'log10'];

function has({ architecture, features }: Target, feature: Feature): boolean {
  const driver = features.find((name) => name.startsWith('cuda-'));
  const cuda = driver ? parseFloat(driver.slice('cuda-'.length)) : Infinity;
  return parseInt(architecture.slice('sm_'.length)) >= LEVELS[feature].sm && cuda >= LEVELS[feature].cuda;
}

/** What a kernel's parameters may take without `manyParams`. */
export const USUAL_PARAM_BYTES = 4096;

export const maxParamBytes = (target: Target): number => (has(target, 'manyParams') ? 32764 : USUAL_PARAM_BYTES);

export function hasFloatOp(
  kind: PureKind,
  type: FloatType,
  target: Target,
  precision: KernelModule['precision'],
): boolean {
  const fast = precision === 'fast';
  if (kind === 'min' || kind === 'max') return fast || (type === 'f32' && has(target, 'nanExtrema'));
  if (type === 'f64') return false;
  if (kind === 'exp' && has(target, 'nanExtrema')) return true;
  return kind === 'rsqrt' || (fast && (kind === 'tanh' ? has(target, 'tanh') : APPROXIMATED.includes(kind)));
}

export function hasAtomic(
  operator: AtomicOperator,
  element: ElementType,
  target: Target,
  precision: KernelModule['precision'],
): boolean {
  if (operator === 'load') return true;
  // The f32 addition flushes subnormals.
  if (element === 'f32') return operator === 'add' && precision !== 'exact';
  if (element === 'f64') return operator === 'add' && has(target, 'atomicAddF64');
  return operator !== 'mul' && /32|64/.test(element);
}

/** Asks for no more than the code uses, so that old cards and old drivers take it. */
export function moduleHeader(used: ReadonlySet<Feature>): string {
  const levels = [LEVELS.base, ...[...used].map((feature) => LEVELS[feature])];
  const version = Math.max(...levels.map((level) => level.version));
  const sm = Math.max(...levels.map((level) => level.sm));
  return `.version ${version.toFixed(1)}\n.target sm_${sm}\n.address_size 64\n`;
}
