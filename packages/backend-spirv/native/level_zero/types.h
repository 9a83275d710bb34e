// The part of Level Zero's types and constants that Squall uses. A test compares them with Intel's header, where
// `DeviceProperties` is `ze_device_properties_t`. A member that is named `unused` stands for a run of others.
#pragma once

#include <cstddef>
#include <cstdint>

namespace squall::level_zero {

using Result = int32_t;
using Uint = uint32_t;
using Flags = uint32_t;

using DriverId = struct OpaqueDriver*;
using DeviceId = struct OpaqueDevice*;
using Context = struct OpaqueContext*;
using Queue = struct OpaqueQueue*;
using CommandList = struct OpaqueCommandList*;
using Module = struct OpaqueModule*;
using BuildLog = struct OpaqueBuildLog*;
using KernelId = struct OpaqueKernel*;
using Event = struct OpaqueEvent*;
using Fence = struct OpaqueFence*;

constexpr Result ZE_RESULT_SUCCESS = 0;
constexpr Result ZE_RESULT_ERROR_DEVICE_LOST = 0x70000001;
constexpr Result ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY = 0x70000002;
constexpr Result ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY = 0x70000003;
constexpr Result ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET = 0x70000006;
constexpr Result ZE_RESULT_ERROR_UNINITIALIZED = 0x78000001;
constexpr Result ZE_RESULT_ERROR_UNSUPPORTED_SIZE = 0x78000009;
constexpr Result ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION = 0x78000013;

constexpr Uint ZE_DEVICE_TYPE_GPU = 1;
constexpr Uint ZE_DEVICE_TYPE_CPU = 2;
constexpr Uint ZE_MODULE_FORMAT_IL_SPIRV = 0;

constexpr Flags ZE_DEVICE_MODULE_FLAG_FP64 = 0x2;
constexpr Flags ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS = 0x4;
constexpr Flags ZE_DEVICE_FP_FLAG_DENORM = 0x1;
constexpr Flags ZE_DEVICE_FP_FLAG_FMA = 0x20;
constexpr Flags ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT = 0x40;
constexpr Flags ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE = 0x1;

// How every extensible structure begins.
template <Uint type>
struct Typed {
  Uint stype = type;
  void* pNext = nullptr;
};

struct DriverProperties : Typed<0x1> {
  Uint unused1[4]{};
  Uint driverVersion{};
};

struct DeviceProperties : Typed<0x3> {
  Uint type{};
  Uint unused1[5]{};
  uint64_t maxMemAllocSize{};
  Uint unused2[2]{};
  Uint numThreadsPerEU{};
  Uint physicalEUSimdWidth{};
  Uint numEUsPerSubslice{};
  Uint numSubslicesPerSlice{};
  Uint numSlices{};
  // In nanoseconds, for this type of structure.
  uint64_t timerResolution{};
  Uint timestampValidBits{};
  Uint unused3[5]{};
  char name[256]{};
};

struct DeviceComputeProperties : Typed<0x4> {
  Uint maxTotalGroupSize{};
  Uint maxGroupSizeX{};
  Uint maxGroupSizeY{};
  Uint maxGroupSizeZ{};
  Uint maxGroupCountX{};
  Uint maxGroupCountY{};
  Uint maxGroupCountZ{};
  Uint maxSharedLocalMemory{};
  Uint unused1[9]{};
};

struct DeviceModuleProperties : Typed<0x5> {
  Uint spirvVersionSupported{};
  Flags flags{};
  Uint unused1[1]{};
  Flags fp32flags{};
  Uint unused2[7]{};
};

struct CommandQueueGroupProperties : Typed<0x6> {
  Flags flags{};
  size_t maxMemoryFillPatternSize{};
  Uint numQueues{};
};

struct DeviceMemoryProperties : Typed<0x7> {
  Uint unused1[4]{};
  uint64_t totalSize{};
  Uint unused2[64]{};
};

struct ContextDesc : Typed<0xd> {
  Uint unused1[1]{};
};

struct CommandQueueDesc : Typed<0xe> {
  Uint ordinal{};
  Uint unused1[4]{};
};

struct CommandListDesc : Typed<0xf> {
  Uint commandQueueGroupOrdinal{};
  Uint unused1[1]{};
};

struct DeviceMemAllocDesc : Typed<0x15> {
  Uint unused1[2]{};
};

struct HostMemAllocDesc : Typed<0x16> {
  Uint unused1[1]{};
};

struct ModuleDesc : Typed<0x1b> {
  Uint format{};
  size_t inputSize{};
  const uint8_t* pInputModule{};
  const char* pBuildFlags{};
  const void* pConstants{};
};

struct KernelDesc : Typed<0x1d> {
  Uint unused1[1]{};
  const char* pKernelName{};
};

struct KernelProperties : Typed<0x1e> {
  Uint numKernelArgs{};
  Uint unused1[5]{};
  Uint maxSubgroupSize{};
  Uint maxNumSubgroups{};
  Uint localMemSize{};
  Uint unused2[10]{};
};

struct GroupCount {
  Uint groupCountX{};
  Uint groupCountY{};
  Uint groupCountZ{};
};

}  // namespace squall::level_zero
