// What cuBLAS and cuBLASLt share. A test checks it against cublas_api.h.
#pragma once

#include "library/cuda_types.h"

namespace squall::cublas {

constexpr int CUBLAS_STATUS_ALLOC_FAILED = 3;
constexpr int CUBLAS_STATUS_ARCH_MISMATCH = 8;
constexpr int CUBLAS_STATUS_NOT_SUPPORTED = 15;

constexpr int CUBLAS_OP_N = 0;
constexpr int CUBLAS_OP_T = 1;

// What NVIDIA recommends for Hopper, which wants the most.
constexpr size_t kWorkspaceBytes = size_t{32} << 20;

inline ErrorCode codeOf(int status) {
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) return ErrorCode::DeviceLimit;
  return status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::OutOfMemory : ErrorCode::DriverFailure;
}

}  // namespace squall::cublas
