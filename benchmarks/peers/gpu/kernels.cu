// The loops of src/suite/kernels, with a thread for each iteration of the parallel ones. direct.py launches them.
#define KERNEL extern "C" __global__ void

template <typename T>
using Input = const T* __restrict__;
template <typename T>
using Output = T* __restrict__;
using In = Input<float>;
using Out = Output<float>;

constexpr int kBlockSize = 256;

__device__ int threadX() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int threadY() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ int threadZ() { return blockIdx.z * blockDim.z + threadIdx.z; }

KERNEL saxpy(float alpha, In x, Out y, int n) {
  const int i = threadX();
  if (i < n) y[i] = alpha * x[i] + y[i];
}

// Every thread of the block must call it.
__device__ void addToTotal(float term, double* total) {
  __shared__ float tree[kBlockSize];
  tree[threadIdx.x] = term;
  for (int half = kBlockSize / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) tree[threadIdx.x] += tree[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, static_cast<double>(tree[0]));
}

KERNEL sum(In x, double* total, int n) {
  const int i = threadX();
  addToTotal(i < n ? x[i] : 0, total);
}

KERNEL dot(In x, In y, double* total, int n) {
  const int i = threadX();
  addToTotal(i < n ? x[i] * y[i] : 0, total);
}

KERNEL histogram(Input<unsigned char> values, int* bins, int n) {
  const int i = threadX();
  if (i < n) atomicAdd(&bins[values[i]], 1);
}

#define CHAIN_MAP(name, value)      \
  KERNEL name(In x, Out y, int n) { \
    const int i = threadX();        \
    if (i < n) y[i] = value;        \
  }
CHAIN_MAP(chainScale, x[i] * 1.5f)
CHAIN_MAP(chainShift, y[i] + 0.25f)
CHAIN_MAP(chainAbs, fabsf(y[i]))
CHAIN_MAP(chainSqrt, sqrtf(y[i]))
CHAIN_MAP(chainMultiply, y[i] * x[i])

KERNEL addImage(In a, In b, Out out, int width, int height) {
  const int x = threadX(), y = threadY();
  const int at = y * 4 * width + x;
  if (x < 4 * width && y < height) out[at] = a[at] + b[at];
}

KERNEL stencil(In cells, Out out, int n) {
  const int x = threadX() + 1, y = threadY() + 1, z = threadZ() + 1;
  if (x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  float total = 0;
  for (int dz = -1; dz <= 1; dz++) {
    for (int dy = -1; dy <= 1; dy++) {
      for (int dx = -1; dx <= 1; dx++) total += cells[((z + dz) * n + y + dy) * n + x + dx];
    }
  }
  out[(z * n + y) * n + x] = total / 27;
}

KERNEL convolvearray(In input, In filter, Out out, int width, int height, int taps) {
  const int x = threadX(), y = threadY();
  if (x >= width || y >= height) return;
  float total = 0;
  for (int v = 0; v < taps; v++) {
    for (int u = 0; u < taps; u++) total += filter[v * taps + u] * input[(y + v) * (width + taps - 1) + x + u];
  }
  out[y * width + x] = total;
}

KERNEL convolveimage(In input, In filter, Out out, int width, int height, int filterWidth, int filterHeight) {
  const int x = threadX(), y = threadY();
  if (x >= width || y >= height) return;
  float total = 0;
  for (int v = 0; v < filterHeight; v++) {
    for (int u = 0; u < filterWidth; u++) {
      const int column = x + u - (filterWidth >> 1), row = y + v - (filterHeight >> 1);
      if (column >= 0 && column < width && row >= 0 && row < height)
        total += filter[v * filterWidth + u] * input[row * width + column];
    }
  }
  out[y * width + x] = total;
}

KERNEL blurFilter(Input<unsigned char> planes, In filter, Output<unsigned char> out, int width, int height, int taps) {
  const int x = threadX(), y = threadY(), plane = threadZ();
  if (x >= width || y >= height) return;
  float total = 0;
  for (int v = 0; v < taps; v++) {
    for (int u = 0; u < taps; u++) {
      const int row = min(max(y + v - (taps >> 1), 0), height - 1);
      const int column = min(max(x + u - (taps >> 1), 0), width - 1);
      total += filter[v * taps + u] * planes[(plane * height + row) * width + column];
    }
  }
  out[(plane * height + y) * width + x] = static_cast<int>(total);
}

__device__ int colourOf(int state) {
  switch (state) {
    case 1: return 0x808080;
    case -1: return 0x000000;
    case -2: return 0xff0000;
    case -3: return 0x00ff00;
    case -4: return 0x0000ff;
    case -5: return 0xffff00;
    default: return 0xff8080;
  }
}

KERNEL renderTrack(Input<int> states, Output<unsigned char> rgb, int width, int height) {
  const int x = threadX(), y = threadY();
  if (x >= width || y >= height) return;
  const int at = y * width + x;
  const int colour = colourOf(states[at]);
  rgb[3 * at] = colour >> 16;
  rgb[3 * at + 1] = (colour >> 8) & 255;
  rgb[3 * at + 2] = colour & 255;
}

KERNEL mandelbrot(Output<int> counts, int n, int limit) {
  const int x = threadX(), y = threadY();
  if (x >= n || y >= n) return;
  const double cr = 2.0 * x / n - 1.5, ci = 2.0 * y / n - 1;
  double zr = 0, zi = 0;
  int count = 0;
  for (; count < limit && zr * zr + zi * zi <= 4; count++) {
    const double next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
  }
  counts[y * n + x] = count;
}

__device__ float normal(float d) {
  const float k = 1 / (1 + 0.2316419f * fabsf(d));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.3989422804f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

KERNEL blackscholes(In spot, In strike, In years, Out call, Out put, float rate, float volatility, int n) {
  const int i = threadX();
  if (i >= n) return;
  const float spread = volatility * sqrtf(years[i]);
  const float d1 = (logf(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  const float n1 = normal(d1), n2 = normal(d1 - spread);
  const float discounted = strike[i] * expf(-rate * years[i]);
  call[i] = spot[i] * n1 - discounted * n2;
  put[i] = discounted * (1 - n2) - spot[i] * (1 - n1);
}

KERNEL montecarlo(Input<int> seeds, Out estimates, int points, int n) {
  const int i = threadX();
  if (i >= n) return;
  unsigned state = seeds[i];
  int hits = 0;
  for (int point = 0; point < points; point++) {
    state = state * 1664525 + 1013904223;
    const float x = (state >> 8) / 16777216.0f;
    state = state * 1664525 + 1013904223;
    const float y = (state >> 8) / 16777216.0f;
    if (x * x + y * y <= 1) hits++;
  }
  estimates[i] = 4.0f * hits / points;
}

KERNEL euler(Input<long long> powers, Output<int> found, int n) {
  const int a = threadX(), e = threadY();
  if (a >= n || e >= n) return;
  int solution = -1;
  for (int b = a; b < n; b++) {
    for (int c = b; c < n; c++) {
      for (int d = c; d < n; d++) {
        if (powers[a] + powers[b] + powers[c] + powers[d] == powers[e]) solution = (b * n + c) * n + d;
      }
    }
  }
  found[e * n + a] = solution;
}

// Squall may compute 1 / Math.sqrt(x) in one operation, so this does.
KERNEL nbody(In bodies, Out velocities, Out moved, int n, float dt) {
  const int i = threadX();
  if (i >= n) return;
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    const float dx = bodies[4 * j] - bodies[4 * i];
    const float dy = bodies[4 * j + 1] - bodies[4 * i + 1];
    const float dz = bodies[4 * j + 2] - bodies[4 * i + 2];
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    const float pull = bodies[4 * j + 3] * inverse * inverse * inverse;
    ax += pull * dx;
    ay += pull * dy;
    az += pull * dz;
  }
  velocities[3 * i] += ax * dt;
  velocities[3 * i + 1] += ay * dt;
  velocities[3 * i + 2] += az * dt;
  for (int axis = 0; axis < 3; axis++) moved[3 * i + axis] = bodies[4 * i + axis] + velocities[3 * i + axis] * dt;
}

KERNEL dft(In real, In imaginary, Out outReal, Out outImaginary, int n) {
  const int k = threadX();
  if (k >= n) return;
  float sumReal = 0, sumImaginary = 0;
  for (int t = 0; t < n; t++) {
    float sine, cosine;
    sincosf(6.283185307f * t * k / n, &sine, &cosine);
    sumReal += real[t] * cosine + imaginary[t] * sine;
    sumImaginary += imaginary[t] * cosine - real[t] * sine;
  }
  outReal[k] = sumReal;
  outImaginary[k] = sumImaginary;
}

KERNEL matvec(In matrix, In x, Out y, int rows, int columns) {
  const int i = threadX();
  if (i >= rows) return;
  float total = 0;
  for (int j = 0; j < columns; j++) total += matrix[i * columns + j] * x[j];
  y[i] = total;
}

KERNEL spmv(Input<int> starts, Input<int> columns, In values, In x, Out y, int rows) {
  const int i = threadX();
  if (i >= rows) return;
  float total = 0;
  for (int at = starts[i]; at < starts[i + 1]; at++) total += values[at] * x[columns[at]];
  y[i] = total;
}

KERNEL softmax(In x, Out out, int rows, int columns) {
  const int i = threadX();
  if (i >= rows) return;
  float largest = x[i * columns];
  for (int j = 0; j < columns; j++) largest = fmaxf(largest, x[i * columns + j]);
  float total = 0;
  for (int j = 0; j < columns; j++) {
    out[i * columns + j] = expf(x[i * columns + j] - largest);
    total += out[i * columns + j];
  }
  for (int j = 0; j < columns; j++) out[i * columns + j] /= total;
}

KERNEL layernorm(In x, In gain, In bias, Out out, int rows, int columns) {
  const int i = threadX();
  if (i >= rows) return;
  float total = 0;
  for (int j = 0; j < columns; j++) total += x[i * columns + j];
  const float mean = total / columns;
  float squares = 0;
  for (int j = 0; j < columns; j++) {
    const float deviation = x[i * columns + j] - mean;
    squares += deviation * deviation;
  }
  const float scale = rsqrtf(squares / columns + 1e-5f);
  for (int j = 0; j < columns; j++) out[i * columns + j] = (x[i * columns + j] - mean) * scale * gain[j] + bias[j];
}

KERNEL transpose(In matrix, Out out, int rows, int columns) {
  const int j = threadX(), i = threadY();
  if (i < rows && j < columns) out[j * rows + i] = matrix[i * columns + j];
}

// NVRTC may find no cuda_fp16.h, and these two conversions are all that is needed of it.
struct Half {
  unsigned short bits;

  __device__ Half(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }

  __device__ operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
};

#define PRODUCT(name, Element, Total, left, right)                                          \
  KERNEL name(Input<Element> a, Input<Element> b, Output<Element> c, int m, int n, int k) { \
    const int j = threadX(), i = threadY();                                                 \
    if (i >= m || j >= n) return;                                                           \
    Total total = 0;                                                                        \
    for (int p = 0; p < k; p++) total += left * right;                                      \
    c[i * n + j] = total;                                                                   \
  }
PRODUCT(sgemm, float, float, a[i * k + p], b[p * n + j])
PRODUCT(dgemm, double, double, a[i * k + p], b[p * n + j])
PRODUCT(hgemm, Half, float, a[i * k + p], b[p * n + j])
PRODUCT(sgemmTransposedA, float, float, a[p * m + i], b[p * n + j])
PRODUCT(sgemmTransposedB, float, float, a[i * k + p], b[j * k + p])
