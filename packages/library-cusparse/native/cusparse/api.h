// The part of cuSPARSE that is used. A test checks it against cusparse.h.
#pragma once

#include "library/cuda_types.h"

namespace squall::cusparse {

using Handle = struct OpaqueHandle*;
using Stream = struct OpaqueStream*;
using Sparse = struct OpaqueSparse*;
using Vector = struct OpaqueVector*;
using Matrix = struct OpaqueMatrix*;

constexpr int CUSPARSE_STATUS_ALLOC_FAILED = 2;
constexpr int CUSPARSE_STATUS_NOT_SUPPORTED = 10;

constexpr int CUSPARSE_INDEX_32I = 2;
constexpr int CUSPARSE_INDEX_BASE_ZERO = 0;
constexpr int CUSPARSE_ORDER_ROW = 2;
constexpr int CUSPARSE_OPERATION_NON_TRANSPOSE = 0;
constexpr int CUSPARSE_SPMV_ALG_DEFAULT = 0;
constexpr int CUSPARSE_SPMM_ALG_DEFAULT = 0;

struct Api : StatusLibrary<Api> {
  using StatusLibrary::StatusLibrary;

  template <typename Last>
  using Spmv = int(Handle, int, const void*, Sparse, Vector, const void*, Vector, int, int, Last);
  template <typename Last>
  using Spmm = int(Handle, int, int, const void*, Sparse, Matrix, const void*, Matrix, int, int, Last);

  Symbol<const char*(int)> statusName = required("cusparseGetErrorName");
  Symbol<int(Handle*)> createHandle = required("cusparseCreate");
  Symbol<int(Handle)> destroyHandle = required("cusparseDestroy");
  Symbol<int(Handle, Stream)> setStream = required("cusparseSetStream");
  Symbol<int(Sparse*, int64_t, int64_t, int64_t, void*, void*, void*, int, int, int, int)> createCsr =
      required("cusparseCreateCsr");
  Symbol<int(Sparse)> destroySparse = required("cusparseDestroySpMat");
  Symbol<int(Vector*, int64_t, void*, int)> createVector = required("cusparseCreateDnVec");
  Symbol<int(Vector)> destroyVector = required("cusparseDestroyDnVec");
  Symbol<int(Matrix*, int64_t, int64_t, int64_t, void*, int, int)> createMatrix = required("cusparseCreateDnMat");
  Symbol<int(Matrix)> destroyMatrix = required("cusparseDestroyDnMat");
  Symbol<Spmv<size_t*>> measureSpmv = required("cusparseSpMV_bufferSize");
  Symbol<Spmv<void*>> spmv = required("cusparseSpMV");
  Symbol<Spmm<size_t*>> measureSpmm = required("cusparseSpMM_bufferSize");
  Symbol<Spmm<void*>> spmm = required("cusparseSpMM");

  DeviceError error(const char* call, int status) const {
    const ErrorCode code = status == CUSPARSE_STATUS_ALLOC_FAILED    ? ErrorCode::OutOfMemory
                           : status == CUSPARSE_STATUS_NOT_SUPPORTED ? ErrorCode::DeviceLimit
                                                                     : ErrorCode::DriverFailure;
    return vendorError(call, statusName.function(status), status, "", code);
  }
};

}  // namespace squall::cusparse
