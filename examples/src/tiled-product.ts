// A matrix product through tiles in local memory. The kernel is in groups/tiled-product.ts.
import { accelerate, KernelContext } from '@squall/api';
import { tiledGrid, tiledProduct } from './groups/tiled-product.js';
import { productOf } from './support/product.js';
import { randomFloats } from './support/random.js';
import { SUM_TOLERANCE, verify } from './support/verify.js';

const n = 200;
const [a, b, c] = [randomFloats(n * n), randomFloats(n * n), new Float32Array(n * n)];

const multiply = accelerate(tiledProduct, { grid: tiledGrid(n) });
await multiply(new KernelContext(), a, b, c, n);

verify(c, productOf(a, b, n), SUM_TOLERANCE);
console.log(`Multiplied two ${n} × ${n} matrices on ${multiply.profile?.device}: verified against Node`);
