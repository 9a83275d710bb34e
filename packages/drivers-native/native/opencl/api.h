// The part of OpenCL that is used. A test checks it against the Khronos headers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "common/library.h"

namespace squall::opencl {

using Status = int32_t;
using Uint = uint32_t;
using Flags = uint64_t;
using Platform = struct OpaquePlatform*;
using DeviceId = struct OpaqueDevice*;
using Context = struct OpaqueContext*;
using Queue = struct OpaqueQueue*;
using Memory = struct OpaqueMemory*;
using ProgramId = struct OpaqueProgram*;
using KernelId = struct OpaqueKernel*;
using Event = struct OpaqueEvent*;
using Callback = void (*)();

constexpr Status CL_SUCCESS = 0;
constexpr Status CL_DEVICE_NOT_FOUND = -1;
constexpr Status CL_MEM_OBJECT_ALLOCATION_FAILURE = -4;
constexpr Status CL_OUT_OF_HOST_MEMORY = -6;
constexpr Status CL_KERNEL_ARG_INFO_NOT_AVAILABLE = -19;
constexpr Status CL_INVALID_WORK_GROUP_SIZE = -54;
constexpr Status CL_INVALID_WORK_ITEM_SIZE = -55;
constexpr Status CL_INVALID_BUFFER_SIZE = -61;
constexpr Status CL_INVALID_GLOBAL_WORK_SIZE = -63;
constexpr Status CL_PLATFORM_NOT_FOUND_KHR = -1001;

constexpr Uint CL_FALSE = 0;
constexpr Uint CL_TRUE = 1;
constexpr Flags CL_DEVICE_TYPE_CPU = 2;
constexpr Flags CL_DEVICE_TYPE_GPU = 4;
constexpr Flags CL_DEVICE_TYPE_ALL = 0xFFFFFFFF;
constexpr Flags CL_FP_DENORM = 1;
constexpr Flags CL_FP_INF_NAN = 2;
constexpr Flags CL_FP_ROUND_TO_NEAREST = 4;
constexpr Flags CL_FP_FMA = 32;
constexpr Flags CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 128;
constexpr Flags CL_QUEUE_PROFILING_ENABLE = 2;
constexpr Flags CL_MEM_READ_WRITE = 1;
constexpr Flags CL_MEM_USE_HOST_PTR = 8;
constexpr intptr_t CL_CONTEXT_PLATFORM = 0x1084;

constexpr Uint CL_DEVICE_TYPE = 0x1000;
constexpr Uint CL_DEVICE_VENDOR_ID = 0x1001;
constexpr Uint CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002;
constexpr Uint CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004;
constexpr Uint CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005;
constexpr Uint CL_DEVICE_ADDRESS_BITS = 0x100D;
constexpr Uint CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010;
constexpr Uint CL_DEVICE_SINGLE_FP_CONFIG = 0x101B;
constexpr Uint CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F;
constexpr Uint CL_DEVICE_LOCAL_MEM_SIZE = 0x1023;
constexpr Uint CL_DEVICE_AVAILABLE = 0x1027;
constexpr Uint CL_DEVICE_COMPILER_AVAILABLE = 0x1028;
constexpr Uint CL_DEVICE_NAME = 0x102B;
constexpr Uint CL_DRIVER_VERSION = 0x102D;
constexpr Uint CL_DEVICE_PROFILE = 0x102E;
constexpr Uint CL_DEVICE_VERSION = 0x102F;
constexpr Uint CL_DEVICE_EXTENSIONS = 0x1030;
constexpr Uint CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035;
constexpr Uint CL_DEVICE_OPENCL_C_VERSION = 0x103D;
constexpr Uint CL_DEVICE_IL_VERSION = 0x105B;
constexpr Uint CL_PROGRAM_BINARY_SIZES = 0x1165;
constexpr Uint CL_PROGRAM_BINARIES = 0x1166;
constexpr Uint CL_PROGRAM_BUILD_LOG = 0x1183;
constexpr Uint CL_KERNEL_NUM_ARGS = 0x1191;
constexpr Uint CL_KERNEL_PROGRAM = 0x1194;
constexpr Uint CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196;
constexpr Uint CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119C;
constexpr Uint CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119E;
constexpr Uint CL_KERNEL_WORK_GROUP_SIZE = 0x11B0;
constexpr Uint CL_KERNEL_COMPILE_WORK_GROUP_SIZE = 0x11B1;
constexpr Uint CL_KERNEL_LOCAL_MEM_SIZE = 0x11B2;
constexpr Uint CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3;
constexpr Uint CL_PROFILING_COMMAND_START = 0x1282;
constexpr Uint CL_PROFILING_COMMAND_END = 0x1283;

// Answers to CL_DEVICE_VENDOR_ID.
constexpr Uint kAmd = 0x1002;
constexpr Uint kNvidia = 0x10DE;

// The last three parameters are the room for the answer, the answer and its size.
template <typename... Subject>
using Query = Status(Subject..., Uint, size_t, void*, size_t*);

// The last three parameters are the events to wait for and the command's own.
template <typename... Params>
using Enqueue = Status(Queue, Params..., Uint, const Event*, Event*);

struct Api : Library {
  using Library::Library;

  Symbol<Status(Uint, Platform*, Uint*)> getPlatformIds = required("clGetPlatformIDs");
  Symbol<Status(Platform, Flags, Uint, DeviceId*, Uint*)> getDeviceIds = required("clGetDeviceIDs");
  Symbol<Query<DeviceId>> getDeviceInfo = required("clGetDeviceInfo");
  Symbol<Context(const intptr_t*, Uint, const DeviceId*, Callback, void*, Status*)> createContext =
      required("clCreateContext");
  Symbol<Status(Context)> releaseContext = required("clReleaseContext");

  Symbol<Queue(Context, DeviceId, Flags, Status*)> createQueue = required("clCreateCommandQueue");
  Symbol<Status(Queue)> finish = required("clFinish");
  Symbol<Status(Queue)> releaseQueue = required("clReleaseCommandQueue");
  Symbol<Query<Event>> getEventInfo = required("clGetEventInfo");
  Symbol<Query<Event>> getProfilingInfo = required("clGetEventProfilingInfo");
  Symbol<Status(Event)> releaseEvent = required("clReleaseEvent");

  Symbol<Memory(Context, Flags, size_t, void*, Status*)> createBuffer = required("clCreateBuffer");
  Symbol<Status(Memory)> releaseMemory = required("clReleaseMemObject");
  Symbol<Enqueue<Memory, Uint, size_t, size_t, const void*>> writeBuffer = required("clEnqueueWriteBuffer");
  Symbol<Enqueue<Memory, Uint, size_t, size_t, void*>> readBuffer = required("clEnqueueReadBuffer");
  Symbol<Enqueue<Memory, Memory, size_t, size_t, size_t>> copyBuffer = required("clEnqueueCopyBuffer");
  Symbol<Enqueue<Memory, const void*, size_t, size_t, size_t>> fillBuffer = required("clEnqueueFillBuffer");

  Symbol<ProgramId(Context, Uint, const char**, const size_t*, Status*)> createProgram =
      required("clCreateProgramWithSource");
  Symbol<ProgramId(Context, Uint, const DeviceId*, const size_t*, const unsigned char**, Status*, Status*)>
      createProgramWithBinary = required("clCreateProgramWithBinary");
  // From OpenCL 2.1.
  Symbol<ProgramId(Context, const void*, size_t, Status*)> createProgramWithIl = optional("clCreateProgramWithIL");
  Symbol<Status(ProgramId, Uint, const DeviceId*, const char*, Callback, void*)> buildProgram =
      required("clBuildProgram");
  Symbol<Query<ProgramId, DeviceId>> getBuildInfo = required("clGetProgramBuildInfo");
  Symbol<Query<ProgramId>> getProgramInfo = required("clGetProgramInfo");
  Symbol<Status(ProgramId)> releaseProgram = required("clReleaseProgram");

  Symbol<KernelId(ProgramId, const char*, Status*)> createKernel = required("clCreateKernel");
  Symbol<Query<KernelId>> getKernelInfo = required("clGetKernelInfo");
  Symbol<Query<KernelId, Uint>> getKernelArgInfo = required("clGetKernelArgInfo");
  Symbol<Query<KernelId, DeviceId>> getWorkGroupInfo = required("clGetKernelWorkGroupInfo");
  Symbol<Status(KernelId, Uint, size_t, const void*)> setKernelArg = required("clSetKernelArg");
  Symbol<Enqueue<KernelId, Uint, const size_t*, const size_t*, const size_t*>> launchKernel =
      required("clEnqueueNDRangeKernel");
  Symbol<Status(KernelId)> releaseKernel = required("clReleaseKernel");
};

DeviceError error(const char* call, Status status, const std::string& detail = "");

template <typename Signature, typename... Args>
void call(const Symbol<Signature>& symbol, Args... args) {
  const Status status = symbol.function(args...);
  if (status != CL_SUCCESS) throw error(symbol.name, status);
}

template <typename Signature, typename... Args>
auto create(const Symbol<Signature>& symbol, Args... args) {
  Status status = CL_SUCCESS;
  const auto handle = symbol.function(args..., &status);
  if (status != CL_SUCCESS) throw error(symbol.name, status);
  return handle;
}

template <typename Value, typename Signature, typename... Args>
Value query(const Symbol<Signature>& symbol, Args... args) {
  Value value{};
  call(symbol, args..., sizeof value, &value, nullptr);
  return value;
}

template <typename Item, typename Signature, typename... Args>
std::vector<Item> queryList(const Symbol<Signature>& symbol, Args... args) {
  size_t bytes = 0;
  call(symbol, args..., size_t{0}, nullptr, &bytes);
  std::vector<Item> items((bytes + sizeof(Item) - 1) / sizeof(Item));
  if (bytes > 0) call(symbol, args..., bytes, items.data(), nullptr);
  return items;
}

template <typename Signature, typename... Args>
std::string queryText(const Symbol<Signature>& symbol, Args... args) {
  std::vector<char> text = queryList<char>(symbol, args...);
  text.push_back('\0');
  return text.data();
}

// FPGAs are as old as 1.0. The loader would call through a null pointer for a function that a driver lacks.
inline bool isBefore(const Api& api, DeviceId id, const std::string& version) {
  return queryText(api.getDeviceInfo, id, CL_DEVICE_VERSION) < "OpenCL " + version;
}

}  // namespace squall::opencl
