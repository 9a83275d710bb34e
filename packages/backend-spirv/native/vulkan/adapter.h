#pragma once

#include <string>
#include <vector>

#include "common/driver.h"
#include "vulkan/api.h"

namespace squall::vulkan {

constexpr const char* kAtomicFloatExtension = "VK_EXT_shader_atomic_float";
constexpr const char* kMatrixExtension = "VK_KHR_cooperative_matrix";
constexpr const char* kBfloat16Extension = "VK_KHR_shader_bfloat16";

// What a physical device has. The pointers that chained the structures are stale.
struct Adapter {
  // Throws NoSuchDevice, with the reason, if Squall cannot keep its promises on the device.
  Adapter(const Api& api, PhysicalDevice id);

  bool hasExtension(const std::string& name) const;
  // The first of the `allowed` memory types that has the `preferred` properties, or else the `required` ones.
  Uint memoryType(Uint allowed, Flags required, Flags preferred) const;
  Properties describe() const;

  PhysicalDevice id;
  std::vector<ExtensionProperties> extensions;
  PhysicalDeviceProperties properties;
  PhysicalDeviceVulkan11Properties properties11;
  PhysicalDeviceVulkan12Properties properties12;
  PhysicalDeviceFeatures features;
  PhysicalDeviceVulkan11Features features11;
  PhysicalDeviceVulkan12Features features12;
  PhysicalDeviceShaderAtomicFloatFeaturesEXT atomicFloat;
  PhysicalDeviceMemoryProperties memory;
  // And all else that a shader with them needs.
  bool hasCooperativeMatrices = false;
  Size maxBufferBytes = 0;
  Uint computeUnits = 0;
  Uint queueFamily = 0;
  Uint timestampBits = 0;

 private:
  void readProperties(const Api& api);
  void readFeatures(const Api& api);
  void chooseQueueFamily(const Api& api);
  void require(bool condition, const char* shortcoming) const;
};

}  // namespace squall::vulkan
