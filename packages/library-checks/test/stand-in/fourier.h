#pragma once

#include <cufftXt.h>

#include <complex>

#include "common.h"

namespace fourier {

struct Plan {
  int64_t rows, columns, batch;
  cudaDataType from, to;
  cudaStream_t stream;
  void* workArea;
};

constexpr size_t kWorkBytes = 100;
inline std::map<cufftHandle, Plan> plans;

inline bool isReal(cudaDataType type) { return type == CUDA_R_32F || type == CUDA_R_64F; }

// By the sum that defines it.
inline void transform(const Plan& plan, void* input, void* output, int direction) {
  const auto [rows, columns, batch, from, to, stream, workArea] = plan;
  const cudaDataType part = from == CUDA_R_32F || from == CUDA_C_32F ? CUDA_R_32F : CUDA_R_64F;
  const int64_t inWidth = isReal(to) ? columns / 2 + 1 : columns, outWidth = isReal(from) ? columns / 2 + 1 : columns;
  const Floats in{input, part}, out{output, part};
  std::vector<std::complex<double>> sums(batch * rows * outWidth);
  for (size_t cell = 0; cell < sums.size(); ++cell) {
    const int64_t u = cell / outWidth % rows, v = cell % outWidth, first = cell / outWidth / rows * rows * inWidth;
    for (int64_t at = first; at < first + rows * inWidth; ++at) {
      const int64_t y = (at - first) / inWidth, x = at % inWidth;
      const auto value = isReal(from) ? in[at] : std::complex(in[2 * at], in[2 * at + 1]);
      const double turns = double(u * y % rows) / rows + double(v * x % columns) / columns;
      const double copies = isReal(to) && x > 0 && 2 * x != columns ? 2 : 1;
      sums[cell] += value * std::polar(copies, direction * 2 * M_PI * turns);
    }
  }
  if (rows == 1) std::memset(workArea, 0xff, kWorkBytes);
  if (isReal(to)) in.set(0, NAN);
  for (size_t cell = 0; cell < sums.size(); ++cell) {
    out.set(isReal(to) ? cell : 2 * cell, sums[cell].real());
    if (!isReal(to)) out.set(2 * cell + 1, sums[cell].imag());
  }
}

}  // namespace fourier

cufftResult cufftCreate(cufftHandle* handle) {
  static cufftHandle last = 0;
  return fails(__func__) ? CUFFT_ALLOC_FAILED : (*handle = ++last, CUFFT_SUCCESS);
}
cufftResult cufftDestroy(cufftHandle handle) { return fourier::plans.erase(handle), CUFFT_SUCCESS; }
cufftResult cufftSetAutoAllocation(cufftHandle, int) { return CUFFT_SUCCESS; }
cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  return fourier::plans.at(handle).stream = stream, CUFFT_SUCCESS;
}
cufftResult cufftSetWorkArea(cufftHandle handle, void* area) {
  return fourier::plans.at(handle).workArea = area, CUFFT_SUCCESS;
}

cufftResult cufftXtMakePlanMany(cufftHandle handle, int rank, long long* shape, long long*, long long, long long,
                                cudaDataType from, long long*, long long, long long, cudaDataType to, long long batch,
                                size_t* workBytes, cudaDataType) {
  if (fails(__func__)) return CUFFT_MISSING_DEPENDENCY;
  fourier::plans[handle] = {rank == 2 ? shape[0] : 1, shape[rank - 1], batch, from, to, nullptr, nullptr};
  return *workBytes = rank == 1 ? fourier::kWorkBytes : 0, CUFFT_SUCCESS;
}

cufftResult cufftXtExec(cufftHandle handle, void* input, void* output, int direction) {
  const fourier::Plan plan = fourier::plans.at(handle);
  // As cuFFT does in two dimensions, even if it has asked for no area.
  if (plan.workArea == input) return CUFFT_EXEC_FAILED;
  enqueue(plan.stream, [=] { fourier::transform(plan, input, output, direction); });
  return CUFFT_SUCCESS;
}
