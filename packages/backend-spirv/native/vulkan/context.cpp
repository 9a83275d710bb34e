#include "vulkan/context.h"

namespace squall::vulkan {

Context::Context(const Api& api, const Adapter& adapter) : api(api), adapter(adapter), device_(createDevice()) {}

// Enables only what shaders may use, since some features, such as robust access, slow every kernel.
Owned<DeviceId> Context::createDevice() const {
  PhysicalDeviceFeatures2 features;
  features.features.shaderInt64 = true;
  features.features.shaderFloat64 = adapter.features.shaderFloat64;
  PhysicalDeviceVulkan11Features features11;
  features11.storageBuffer16BitAccess = adapter.features11.storageBuffer16BitAccess;
  PhysicalDeviceVulkan12Features features12;
  features12.bufferDeviceAddress = true;
  features12.storageBuffer8BitAccess = adapter.features12.storageBuffer8BitAccess;
  features12.shaderBufferInt64Atomics = adapter.features12.shaderBufferInt64Atomics;
  features12.shaderSharedInt64Atomics = adapter.features12.shaderSharedInt64Atomics;
  PhysicalDeviceShaderAtomicFloatFeaturesEXT atomicFloat;
  atomicFloat.shaderBufferFloat32AtomicAdd = true;

  const float priority = 1;
  DeviceQueueCreateInfo queue;
  queue.queueFamilyIndex = adapter.queueFamily;
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;

  DeviceCreateInfo info;
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  chain(info, features);
  chain(info, features11);
  chain(info, features12);
  std::vector<const char*> extensions;
  if (adapter.atomicFloat.shaderBufferFloat32AtomicAdd) {
    chain(info, atomicFloat);
    extensions.push_back(kAtomicFloatExtension);
  }
  PhysicalDeviceCooperativeMatrixFeaturesKHR matrices;
  PhysicalDeviceShaderBfloat16FeaturesKHR bfloat16;
  if (adapter.hasCooperativeMatrices) {
    features12.shaderFloat16 = features12.shaderInt8 = true;
    features12.vulkanMemoryModel = features12.vulkanMemoryModelDeviceScope = true;
    matrices.cooperativeMatrix = bfloat16.shaderBFloat16Type = bfloat16.shaderBFloat16CooperativeMatrix = true;
    chain(info, matrices);
    chain(info, bfloat16);
    extensions.insert(extensions.end(), {kMatrixExtension, kBfloat16Extension});
  }
  info.enabledExtensionCount = static_cast<Uint>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();
  DeviceId device = nullptr;
  call(api.createDevice, adapter.id, &info, nullptr, &device);
  return {device, [destroy = api.destroyDevice](DeviceId owned) { destroy.function(owned, nullptr); }};
}

Owned<Object> Context::allocateMemory(const MemoryRequirements& needs, Flags required, Flags preferred) {
  // A driver need not check this.
  const Uint limit = adapter.properties.limits.maxMemoryAllocationCount;
  if (allocations_ >= limit) {
    throw DeviceError("the device allows only " + std::to_string(limit) + " allocations", ErrorCode::OutOfMemory);
  }
  MemoryAllocateFlagsInfo addressable;
  addressable.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  MemoryAllocateInfo info;
  info.allocationSize = needs.size;
  info.memoryTypeIndex = adapter.memoryType(needs.memoryTypeBits, required, preferred);
  chain(info, addressable);
  Object memory = nullptr;
  call(api.allocateMemory, device(), &info, nullptr, &memory);
  ++allocations_;
  return {memory, [this](Object owned) {
            api.freeMemory.function(device(), owned, nullptr);
            --allocations_;
          }};
}

std::shared_ptr<VulkanBuffer> Context::allocate(size_t bytes, Flags required, Flags preferred) {
  BufferCreateInfo info;
  info.size = bytes;
  info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  Owned<Object> buffer = create(api.createBuffer, info, api.destroyBuffer);
  MemoryRequirements needs;
  api.getRequirements.function(device(), buffer.get(), &needs);
  Owned<Object> memory = allocateMemory(needs, required, preferred);
  call(api.bindMemory, device(), buffer.get(), memory.get(), Size{0});

  BufferDeviceAddressInfo addressed;
  addressed.buffer = buffer.get();
  const Size address = api.getAddress.function(device(), &addressed);
  return std::make_shared<VulkanBuffer>(bytes, std::move(memory), std::move(buffer), address);
}

}  // namespace squall::vulkan
