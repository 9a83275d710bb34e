#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

#include "common.h"

struct cublasContext {
  cudaStream_t stream;
};

namespace blas {

struct Layout {
  cudaDataType type;
  int64_t rows, columns, leading;
  int64_t stride = 0;
  int count = 1;

  int64_t place(int64_t matrix, int64_t row, int64_t column, bool isTransposed = false) const {
    if (isTransposed) std::swap(row, column);
    return matrix * stride + column * leading + row;
  }
};

inline Attributes& attributesOf(void* descriptor) { return *static_cast<Attributes*>(descriptor); }
inline Layout& layoutOf(void* descriptor) { return *static_cast<Layout*>(descriptor); }

template <typename Real>
cublasStatus_t gemv(cublasHandle_t handle, cublasOperation_t operation, int m, int n, Real alpha, const Real* a,
                    int lda, const Real* x, Real beta, Real* y) {
  const bool isTransposed = operation == CUBLAS_OP_T;
  enqueue(handle->stream, [=] {
    for (int i = 0; i < (isTransposed ? n : m); ++i) {
      double sum = 0;
      for (int j = 0; j < (isTransposed ? m : n); ++j) sum += a[isTransposed ? i * lda + j : j * lda + i] * x[j];
      y[i] = alpha * sum + (beta == 0 ? 0 : beta * y[i]);
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

constexpr auto kDone = CUBLAS_STATUS_SUCCESS;

}  // namespace blas

const char* cublasGetStatusName(cublasStatus_t) { return "CUBLAS_STATUS_NOT_INITIALIZED"; }
cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return fails("cublasCreate") ? CUBLAS_STATUS_NOT_INITIALIZED : (*handle = new cublasContext, blas::kDone);
}
cublasStatus_t cublasDestroy(cublasHandle_t handle) { return delete handle, blas::kDone; }
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return handle->stream = stream, blas::kDone;
}
cublasStatus_t cublasSetWorkspace(cublasHandle_t, void*, size_t) { return blas::kDone; }

cublasStatus_t cublasSgemv(cublasHandle_t handle, cublasOperation_t operation, int m, int n, const float* alpha,
                           const float* a, int lda, const float* x, int, const float* beta, float* y, int) {
  return blas::gemv(handle, operation, m, n, *alpha, a, lda, x, *beta, y);
}

cublasStatus_t cublasDgemv(cublasHandle_t handle, cublasOperation_t operation, int m, int n, const double* alpha,
                           const double* a, int lda, const double* x, int, const double* beta, double* y, int) {
  return blas::gemv(handle, operation, m, n, *alpha, a, lda, x, *beta, y);
}

const char* cublasLtGetStatusName(cublasStatus_t status) {
  return status == CUBLAS_STATUS_NOT_SUPPORTED ? "CUBLAS_STATUS_NOT_SUPPORTED" : "CUBLAS_STATUS_EXECUTION_FAILED";
}
cublasStatus_t cublasLtCreate(cublasLtHandle_t*) { return blas::kDone; }
cublasStatus_t cublasLtDestroy(cublasLtHandle_t) { return blas::kDone; }

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* operation, cublasComputeType_t, cudaDataType_t scale) {
  *operation = reinterpret_cast<cublasLtMatmulDesc_t>(new Attributes);
  return cublasLtMatmulDescSetAttribute(*operation, CUBLASLT_MATMUL_DESC_SCALE_TYPE, &scale, sizeof scale);
}
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t operation) {
  return delete &blas::attributesOf(operation), blas::kDone;
}
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name,
                                              const void* value, size_t size) {
  return blas::attributesOf(operation).set(name, value, size), blas::kDone;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading) {
  *layout = reinterpret_cast<cublasLtMatrixLayout_t>(new blas::Layout{type, int64_t(rows), int64_t(columns), leading});
  return blas::kDone;
}
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return delete &blas::layoutOf(layout), blas::kDone;
}
cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t name,
                                                const void* value, size_t size) {
  blas::Layout& own = blas::layoutOf(layout);
  if (name == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT && size == sizeof own.count) std::memcpy(&own.count, value, size);
  if (name == CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET && size == sizeof own.stride)
    std::memcpy(&own.stride, value, size);
  return blas::kDone;
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  *preference = reinterpret_cast<cublasLtMatmulPreference_t>(new Attributes);
  const uint32_t all = CUBLASLT_REDUCTION_SCHEME_MASK;
  return blas::attributesOf(*preference).set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &all, sizeof all), blas::kDone;
}
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return delete &blas::attributesOf(preference), blas::kDone;
}
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t name, const void* value,
                                                    size_t size) {
  return blas::attributesOf(preference).set(name, value, size), blas::kDone;
}

// FP8 needs the first factor transposed, and the second not.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatmulPreference_t preference, int,
                                              cublasLtMatmulHeuristicResult_t found[], int* count) {
  const Attributes& how = blas::attributesOf(operation);
  const bool isTn = how.get<int>(CUBLASLT_MATMUL_DESC_TRANSA) && !how.get<int>(CUBLASLT_MATMUL_DESC_TRANSB);
  if (blas::layoutOf(a).type >= CUDA_R_8F_E4M3 && !isTn) return CUBLAS_STATUS_NOT_SUPPORTED;
  // The algorithm is just whether it may keep half of a sum in the output's type.
  found[0].algo.data[0] = blas::attributesOf(preference).get<uint32_t>(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) &
                          (CUBLASLT_REDUCTION_SCHEME_INPLACE | CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE);
  found[0].workspaceSize = 1024;
  return *count = 1, blas::kDone;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t operation, const void* alpha, const void* a,
                              cublasLtMatrixLayout_t layoutA, const void* b, cublasLtMatrixLayout_t layoutB,
                              const void* beta, const void* c, cublasLtMatrixLayout_t, void* d,
                              cublasLtMatrixLayout_t layoutD, const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              size_t workspaceBytes, cudaStream_t stream) {
  if (fails(__func__)) return CUBLAS_STATUS_EXECUTION_FAILED;
  const Attributes how = blas::attributesOf(operation);
  const bool splits = algorithm->data[0];
  const Blend blend(alpha, beta, how.get<cudaDataType>(CUBLASLT_MATMUL_DESC_SCALE_TYPE));
  enqueue(stream, [=, inA = blas::layoutOf(layoutA), inB = blas::layoutOf(layoutB), inD = blas::layoutOf(layoutD)] {
    std::memset(workspace, 0xff, workspaceBytes);
    const bool flipsA = how.get<int>(CUBLASLT_MATMUL_DESC_TRANSA), flipsB = how.get<int>(CUBLASLT_MATMUL_DESC_TRANSB);
    const int epilogue = how.get<int>(CUBLASLT_MATMUL_DESC_EPILOGUE);
    const Floats bias{how.get<void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER), inD.type};
    for (int matrix = 0; matrix < inD.count; ++matrix) {
      for (int64_t cell = 0; cell < inD.rows * inD.columns; ++cell) {
        const int64_t i = cell % inD.rows, j = cell / inD.rows, at = inD.place(matrix, i, j);
        double x = 0;
        for (int64_t p = 0, depth = flipsA ? inA.rows : inA.columns; p < depth; ++p) {
          if (splits && p == depth / 2) {
            double room;
            const Floats part{&room, inD.type};
            part.set(0, x);
            x = part[0];
          }
          x += Floats{a, inA.type}[inA.place(matrix, i, p, flipsA)] *
               Floats{b, inB.type}[inB.place(matrix, p, j, flipsB)];
        }
        x = blend(x, Floats{c, inD.type}[at]) + (epilogue & CUBLASLT_EPILOGUE_BIAS ? bias[i] : 0);
        if (epilogue & CUBLASLT_EPILOGUE_RELU) x = std::max(x, 0.0);
        if (epilogue & CUBLASLT_EPILOGUE_GELU) x /= 1 + std::exp(-1.5957691216057308 * (x + 0.044715 * x * x * x));
        Floats{d, inD.type}.set(at, x);
      }
    }
  });
  return blas::kDone;
}
