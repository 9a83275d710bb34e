// The part of cuBLASLt that is used. A test checks it against cublasLt.h.
#pragma once

#include "status.h"

namespace squall::cublaslt {

using Handle = struct OpaqueHandle*;
using Stream = struct OpaqueStream*;
using Operation = struct OpaqueOperation*;
using Layout = struct OpaqueLayout*;
using Preference = struct OpaquePreference*;

struct Algorithm {
  uint64_t data[8];
};

struct Candidate {
  Algorithm algo;
  size_t workspaceSize;
  int state;
  float wavesCount;
  int reserved[4];
};

constexpr int CUBLAS_COMPUTE_32F = 68;
constexpr int CUBLAS_COMPUTE_64F = 70;
constexpr int CUBLAS_COMPUTE_32F_FAST_TF32 = 77;

constexpr int CUBLASLT_MATMUL_DESC_TRANSA = 3;
constexpr int CUBLASLT_MATMUL_DESC_TRANSB = 4;
constexpr int CUBLASLT_MATMUL_DESC_EPILOGUE = 7;
constexpr int CUBLASLT_MATMUL_DESC_BIAS_POINTER = 8;
constexpr int CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE = 26;

// These are bits.
constexpr int CUBLASLT_EPILOGUE_DEFAULT = 1;
constexpr int CUBLASLT_EPILOGUE_RELU = 2;
constexpr int CUBLASLT_EPILOGUE_BIAS = 4;
constexpr int CUBLASLT_EPILOGUE_GELU = 32;

constexpr int CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE = 2;

constexpr int CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT = 5;
constexpr int CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 6;

constexpr int CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES = 1;
constexpr int CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK = 3;
constexpr int CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES = 5;
constexpr int CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES = 6;
constexpr int CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES = 7;
constexpr int CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES = 8;

struct Api : StatusLibrary<Api> {
  using StatusLibrary::StatusLibrary;

  Symbol<const char*(int)> statusName = required("cublasLtGetStatusName");
  Symbol<int(Handle*)> createHandle = required("cublasLtCreate");
  Symbol<int(Handle)> destroyHandle = required("cublasLtDestroy");
  Symbol<int(Operation*, int, int)> createOperation = required("cublasLtMatmulDescCreate");
  Symbol<int(Operation)> destroyOperation = required("cublasLtMatmulDescDestroy");
  Symbol<int(Operation, int, const void*, size_t)> setOperation = required("cublasLtMatmulDescSetAttribute");
  Symbol<int(Layout*, int, uint64_t, uint64_t, int64_t)> createLayout = required("cublasLtMatrixLayoutCreate");
  Symbol<int(Layout)> destroyLayout = required("cublasLtMatrixLayoutDestroy");
  Symbol<int(Layout, int, const void*, size_t)> setLayout = required("cublasLtMatrixLayoutSetAttribute");
  Symbol<int(Preference*)> createPreference = required("cublasLtMatmulPreferenceCreate");
  Symbol<int(Preference)> destroyPreference = required("cublasLtMatmulPreferenceDestroy");
  Symbol<int(Preference, int, const void*, size_t)> setPreference = required("cublasLtMatmulPreferenceSetAttribute");
  Symbol<int(Handle, Operation, Layout, Layout, Layout, Layout, Preference, int, Candidate*, int*)> findCandidates =
      required("cublasLtMatmulAlgoGetHeuristic");
  Symbol<int(Handle, Operation, const void*, const void*, Layout, const void*, Layout, const void*, const void*, Layout,
             void*, Layout, const Algorithm*, void*, size_t, Stream)>
      matmul = required("cublasLtMatmul");

  DeviceError error(const char* call, int status) const {
    return vendorError(call, statusName.function(status), status, "", cublas::codeOf(status));
  }

  template <typename Descriptor, typename Value>
  void set(const Symbol<int(Descriptor, int, const void*, size_t)>& setter, const Owned<Descriptor>& descriptor,
           int attribute, Value value) const {
    call(setter, descriptor.get(), attribute, &value, sizeof value);
  }
};

}  // namespace squall::cublaslt
