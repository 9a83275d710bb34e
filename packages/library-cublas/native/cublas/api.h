// The part of cuBLAS that is used. A test checks it against cublas_v2.h.
#pragma once

#include "status.h"

namespace squall::cublas {

using Handle = struct OpaqueHandle*;
using Stream = struct OpaqueStream*;

struct Api : StatusLibrary<Api> {
  using StatusLibrary::StatusLibrary;

  template <typename Real>
  using Gemv = int(Handle, int, int, int, const Real*, const Real*, int, const Real*, int, const Real*, Real*, int);

  Symbol<const char*(int)> statusName = required("cublasGetStatusName");
  Symbol<int(Handle*)> createHandle = required("cublasCreate_v2");
  Symbol<int(Handle)> destroyHandle = required("cublasDestroy_v2");
  Symbol<int(Handle, Stream)> setStream = required("cublasSetStream_v2");
  Symbol<int(Handle, void*, size_t)> setWorkspace = required("cublasSetWorkspace_v2");
  Symbol<Gemv<float>> sgemv = required("cublasSgemv_v2");
  Symbol<Gemv<double>> dgemv = required("cublasDgemv_v2");

  DeviceError error(const char* call, int status) const {
    return vendorError(call, statusName.function(status), status, "", codeOf(status));
  }
};

}  // namespace squall::cublas
