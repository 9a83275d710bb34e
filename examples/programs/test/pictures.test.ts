import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp, { type Sharp } from 'sharp';
import { describe, expect, it } from 'vitest';
import { readPicture } from '../src/support/pictures.js';
import { folder, run } from './support.js';

async function pixelsOf(file: string): Promise<(x: number, y: number) => number[]> {
  const { data, width } = await readPicture(join(folder, file));
  return (x, y) => [...data.subarray(3 * (y * width + x), 3 * (y * width + x + 1))];
}

it("the path tracer draws a red ball under a pale sky, as Node's does", async () => {
  expect(await run('path-tracer --width 64 --samples 8 --spheres 40')).toMatch(/^Verified +the bias/m);
  const at = await pixelsOf('marbles.png');
  const [red, green, blue] = at(17, 12);
  expect(red).toBeGreaterThan(1.3 * Math.max(green, blue));
  expect(Math.min(...at(5, 0))).toBeGreaterThan(150);
});

it('the n-body simulation keeps its energy, and draws a blue galaxy to the right of an orange one', async () => {
  expect(await run('n-body --bodies 200 --steps 2')).toMatch(/^Verified +the relative change of energy/m);
  const at = await pixelsOf('galaxies.png');
  const [left, right] = [at(320, 166), at(640, 374)];
  expect([left[0] > left[2], right[2] > right[0], at(900, 40)]).toEqual([true, true, [0, 0, 0]]);
});

describe('the image pipeline', () => {
  /** Dark on the left, and light from column 20. */
  const [width, height] = [41, 23];
  const step = () =>
    sharp(
      Uint8Array.from({ length: width * height }, (_, at) => (at % width < 20 ? 90 : 140)),
      { raw: { width, height, channels: 1 } },
    );

  it("gives Node's pixels for a JPEG", async () => {
    expect(await run('image-pipeline')).toContain("every pixel is Node's");
  });

  it('finds the one edge in a PNG', async () => {
    await step().toFile(join(folder, 'step.png'));
    await run('image-pipeline --input step.png --out step-edges.png');
    const at = await pixelsOf('step-edges.png');
    expect([at(5, 10)[0], at(20, 10)[0] > 200, at(35, 10)[0]]).toEqual([0, true, 0]);
  });

  it.each<[string, (image: Sharp) => Sharp]>([
    ['one grey channel', (image) => image.toColourspace('b-w')],
    ['a palette', (image) => image.png({ palette: true })],
    ['an alpha channel', (image) => image.ensureAlpha()],
    ['an orientation', (image) => image.rotate(-90).withMetadata({ orientation: 6 })],
  ])('reads the same picture from a file with %s', async (_, vary) => {
    await vary(step()).toFile(join(folder, 'varied.png'));
    const at = await pixelsOf('varied.png');
    expect([...at(19, 22), ...at(20, 0)]).toEqual([90, 90, 90, 140, 140, 140]);
  });

  it('names a file that is no picture', async () => {
    writeFileSync(join(folder, 'text.png'), 'text');
    await expect(run('image-pipeline --input text.png')).rejects.toThrow(/Cannot read text.png: .*unsupported/);
  });
});
