#include <map>

#include "vulkan/api.h"

namespace squall::vulkan {

DeviceError error(const char* call, Result result) {
  static const std::map<Result, const char*> names{
      {-1, "VK_ERROR_OUT_OF_HOST_MEMORY"},
      {-2, "VK_ERROR_OUT_OF_DEVICE_MEMORY"},
      {-3, "VK_ERROR_INITIALIZATION_FAILED"},
      {-4, "VK_ERROR_DEVICE_LOST"},
      {-5, "VK_ERROR_MEMORY_MAP_FAILED"},
      {-6, "VK_ERROR_LAYER_NOT_PRESENT"},
      {-7, "VK_ERROR_EXTENSION_NOT_PRESENT"},
      {-8, "VK_ERROR_FEATURE_NOT_PRESENT"},
      {-9, "VK_ERROR_INCOMPATIBLE_DRIVER"},
      {-10, "VK_ERROR_TOO_MANY_OBJECTS"},
      {-13, "VK_ERROR_UNKNOWN"},
      {-1000011001, "VK_ERROR_VALIDATION_FAILED_EXT"},
      {-1000012000, "VK_ERROR_INVALID_SHADER_NV"},
  };
  const auto found = names.find(result);
  ErrorCode code = ErrorCode::DriverFailure;
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) code = ErrorCode::NoSuchDevice;
  if (result == VK_ERROR_DEVICE_LOST) code = ErrorCode::DeviceLost;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
      result == VK_ERROR_TOO_MANY_OBJECTS) {
    code = ErrorCode::OutOfMemory;
  }
  return vendorError(call, found == names.end() ? "an unknown result" : found->second, result, "", code);
}

}  // namespace squall::vulkan
