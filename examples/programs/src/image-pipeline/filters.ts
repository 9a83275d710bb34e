import { clamp } from '@squall/api';
import type { Picture } from '../support/pictures.js';

/** Beyond an edge, the picture goes on as it is there. */
const greyAt = ({ data, width, height }: Picture, x: number, y: number): number =>
  data[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];

function paint({ data, width, height }: Picture, shade: (x: number, y: number) => number): void {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) data[y * width + x] = shade(x, y);
  }
}

export function toGrey({ data: rgb }: Picture, { data }: Picture): void {
  for (let i = 0; i < data.length; i++) data[i] = (54 * rgb[3 * i] + 183 * rgb[3 * i + 1] + 19 * rgb[3 * i + 2]) >> 8;
}

/** Spreads the greys so that each is about as common as any other. */
export function equalise({ data: from }: Picture, { data: to }: Picture): void {
  const counts = new Uint32Array(256);
  for (const grey of from) counts[grey]++;
  const levels = new Uint8Array(256);
  for (let grey = 0, darker = 0; grey < 256; darker += counts[grey++])
    levels[grey] = Math.floor((255 * (2 * darker + counts[grey])) / (2 * from.length));
  for (let i = 0; i < from.length; i++) to[i] = levels[from[i]];
}

/** Weights that add up to about 2^16. Being whole, they give the same picture on every device. */
export function gaussian(radius: number): Uint16Array {
  const bell = Array.from({ length: 2 * radius + 1 }, (_, at) => Math.exp(-2 * (at / radius - 1) ** 2));
  const total = bell.reduce((sum, weight) => sum + weight);
  return Uint16Array.from(bell, (weight) => Math.round((2 ** 16 * weight) / total));
}

/** One direction of a separable filter. */
export function blur(from: Picture, to: Picture, weights: Uint16Array, direction: 'across' | 'down'): void {
  const radius = weights.length >> 1;
  paint(to, (x, y) => {
    let sum = 2 ** 15;
    for (let k = -radius; k <= radius; k++)
      sum += weights[k + radius] * (direction === 'across' ? greyAt(from, x + k, y) : greyAt(from, x, y + k));
    return sum >> 16;
  });
}

export function sobel(from: Picture, to: Picture): void {
  paint(to, (x, y) => {
    const at = (dx: number, dy: number): number => greyAt(from, x + dx, y + dy);
    const across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    return Math.sqrt(across * across + down * down);
  });
}
