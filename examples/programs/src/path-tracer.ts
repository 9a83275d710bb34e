// A path tracer made of ordinary classes: vectors, rays, spheres and a tree of boxes. It draws with Math.random().
import { accelerate } from '@squall/api';
import { Bvh } from './path-tracer/bvh.js';
import { Camera } from './path-tracer/camera.js';
import { render } from './path-tracer/render.js';
import { marbles } from './path-tracer/scene.js';
import { Vec3 } from './path-tracer/vec3.js';
import { checkWithin } from './support/check.js';
import { runBothWays } from './support/measure.js';
import { readOptions } from './support/options.js';
import { writePicture } from './support/pictures.js';

const { width, samples, spheres, out } = readOptions({ width: 640, samples: 16, spheres: 500, out: 'marbles.png' });
const height = Math.ceil((9 * width) / 16);
const scene = new Bvh(marbles(spheres));
const camera = new Camera(new Vec3(2, 2.4, 9), new Vec3(0, 0.7, 0), 4.4, 0.06);
const newLight = () => new Float32Array(3 * width * height);

console.log(`Path tracer: ${width}×${height} pixels of ${samples} samples`);
const makeArgs = (): Parameters<typeof render> => [scene, camera, newLight(), width, samples];
const { squall, node } = await runBothWays(render, makeArgs, { seed: 1 });
const [light, inNode, again] = [squall.args[2], node.args[2], newLight()];
await writePicture(out, { data: Uint8ClampedArray.from(light, (value) => 255 * value ** (1 / 2.2)), width, height });

// Node draws other numbers. So its picture may differ as much as another seed's does, and in no one direction.
await accelerate(render, { seed: 2 })(scene, camera, again, width, samples);
const total = (term: (value: number, i: number) => number): number => light.reduce((sum, x, i) => sum + term(x, i), 0);
const noiseBeside = (other: Float32Array): number => total((value, i) => Math.abs(value - other[i]));
checkWithin(
  1.2,
  noiseBeside(inNode) / noiseBeside(again),
  "the distance to Node's picture over that to another seed's",
);
const spread = Math.sqrt(3 * total((value, i) => (value - inNode[i]) ** 2));
checkWithin(6, Math.abs(total((value, i) => value - inNode[i])) / spread, 'the bias, in standard errors,');
