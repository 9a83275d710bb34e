// Loops over pixels and voxels.
import { Image2D } from '@squall/api';
import { benchmark, F32 } from '../benchmark.js';
import { unwritten } from '../random.js';

type Image = Image2D<Float32Array>;

/** Each pixel has four channels. */
function addImage(a: Float32Array, b: Float32Array, out: Float32Array, width: number, height: number): void {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      for (let channel = 0; channel < 4; channel++) {
        const at = (y * width + x) * 4 + channel;
        out[at] = a[at] + b[at];
      }
    }
  }
}

/** The mean of the 27 cells around each inner cell of a cube. */
function stencil(cells: Float32Array, out: Float32Array, n: number): void {
  for (let z = 1; z < n - 1; z++) {
    for (let y = 1; y < n - 1; y++) {
      for (let x = 1; x < n - 1; x++) {
        let total = 0;
        for (let dz = -1; dz <= 1; dz++) {
          for (let dy = -1; dy <= 1; dy++) {
            for (let dx = -1; dx <= 1; dx++) total += cells[((z + dz) * n + y + dy) * n + x + dx];
          }
        }
        out[(z * n + y) * n + x] = total / 27;
      }
    }
  }
}

/** The input has a border, so that the filter never leaves it. */
function convolvearray(
  input: Float32Array,
  filter: Float32Array,
  out: Float32Array,
  width: number,
  height: number,
  taps: number,
): void {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      let total = 0;
      for (let v = 0; v < taps; v++) {
        for (let u = 0; u < taps; u++) total += filter[v * taps + u] * input[(y + v) * (width + taps - 1) + x + u];
      }
      out[y * width + x] = total;
    }
  }
}

/** Pixels outside the image count as 0. */
function convolveimage(input: Image, filter: Image, out: Image): void {
  for (let y = 0; y < out.height; y++) {
    for (let x = 0; x < out.width; x++) {
      let total = 0;
      for (let v = 0; v < filter.height; v++) {
        for (let u = 0; u < filter.width; u++) {
          const column = x + u - (filter.width >> 1);
          const row = y + v - (filter.height >> 1);
          if (column >= 0 && column < input.width && row >= 0 && row < input.height)
            total += filter.get(u, v) * input.get(column, row);
        }
      }
      out.set(x, y, total);
    }
  }
}

/** Blurs three planes of bytes. The edges are repeated. */
function blurFilter(
  planes: Uint8Array,
  filter: Float32Array,
  out: Uint8Array,
  width: number,
  height: number,
  taps: number,
): void {
  for (let y = 0; y < height; y++) {
    for (let plane = 0; plane < 3; plane++) {
      for (let x = 0; x < width; x++) {
        let total = 0;
        for (let v = 0; v < taps; v++) {
          for (let u = 0; u < taps; u++) {
            const row = Math.min(Math.max(y + v - (taps >> 1), 0), height - 1);
            const column = Math.min(Math.max(x + u - (taps >> 1), 0), width - 1);
            total += filter[v * taps + u] * planes[(plane * height + row) * width + column];
          }
        }
        out[(plane * height + y) * width + x] = total;
      }
    }
  }
}

/** Colours each pixel by the state in which a camera's tracker left it. */
function renderTrack(states: Int32Array, rgb: Uint8Array, width: number, height: number): void {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const at = y * width + x;
      let colour: number;
      switch (states[at]) {
        case 1:
          colour = 0x808080;
          break;
        case -1:
          colour = 0x000000;
          break;
        case -2:
          colour = 0xff0000;
          break;
        case -3:
          colour = 0x00ff00;
          break;
        case -4:
          colour = 0x0000ff;
          break;
        case -5:
          colour = 0xffff00;
          break;
        default:
          colour = 0xff8080;
      }
      rgb[3 * at] = colour >> 16;
      rgb[3 * at + 1] = (colour >> 8) & 255;
      rgb[3 * at + 2] = colour & 255;
    }
  }
}

/** No array holds floats, so the arithmetic is in f64, for the peers too. */
function mandelbrot(counts: Int32Array, n: number, limit: number): void {
  for (let y = 0; y < n; y++) {
    for (let x = 0; x < n; x++) {
      const cr = (2 * x) / n - 1.5;
      const ci = (2 * y) / n - 1;
      let zr = 0;
      let zi = 0;
      let count = 0;
      for (; count < limit && zr * zr + zi * zi <= 4; count++) {
        const next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
      }
      counts[y * n + x] = count;
    }
  }
}

function gaussian(taps: number): Float32Array {
  const row = Array.from({ length: taps }, (_, at) => Math.exp(-(((at - (taps >> 1)) / (taps / 3)) ** 2)));
  const total = row.reduce((all, weight) => all + weight);
  return Float32Array.from(row.flatMap((a) => row.map((b) => (a * b) / total ** 2)));
}

const TAPS = 5;
const BLUR_TAPS = 9;
const sizes = { tiny: [37, 21], cpu: [2048, 2048], gpu: [8192, 8192] };

export const images = [
  benchmark({
    kernel: addImage,
    group: 'tornado',
    sizes: { ...sizes, cpu: [4096, 2048], gpu: [8192, 4096] },
    args: ([w, h], random) => [random.floats(4 * w * h), random.floats(4 * w * h), unwritten(4 * w * h), w, h],
    tolerance: F32,
  }),
  benchmark({
    kernel: stencil,
    group: 'tornado',
    sizes: { tiny: 11, cpu: 192, gpu: 512 },
    args: (n, random) => [random.floats(n ** 3), random.floats(n ** 3), n],
    // The border of the output keeps its values.
    updated: [1],
    work: (n) => ({ bytes: 4 * (n ** 3 + (n - 2) ** 3) }),
    tolerance: F32,
  }),
  benchmark({
    kernel: convolvearray,
    group: 'tornado',
    sizes,
    args: ([w, h], random) => {
      const input = random.floats((w + TAPS - 1) * (h + TAPS - 1));
      return [input, random.floats(TAPS ** 2), unwritten(w * h), w, h, TAPS];
    },
    tolerance: F32,
  }),
  benchmark({
    kernel: convolveimage,
    group: 'tornado',
    sizes,
    args: ([w, h], random) => [
      new Image2D(random.floats(w * h), w, h),
      new Image2D(random.floats(TAPS ** 2), TAPS, TAPS),
      new Image2D(unwritten(w * h), w, h),
    ],
    tolerance: F32,
  }),
  benchmark({
    kernel: blurFilter,
    group: 'tornado',
    computeBound: true,
    sizes: { ...sizes, cpu: [1024, 768], gpu: [4096, 2048] },
    args: ([w, h], random) => [random.bytes(3 * w * h), gaussian(BLUR_TAPS), random.bytes(3 * w * h), w, h, BLUR_TAPS],
    // A total just short of a whole number is truncated to the one below.
    tolerance: { absolute: 1 },
  }),
  benchmark({
    kernel: renderTrack,
    group: 'tornado',
    sizes: { ...sizes, cpu: [4096, 2048] },
    args: ([w, h], random) => [random.integers(w * h, -5, 2), random.bytes(3 * w * h), w, h],
    tolerance: {},
  }),
  benchmark({
    kernel: mandelbrot,
    group: 'tornado',
    computeBound: true,
    sizes: { tiny: 45, cpu: 1024, gpu: 4096 },
    args: (n) => [new Int32Array(n * n).fill(-1), n, 256],
    tolerance: { strays: 1e-3 },
  }),
];
