#include <map>

#include "level_zero/api.h"

namespace squall::level_zero {
namespace {

ErrorCode codeOf(Result result) {
  switch (result) {
    case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY:
    case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
    case ZE_RESULT_ERROR_UNSUPPORTED_SIZE:
      return ErrorCode::OutOfMemory;
    case ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION:
      return ErrorCode::DeviceLimit;
    case ZE_RESULT_ERROR_DEVICE_LOST:
    case ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET:
      return ErrorCode::DeviceLost;
    default:
      return ErrorCode::DriverFailure;
  }
}

}  // namespace

DeviceError error(const char* call, Result result, const std::string& detail) {
  static const std::map<Result, const char*> names{
      {0x70000001, "ZE_RESULT_ERROR_DEVICE_LOST"},
      {0x70000002, "ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY"},
      {0x70000003, "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"},
      {0x70000004, "ZE_RESULT_ERROR_MODULE_BUILD_FAILURE"},
      {0x70000005, "ZE_RESULT_ERROR_MODULE_LINK_FAILURE"},
      {0x70000006, "ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET"},
      {0x70010000, "ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS"},
      {0x70010001, "ZE_RESULT_ERROR_NOT_AVAILABLE"},
      {0x70020000, "ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE"},
      {0x78000001, "ZE_RESULT_ERROR_UNINITIALIZED"},
      {0x78000002, "ZE_RESULT_ERROR_UNSUPPORTED_VERSION"},
      {0x78000003, "ZE_RESULT_ERROR_UNSUPPORTED_FEATURE"},
      {0x78000004, "ZE_RESULT_ERROR_INVALID_ARGUMENT"},
      {0x78000005, "ZE_RESULT_ERROR_INVALID_NULL_HANDLE"},
      {0x78000006, "ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE"},
      {0x78000007, "ZE_RESULT_ERROR_INVALID_NULL_POINTER"},
      {0x78000008, "ZE_RESULT_ERROR_INVALID_SIZE"},
      {0x78000009, "ZE_RESULT_ERROR_UNSUPPORTED_SIZE"},
      {0x78000011, "ZE_RESULT_ERROR_INVALID_KERNEL_NAME"},
      {0x78000013, "ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION"},
      {0x78000014, "ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION"},
      {0x78000015, "ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX"},
      {0x78000016, "ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE"},
      {0x7ffffffe, "ZE_RESULT_ERROR_UNKNOWN"},
  };
  const auto found = names.find(result);
  return vendorError(call, found == names.end() ? "an unknown result" : found->second, result, detail, codeOf(result));
}

}  // namespace squall::level_zero
