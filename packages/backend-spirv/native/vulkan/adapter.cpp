#include "vulkan/adapter.h"

#include <algorithm>
#include <thread>

#include "shared/enumerate.h"

namespace squall::vulkan {
namespace {

// Core Vulkan does not say how many there are. Too few would starve a reduction, and too many cost little.
constexpr Uint kAssumedComputeUnits = 32;

constexpr Uint kLavapipe26 = 26u << 22;

}  // namespace

Adapter::Adapter(const Api& api, PhysicalDevice id) : id(id) {
  api.getBasicProperties.function(id, &properties);
  require(properties.apiVersion >= VK_API_VERSION_1_2, "is older than Vulkan 1.2");
  extensions = enumerate<ExtensionProperties>(
      [&](Uint* count, ExtensionProperties* items) { call(api.listExtensions, id, nullptr, count, items); });
  readProperties(api);
  require(properties12.driverID != VK_DRIVER_ID_MESA_LLVMPIPE || properties.driverVersion >= kLavapipe26,
          "is older than Mesa 26, and may silently stop a loop after 65,535 iterations");
  readFeatures(api);
  require(features12.bufferDeviceAddress, "lacks buffer device addresses");
  require(features.shaderInt64, "lacks 64-bit integers");
  require(properties12.shaderSignedZeroInfNanPreserveFloat32, "may lose NaN, infinities and the sign of zero");
  require(properties12.shaderRoundingModeRTEFloat32, "may not round to the nearest float");
  chooseQueueFamily(api);
  api.getMemoryProperties.function(id, &memory);
}

void Adapter::require(bool condition, const char* shortcoming) const {
  if (!condition) throw DeviceError(std::string(properties.deviceName) + " " + shortcoming, ErrorCode::NoSuchDevice);
}

bool Adapter::hasExtension(const std::string& name) const {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const ExtensionProperties& extension) { return name == extension.extensionName; });
}

void Adapter::readProperties(const Api& api) {
  PhysicalDeviceProperties2 all;
  PhysicalDeviceMaintenance4Properties buffers;
  PhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia;
  PhysicalDeviceShaderCorePropertiesAMD amd;
  chain(all, properties11);
  chain(all, properties12);
  if (properties.apiVersion >= VK_API_VERSION_1_3) chain(all, buffers);
  if (hasExtension("VK_NV_shader_sm_builtins")) chain(all, nvidia);
  if (hasExtension("VK_AMD_shader_core_properties")) chain(all, amd);
  api.getProperties.function(id, &all);

  maxBufferBytes = properties11.maxMemoryAllocationSize;
  if (buffers.maxBufferSize > 0) maxBufferBytes = std::min(maxBufferBytes, buffers.maxBufferSize);
  computeUnits = std::max(nvidia.shaderSMCount,
                          amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray);
  if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) computeUnits = std::thread::hardware_concurrency();
  if (computeUnits == 0) computeUnits = kAssumedComputeUnits;
}

void Adapter::readFeatures(const Api& api) {
  PhysicalDeviceFeatures2 all;
  chain(all, features11);
  chain(all, features12);
  if (hasExtension(kAtomicFloatExtension)) chain(all, atomicFloat);
  PhysicalDeviceCooperativeMatrixFeaturesKHR matrices;
  PhysicalDeviceShaderBfloat16FeaturesKHR bfloat16;
  if (hasExtension(kMatrixExtension)) chain(all, matrices);
  if (hasExtension(kBfloat16Extension)) chain(all, bfloat16);
  api.getFeatures.function(id, &all);
  features = all.features;
  hasCooperativeMatrices = properties.apiVersion >= VK_API_VERSION_1_3 && matrices.cooperativeMatrix &&
                           bfloat16.shaderBFloat16CooperativeMatrix && features12.shaderFloat16 &&
                           features12.shaderInt8 && features12.vulkanMemoryModelDeviceScope;
}

void Adapter::chooseQueueFamily(const Api& api) {
  const auto families = enumerate<QueueFamilyProperties>(
      [&](Uint* count, QueueFamilyProperties* items) { api.listQueueFamilies.function(id, count, items); });
  const auto found = std::find_if(families.begin(), families.end(), [](const QueueFamilyProperties& family) {
    return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) && family.timestampValidBits > 0;
  });
  require(found != families.end(), "has no compute queue with a timer");
  queueFamily = static_cast<Uint>(found - families.begin());
  timestampBits = found->timestampValidBits;
}

Uint Adapter::memoryType(Uint allowed, Flags required, Flags preferred) const {
  for (const Flags wanted : {required | preferred, required}) {
    for (Uint type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  throw DeviceError("the device has no suitable type of memory");
}

Properties Adapter::describe() const {
  const auto number = [](auto value) { return static_cast<double>(value); };
  const PhysicalDeviceLimits& limits = properties.limits;
  const MemoryType& local = memory.memoryTypes[memoryType(~0u, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)];
  const Uint type = properties.deviceType;
  const Uint driver = properties12.driverID;
  const bool hasF64 = features.shaderFloat64 && properties12.shaderSignedZeroInfNanPreserveFloat64 &&
                      properties12.shaderRoundingModeRTEFloat64;
  const bool shuffles = properties11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  const Flags reductions = VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT;
  return {
      {"name", std::string(properties.deviceName)},
      {"type", std::string(type == VK_PHYSICAL_DEVICE_TYPE_CPU     ? "cpu"
                           : type == VK_PHYSICAL_DEVICE_TYPE_OTHER ? "accelerator"
                                                                   : "gpu")},
      {"driver", std::string(driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY ? "nvidia"
                             : driver == VK_DRIVER_ID_MESA_LLVMPIPE    ? "lavapipe"
                                                                       : "other")},
      {"driverVersion", std::string(properties12.driverInfo)},
      {"memoryBytes", number(memory.memoryHeaps[local.heapIndex].size)},
      {"maxBufferBytes", number(maxBufferBytes)},
      {"localMemoryBytes", number(limits.maxComputeSharedMemorySize)},
      {"computeUnits", number(computeUnits)},
      {"subgroupSize", number(shuffles ? properties11.subgroupSize : 0)},
      {"subgroupReductions", number((properties11.subgroupSupportedOperations & reductions) == reductions)},
      {"cooperativeMatrices", number(hasCooperativeMatrices)},
      {"maxGroupSize", number(limits.maxComputeWorkGroupInvocations)},
      {"maxGroupX", number(limits.maxComputeWorkGroupSize[0])},
      {"maxGroupY", number(limits.maxComputeWorkGroupSize[1])},
      {"maxGroupZ", number(limits.maxComputeWorkGroupSize[2])},
      {"maxGridX", number(limits.maxComputeWorkGroupCount[0])},
      {"maxGridY", number(limits.maxComputeWorkGroupCount[1])},
      {"maxGridZ", number(limits.maxComputeWorkGroupCount[2])},
      {"f64", number(hasF64)},
      {"storage-8", number(features12.storageBuffer8BitAccess)},
      {"storage-16", number(features11.storageBuffer16BitAccess)},
      {"global-atomics-64", number(features12.shaderBufferInt64Atomics)},
      {"local-atomics-64", number(features12.shaderSharedInt64Atomics)},
      {"atomic-add-f32", number(atomicFloat.shaderBufferFloat32AtomicAdd)},
      {"subnormals-f32", number(properties12.shaderDenormPreserveFloat32)},
      {"subnormals-f64", number(properties12.shaderDenormPreserveFloat64)},
  };
}

}  // namespace squall::vulkan
