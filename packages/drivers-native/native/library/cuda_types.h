// The element types that NVIDIA's libraries share. A test checks them against library_types.h.
#pragma once

#include "library/provider.h"

namespace squall {

constexpr int CUDA_R_32F = 0;
constexpr int CUDA_R_64F = 1;
constexpr int CUDA_R_16F = 2;
constexpr int CUDA_C_32F = 4;
constexpr int CUDA_C_64F = 5;
constexpr int CUDA_R_16BF = 14;
constexpr int CUDA_R_8F_E4M3 = 28;
constexpr int CUDA_R_8F_E5M2 = 29;

inline int cudaTypeOf(const Settings& settings, const std::string& name) {
  return settings.code(name, {{"f32", CUDA_R_32F},
                              {"f64", CUDA_R_64F},
                              {"f16", CUDA_R_16F},
                              {"bf16", CUDA_R_16BF},
                              {"e4m3", CUDA_R_8F_E4M3},
                              {"e5m2", CUDA_R_8F_E5M2}});
}

}  // namespace squall
