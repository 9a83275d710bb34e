// examples/src/groups/tiled-product.ts, line for line.
constexpr int TILE = 16;

extern "C" __global__ void tiledProduct(const float* __restrict__ a, const float* __restrict__ b,
                                        float* __restrict__ c, int n) {
  __shared__ float left[TILE * TILE], right[TILE * TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * blockDim.x + x, row = blockIdx.y * blockDim.y + y;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y * TILE + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    right[y * TILE + x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y * TILE + k] * right[k * TILE + x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}
