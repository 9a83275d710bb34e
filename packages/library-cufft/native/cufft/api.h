// The part of cuFFT that is used. A test checks it against cufftXt.h.
#pragma once

#include "library/cuda_types.h"

namespace squall::cufft {

using Handle = int;
using Stream = struct OpaqueStream*;
using Size = long long;

constexpr int CUFFT_ALLOC_FAILED = 2;
constexpr int CUFFT_INVALID_VALUE = 4;
constexpr int CUFFT_INTERNAL_ERROR = 5;
constexpr int CUFFT_EXEC_FAILED = 6;
constexpr int CUFFT_SETUP_FAILED = 7;
constexpr int CUFFT_INVALID_SIZE = 8;
constexpr int CUFFT_NOT_IMPLEMENTED = 14;
constexpr int CUFFT_NOT_SUPPORTED = 16;
constexpr int CUFFT_MISSING_DEPENDENCY = 17;

constexpr int CUFFT_FORWARD = -1;
constexpr int CUFFT_INVERSE = 1;

struct Api : StatusLibrary<Api> {
  using StatusLibrary::StatusLibrary;

  Symbol<int(Handle*)> createPlan = required("cufftCreate");
  Symbol<int(Handle)> destroyPlan = required("cufftDestroy");
  Symbol<int(Handle, int)> setAutoAllocation = required("cufftSetAutoAllocation");
  Symbol<int(Handle, int, Size*, Size*, Size, Size, int, Size*, Size, Size, int, Size, size_t*, int)> makePlan =
      required("cufftXtMakePlanMany");
  Symbol<int(Handle, Stream)> setStream = required("cufftSetStream");
  Symbol<int(Handle, void*)> setWorkArea = required("cufftSetWorkArea");
  Symbol<int(Handle, void*, void*, int)> execute = required("cufftXtExec");

  // cuFFT has no function that names a status.
  DeviceError error(const char* call, int status) const {
    const auto named = [&](const char* name, ErrorCode code = ErrorCode::DriverFailure) {
      return vendorError(call, name, status, "", code);
    };
    if (status == CUFFT_ALLOC_FAILED) return named("CUFFT_ALLOC_FAILED", ErrorCode::OutOfMemory);
    if (status == CUFFT_INVALID_SIZE) return named("CUFFT_INVALID_SIZE", ErrorCode::DeviceLimit);
    if (status == CUFFT_NOT_SUPPORTED) return named("CUFFT_NOT_SUPPORTED", ErrorCode::DeviceLimit);
    if (status == CUFFT_NOT_IMPLEMENTED) return named("CUFFT_NOT_IMPLEMENTED", ErrorCode::DeviceLimit);
    if (status == CUFFT_MISSING_DEPENDENCY) return named("CUFFT_MISSING_DEPENDENCY", ErrorCode::NoSuchDevice);
    if (status == CUFFT_INVALID_VALUE) return named("CUFFT_INVALID_VALUE");
    if (status == CUFFT_INTERNAL_ERROR) return named("CUFFT_INTERNAL_ERROR");
    if (status == CUFFT_EXEC_FAILED) return named("CUFFT_EXEC_FAILED");
    return named(status == CUFFT_SETUP_FAILED ? "CUFFT_SETUP_FAILED" : "a cufftResult");
  }
};

}  // namespace squall::cufft
