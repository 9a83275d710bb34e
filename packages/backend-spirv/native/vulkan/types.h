// The part of Vulkan's types and constants that Squall uses. A test compares them with Khronos's header, where a
// structure's name starts with `Vk`. A member that is named `unused` stands for a run of others.
#pragma once

#include <cstddef>
#include <cstdint>

namespace squall::vulkan {

using Result = int32_t;
using Uint = uint32_t;
using Bool = uint32_t;
using Flags = uint32_t;
using Size = uint64_t;

using Instance = struct OpaqueInstance*;
using PhysicalDevice = struct OpaquePhysicalDevice*;
using DeviceId = struct OpaqueDevice*;
using Queue = struct OpaqueQueue*;
using CommandBuffer = struct OpaqueCommandBuffer*;
// Buffers, memory, pipelines and the other objects of a device. As a pointer it needs a 64-bit host, as addresses do.
using Object = struct OpaqueObject*;
static_assert(sizeof(Object) == 8);

constexpr Result VK_SUCCESS = 0;
constexpr Result VK_ERROR_OUT_OF_HOST_MEMORY = -1;
constexpr Result VK_ERROR_OUT_OF_DEVICE_MEMORY = -2;
constexpr Result VK_ERROR_INITIALIZATION_FAILED = -3;
constexpr Result VK_ERROR_DEVICE_LOST = -4;
constexpr Result VK_ERROR_INCOMPATIBLE_DRIVER = -9;
constexpr Result VK_ERROR_TOO_MANY_OBJECTS = -10;

constexpr Uint VK_API_VERSION_1_2 = 0x402000;
constexpr Uint VK_API_VERSION_1_3 = 0x403000;
constexpr Uint VK_PHYSICAL_DEVICE_TYPE_OTHER = 0;
constexpr Uint VK_PHYSICAL_DEVICE_TYPE_CPU = 4;
constexpr Uint VK_DRIVER_ID_NVIDIA_PROPRIETARY = 4;
constexpr Uint VK_DRIVER_ID_MESA_LLVMPIPE = 13;
constexpr Uint VK_PIPELINE_BIND_POINT_COMPUTE = 1;
constexpr Uint VK_QUERY_TYPE_TIMESTAMP = 2;

constexpr Flags VK_QUEUE_COMPUTE_BIT = 0x2;
constexpr Flags VK_SHADER_STAGE_COMPUTE_BIT = 0x20;
constexpr Flags VK_SUBGROUP_FEATURE_ARITHMETIC_BIT = 0x4;
constexpr Flags VK_SUBGROUP_FEATURE_BALLOT_BIT = 0x8;
constexpr Flags VK_SUBGROUP_FEATURE_SHUFFLE_BIT = 0x10;
constexpr Flags VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT = 0x1;
constexpr Flags VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT = 0x2;
constexpr Flags VK_MEMORY_PROPERTY_HOST_COHERENT_BIT = 0x4;
constexpr Flags VK_MEMORY_PROPERTY_HOST_CACHED_BIT = 0x8;
constexpr Flags VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT = 0x2;
constexpr Flags VK_BUFFER_USAGE_TRANSFER_SRC_BIT = 0x1;
constexpr Flags VK_BUFFER_USAGE_TRANSFER_DST_BIT = 0x2;
constexpr Flags VK_BUFFER_USAGE_STORAGE_BUFFER_BIT = 0x20;
constexpr Flags VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT = 0x20000;
constexpr Flags VK_COMMAND_POOL_CREATE_TRANSIENT_BIT = 0x1;
constexpr Flags VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT = 0x800;
constexpr Flags VK_PIPELINE_STAGE_TRANSFER_BIT = 0x1000;
constexpr Flags VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT = 0x2000;
constexpr Flags VK_PIPELINE_STAGE_HOST_BIT = 0x4000;
constexpr Flags VK_ACCESS_MEMORY_READ_BIT = 0x8000;
constexpr Flags VK_ACCESS_MEMORY_WRITE_BIT = 0x10000;
constexpr Flags VK_QUERY_RESULT_64_BIT = 0x1;
constexpr Flags VK_QUERY_RESULT_WAIT_BIT = 0x2;

// How every extensible structure begins.
template <Uint type>
struct Typed {
  Uint sType = type;
  void* pNext = nullptr;
};

struct ApplicationInfo : Typed<0> {
  Uint unused1[4]{};
  const char* pEngineName{};
  Uint unused2[1]{};
  Uint apiVersion{};
};

struct InstanceCreateInfo : Typed<1> {
  Uint unused1[2]{};
  const ApplicationInfo* pApplicationInfo{};
  Uint unused2[8]{};
};

struct PhysicalDeviceLimits {
  Uint unused1[9]{};
  Uint maxMemoryAllocationCount{};
  Uint unused2[44]{};
  Uint maxComputeSharedMemorySize{};
  Uint maxComputeWorkGroupCount[3]{};
  Uint maxComputeWorkGroupInvocations{};
  Uint maxComputeWorkGroupSize[3]{};
  Uint unused3[44]{};
  float timestampPeriod{};
  Uint unused4[17]{};
  Size nonCoherentAtomSize{};
};

struct PhysicalDeviceProperties {
  Uint apiVersion{};
  Uint driverVersion{};
  Uint unused1[2]{};
  Uint deviceType{};
  char deviceName[256]{};
  Uint unused2[5]{};
  PhysicalDeviceLimits limits{};
  Uint unused3[6]{};
};

struct PhysicalDeviceProperties2 : Typed<1000059001> {
  PhysicalDeviceProperties properties{};
};

struct PhysicalDeviceVulkan11Properties : Typed<50> {
  Uint unused1[12]{};
  Uint subgroupSize{};
  Uint unused2[1]{};
  Flags subgroupSupportedOperations{};
  Uint unused3[7]{};
  Size maxMemoryAllocationSize{};
};

struct PhysicalDeviceVulkan12Properties : Typed<52> {
  Uint driverID{};
  Uint unused1[64]{};
  char driverInfo[256]{};
  Uint unused2[4]{};
  Bool shaderSignedZeroInfNanPreserveFloat32{};
  Bool shaderSignedZeroInfNanPreserveFloat64{};
  Uint unused3[1]{};
  Bool shaderDenormPreserveFloat32{};
  Bool shaderDenormPreserveFloat64{};
  Uint unused4[4]{};
  Bool shaderRoundingModeRTEFloat32{};
  Bool shaderRoundingModeRTEFloat64{};
  Uint unused5[36]{};
};

struct PhysicalDeviceMaintenance4Properties : Typed<1000413001> {
  Size maxBufferSize{};
};

struct PhysicalDeviceShaderSMBuiltinsPropertiesNV : Typed<1000154001> {
  Uint shaderSMCount{};
  Uint shaderWarpsPerSM{};
};

struct PhysicalDeviceShaderCorePropertiesAMD : Typed<1000185000> {
  Uint shaderEngineCount{};
  Uint shaderArraysPerEngineCount{};
  Uint computeUnitsPerShaderArray{};
  Uint unused1[11]{};
};

struct PhysicalDeviceFeatures {
  Uint unused1[39]{};
  Bool shaderFloat64{};
  Bool shaderInt64{};
  Uint unused2[14]{};
};

struct PhysicalDeviceFeatures2 : Typed<1000059000> {
  PhysicalDeviceFeatures features{};
};

struct PhysicalDeviceVulkan11Features : Typed<49> {
  Bool storageBuffer16BitAccess{};
  Uint unused1[11]{};
};

struct PhysicalDeviceVulkan12Features : Typed<51> {
  Uint unused1[2]{};
  Bool storageBuffer8BitAccess{};
  Uint unused2[2]{};
  Bool shaderBufferInt64Atomics{};
  Bool shaderSharedInt64Atomics{};
  Bool shaderFloat16{};
  Bool shaderInt8{};
  Uint unused3[29]{};
  Bool bufferDeviceAddress{};
  Uint unused4[2]{};
  Bool vulkanMemoryModel{};
  Bool vulkanMemoryModelDeviceScope{};
  Uint unused5[4]{};
};

struct PhysicalDeviceCooperativeMatrixFeaturesKHR : Typed<1000506000> {
  Bool cooperativeMatrix{};
  Uint unused1[1]{};
};

struct PhysicalDeviceShaderBfloat16FeaturesKHR : Typed<1000141000> {
  Bool shaderBFloat16Type{};
  Uint unused1[1]{};
  Bool shaderBFloat16CooperativeMatrix{};
};

struct PhysicalDeviceShaderAtomicFloatFeaturesEXT : Typed<1000260000> {
  Uint unused1[1]{};
  Bool shaderBufferFloat32AtomicAdd{};
  Uint unused2[10]{};
};

struct ExtensionProperties {
  char extensionName[256]{};
  Uint specVersion{};
};

struct QueueFamilyProperties {
  Flags queueFlags{};
  Uint unused1[1]{};
  Uint timestampValidBits{};
  Uint unused2[3]{};
};

struct MemoryType {
  Flags propertyFlags{};
  Uint heapIndex{};
};

struct MemoryHeap {
  Size size{};
  Flags flags{};
};

struct PhysicalDeviceMemoryProperties {
  Uint memoryTypeCount{};
  MemoryType memoryTypes[32]{};
  Uint memoryHeapCount{};
  MemoryHeap memoryHeaps[16]{};
};

struct DeviceQueueCreateInfo : Typed<2> {
  Uint unused1[1]{};
  Uint queueFamilyIndex{};
  Uint queueCount{};
  const float* pQueuePriorities{};
};

struct DeviceCreateInfo : Typed<3> {
  Uint unused1[1]{};
  Uint queueCreateInfoCount{};
  const DeviceQueueCreateInfo* pQueueCreateInfos{};
  Uint unused2[4]{};
  Uint enabledExtensionCount{};
  const char* const* ppEnabledExtensionNames{};
  Uint unused3[2]{};
};

struct BufferCreateInfo : Typed<12> {
  Uint unused1[2]{};
  Size size{};
  Flags usage{};
  Uint unused2[5]{};
};

struct MemoryRequirements {
  Size size{};
  Size alignment{};
  Uint memoryTypeBits{};
};

struct MemoryAllocateFlagsInfo : Typed<1000060000> {
  Flags flags{};
};

struct MemoryAllocateInfo : Typed<5> {
  Size allocationSize{};
  Uint memoryTypeIndex{};
};

struct BufferDeviceAddressInfo : Typed<1000244001> {
  Object buffer{};
};

struct ShaderModuleCreateInfo : Typed<16> {
  Uint unused1[2]{};
  size_t codeSize{};
  const Uint* pCode{};
};

struct PushConstantRange {
  Flags stageFlags{};
  Uint offset{};
  Uint size{};
};

struct PipelineLayoutCreateInfo : Typed<30> {
  Uint unused1[4]{};
  Uint pushConstantRangeCount{};
  const PushConstantRange* pPushConstantRanges{};
};

struct SpecializationMapEntry {
  Uint constantID{};
  Uint offset{};
  size_t size{};
};

struct SpecializationInfo {
  Uint mapEntryCount{};
  const SpecializationMapEntry* pMapEntries{};
  size_t dataSize{};
  const void* pData{};
};

struct PipelineShaderStageCreateInfo : Typed<18> {
  Uint unused1[1]{};
  Flags stage{};
  Object module{};
  const char* pName{};
  const SpecializationInfo* pSpecializationInfo{};
};

struct ComputePipelineCreateInfo : Typed<29> {
  Uint unused1[2]{};
  PipelineShaderStageCreateInfo stage{};
  Object layout{};
  Uint unused2[4]{};
};

struct CommandPoolCreateInfo : Typed<39> {
  Flags flags{};
  Uint queueFamilyIndex{};
};

struct CommandBufferAllocateInfo : Typed<40> {
  Object commandPool{};
  Uint unused1[1]{};
  Uint commandBufferCount{};
};

struct CommandBufferBeginInfo : Typed<42> {
  Flags flags{};
  Uint unused1[3]{};
};

struct FenceCreateInfo : Typed<8> {
  Uint unused1[2]{};
};

struct QueryPoolCreateInfo : Typed<11> {
  Uint unused1[1]{};
  Uint queryType{};
  Uint queryCount{};
};

struct SubmitInfo : Typed<4> {
  Uint unused1[6]{};
  Uint commandBufferCount{};
  const CommandBuffer* pCommandBuffers{};
  Uint unused2[4]{};
};

struct MemoryBarrier : Typed<46> {
  Flags srcAccessMask{};
  Flags dstAccessMask{};
};

struct BufferCopy {
  Size srcOffset{};
  Size dstOffset{};
  Size size{};
};

}  // namespace squall::vulkan
