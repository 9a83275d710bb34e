#pragma once

#include <cusparse.h>

#include "common.h"

struct cusparseContext {
  cudaStream_t stream;
};

struct cusparseSpMatDescr {
  int64_t rows;
  const int* offsets;
  const int* columns;
  Floats values;
};

struct cusparseDnMatDescr {
  int64_t columns, rowStep, columnStep;
  Floats values;
};

struct cusparseDnVecDescr : cusparseDnMatDescr {};

namespace sparse {

constexpr auto kDone = CUSPARSE_STATUS_SUCCESS;

inline cusparseStatus_t multiply(cusparseHandle_t handle, Blend blend, cusparseSpMatDescr a, cusparseDnMatDescr b,
                                 cusparseDnMatDescr c) {
  enqueue(handle->stream, [=] {
    for (int64_t cell = 0; cell < a.rows * c.columns; ++cell) {
      const int64_t i = cell / c.columns, j = cell % c.columns, at = i * c.rowStep + j * c.columnStep;
      double sum = 0;
      for (int p = a.offsets[i]; p < a.offsets[i + 1]; ++p) {
        sum += a.values[p] * b.values[a.columns[p] * b.rowStep + j * b.columnStep];
      }
      c.values.set(at, blend(sum, c.values[at]));
    }
  });
  return kDone;
}

}  // namespace sparse

const char* cusparseGetErrorName(cusparseStatus_t) { return "CUSPARSE_STATUS_INTERNAL_ERROR"; }
cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) { return *handle = new cusparseContext, sparse::kDone; }
cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) { return delete handle, sparse::kDone; }
cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
  return handle->stream = stream, sparse::kDone;
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t, int64_t, void* offsets,
                                   void* columns, void* values, cusparseIndexType_t, cusparseIndexType_t,
                                   cusparseIndexBase_t, cudaDataType type) {
  *matrix = new cusparseSpMatDescr{rows, static_cast<int*>(offsets), static_cast<int*>(columns), {values, type}};
  return sparse::kDone;
}
cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* vector, int64_t, void* values, cudaDataType type) {
  return *vector = new cusparseDnVecDescr{{1, 1, 0, {values, type}}}, sparse::kDone;
}
cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t* matrix, int64_t, int64_t columns, int64_t leading,
                                     void* values, cudaDataType type, cusparseOrder_t order) {
  const bool byRows = order == CUSPARSE_ORDER_ROW;
  return *matrix = new cusparseDnMatDescr{columns, byRows ? leading : 1, byRows ? 1 : leading, {values, type}},
         sparse::kDone;
}
cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) { return delete matrix, sparse::kDone; }
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) { return delete vector, sparse::kDone; }
cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t matrix) { return delete matrix, sparse::kDone; }

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t, cusparseOperation_t, const void*, cusparseConstSpMatDescr_t,
                                         cusparseConstDnVecDescr_t, const void*, cusparseDnVecDescr_t, cudaDataType,
                                         cusparseSpMVAlg_t, size_t* bytes) {
  return *bytes = 8, sparse::kDone;
}
cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t, const void* alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x, const void* beta,
                              cusparseDnVecDescr_t y, cudaDataType type, cusparseSpMVAlg_t, void*) {
  return sparse::multiply(handle, {alpha, beta, type}, *a, *x, *y);
}

cusparseStatus_t cusparseSpMM_bufferSize(cusparseHandle_t, cusparseOperation_t, cusparseOperation_t, const void*,
                                         cusparseConstSpMatDescr_t, cusparseConstDnMatDescr_t, const void*,
                                         cusparseDnMatDescr_t, cudaDataType, cusparseSpMMAlg_t, size_t* bytes) {
  return *bytes = 0, sparse::kDone;
}
cusparseStatus_t cusparseSpMM(cusparseHandle_t handle, cusparseOperation_t, cusparseOperation_t, const void* alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b, const void* beta,
                              cusparseDnMatDescr_t c, cudaDataType type, cusparseSpMMAlg_t, void*) {
  return sparse::multiply(handle, {alpha, beta, type}, *a, *b, *c);
}
