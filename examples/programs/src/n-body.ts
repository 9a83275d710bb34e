// Two galaxies pass each other, and every body pulls on every other. It draws the tails that the tides leave.
import { accelerate, Vector, VectorArray } from '@squall/api';
import { advance, energyOf, orbitalSpeed, type Bodies, type Vectors } from './n-body/physics.js';
import { checkWithin, largestDifference } from './support/check.js';
import { inMs, printLine, runBothWays, timed } from './support/measure.js';
import { readOptions } from './support/options.js';
import { newPicture, writePicture, type Picture } from './support/pictures.js';
import { normal, randomFrom } from './support/random.js';

const TIME_STEP = 0.015;
const DISC_MASS = 0.05;
/** The width of the picture, in radii of a disc. */
const VIEW = 12;
const TINTS = [Vector.of(1, 0.6, 0.3), Vector.of(0.35, 0.6, 1)];

/** Even bodies are one galaxy's and odd ones the other's. The first two are their cores. */
function galaxies(count: number): Bodies {
  const random = randomFrom(7);
  const [positions, velocities] = [0, 1].map(() => new VectorArray(new Float32Array(3 * count), 3));
  const masses = new Float32Array(count).fill((2 * DISC_MASS) / count).fill(1, 0, 2);
  for (let i = 0; i < count; i++) {
    const side = i % 2 ? 1 : -1;
    const [radius, angle] = [i < 2 ? 0 : 0.15 + 0.85 * random(), 2 * Math.PI * random()];
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const inDisc = Vector.of(cos, sin, 0.02 * normal(random)).mul(radius);
    const spin = Vector.of(-sin, cos, 0).mul(orbitalSpeed(1 + DISC_MASS * radius, radius));
    positions.set(i, inDisc.add(Vector.of(2, -1.3, 0).mul(side)));
    velocities.set(i, spin.add(Vector.of(-0.36, 0, 0).mul(side)));
  }
  return { positions, velocities, masses };
}

/** Each body adds a small glow to the pixels around it. */
function draw(positions: Vectors, { data, width, height }: Picture, brightness: number): void {
  const light = new Float32Array(data.length);
  for (let i = 0; i < positions.length; i++) {
    const { x, y } = positions.get(i).mul(width / VIEW);
    const [column, row] = [width / 2 + x, height / 2 - y];
    for (let down = Math.max(Math.round(row) - 3, 0); down < Math.min(row + 3, height); down++) {
      for (let across = Math.max(Math.round(column) - 3, 0); across < Math.min(column + 3, width); across++) {
        const glow = TINTS[i % 2].mul(Math.exp(-((across - column) ** 2 + (down - row) ** 2) / 2));
        for (let channel = 0; channel < 3; channel++) light[3 * (down * width + across) + channel] += glow[channel];
      }
    }
  }
  data.set(light.map((value) => 255 * (1 - Math.exp(-brightness * value))));
}

const { bodies: count, steps, out } = readOptions({ bodies: 8192, steps: 600, out: 'galaxies.png' });

const few = Math.min(count, 1024);
console.log(`N-body: ${few} bodies for 2 steps, and then ${count} for ${steps}`);
const { squall, node } = await runBothWays(advance, (): Parameters<typeof advance> => [galaxies(few), 2, TIME_STEP]);
const error = largestDifference(squall.args[0].velocities.data, node.args[0].velocities.data);
checkWithin(1e-4, error, "the largest difference from Node's velocities");

const [bodies, fastAdvance, fastEnergyOf] = [galaxies(count), accelerate(advance), accelerate(energyOf)];
const before = await fastEnergyOf(bodies);
const { ms } = await timed(() => fastAdvance(bodies, steps, TIME_STEP));
const rate = `${((steps * count ** 2) / ms / 1e6).toPrecision(3)} billion pairs a second`;
printLine('Squall', `${inMs(ms)} on ${fastAdvance.profile!.device}: ${rate}`);
checkWithin(1e-3, Math.abs((await fastEnergyOf(bodies)) / before - 1), 'the relative change of energy');

const picture = newPicture(960, 540, 3);
await accelerate(draw)(bodies.positions, picture, 3000 / count);
await writePicture(out, picture);
