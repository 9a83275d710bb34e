// A product of halves on tensor cores, fed by asynchronous copies. The kernel is in groups/tensor-core-product.ts.
import { accelerate, DeviceArray, devices, HalfArray, KernelContext } from '@squall/api';
import { tensorCoreProduct, tilingFor } from './groups/tensor-core-product.js';
import { productOf } from './support/product.js';
import { randomFloats } from './support/random.js';
import { HALF_TOLERANCE, verify } from './support/verify.js';

const n = 256;
const [a, b, c] = [HalfArray.from(randomFloats(n * n)), HalfArray.from(randomFloats(n * n)), new HalfArray(n * n)];

// An array that names no device goes to the default one, whose local memory decides the tiling.
using probe = DeviceArray.zeros(Float32Array, 1);
const device = devices().find(({ id }) => id === probe.device)!;
const { multiply, gridFor } = tensorCoreProduct(tilingFor(device));
await accelerate(multiply, { device, grid: gridFor(n) })(new KernelContext(), a, b, c, n);

verify(c.toFloat32Array(), productOf(a.toFloat32Array(), b.toFloat32Array(), n), HALF_TOLERANCE);
console.log(`Multiplied two ${n} × ${n} matrices of halves on ${device.id}: verified against Node`);
