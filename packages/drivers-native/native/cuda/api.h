// The part of the CUDA driver API that is used, as CUDA 10 and later export it. A test checks it against cuda.h.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/library.h"

namespace squall::cuda {

using Result = int;
using DeviceId = int;
using Address = unsigned long long;
using Context = struct OpaqueContext*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Linker = struct OpaqueLinker*;
using Graph = struct OpaqueGraph*;
using GraphExec = struct OpaqueGraphExec*;

struct GraphUpdateInfo {
  int result;
  void* node;
  void* fromNode;
};

constexpr Result CUDA_SUCCESS = 0;
constexpr Result CUDA_ERROR_INVALID_VALUE = 1;
constexpr Result CUDA_ERROR_OUT_OF_MEMORY = 2;
constexpr Result CUDA_ERROR_STUB_LIBRARY = 34;
constexpr Result CUDA_ERROR_NO_DEVICE = 100;
constexpr Result CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701;

// After any of these, the context fails every call until the process ends.
constexpr Result CUDA_ERROR_ILLEGAL_ADDRESS = 700;
constexpr Result CUDA_ERROR_LAUNCH_TIMEOUT = 702;
constexpr Result CUDA_ERROR_ASSERT = 710;
constexpr Result CUDA_ERROR_HARDWARE_STACK_ERROR = 714;
constexpr Result CUDA_ERROR_ILLEGAL_INSTRUCTION = 715;
constexpr Result CUDA_ERROR_MISALIGNED_ADDRESS = 716;
constexpr Result CUDA_ERROR_INVALID_ADDRESS_SPACE = 717;
constexpr Result CUDA_ERROR_INVALID_PC = 718;
constexpr Result CUDA_ERROR_LAUNCH_FAILED = 719;
constexpr Result CUDA_ERROR_MPS_CLIENT_TERMINATED = 810;

constexpr int CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7;
constexpr int CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97;
constexpr int CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0;
constexpr int CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;

constexpr int CU_JIT_MAX_REGISTERS = 0;
constexpr int CU_JIT_ERROR_LOG_BUFFER = 5;
constexpr int CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;
constexpr int CU_JIT_OPTIMIZATION_LEVEL = 7;
constexpr int CU_JIT_GENERATE_DEBUG_INFO = 11;
constexpr int CU_JIT_GENERATE_LINE_INFO = 13;

constexpr int CU_JIT_INPUT_PTX = 1;

constexpr unsigned CU_STREAM_NON_BLOCKING = 1;
constexpr int CU_STREAM_CAPTURE_MODE_THREAD_LOCAL = 1;
constexpr unsigned CU_EVENT_DEFAULT = 0;
constexpr unsigned CU_EVENT_DISABLE_TIMING = 2;
constexpr unsigned CU_MEMHOSTREGISTER_PORTABLE = 1;
constexpr size_t CU_LAUNCH_PARAM_END_AS_INT = 0;
constexpr size_t CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT = 1;
constexpr size_t CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT = 2;

struct Api : Library {
  using Library::Library;

  Symbol<Result(unsigned)> init = required("cuInit");
  Symbol<Result(Result, const char**)> getErrorName = required("cuGetErrorName");
  Symbol<Result(int*)> driverGetVersion = required("cuDriverGetVersion");

  Symbol<Result(int*)> deviceGetCount = required("cuDeviceGetCount");
  Symbol<Result(DeviceId*, int)> deviceGet = required("cuDeviceGet");
  Symbol<Result(char*, int, DeviceId)> deviceGetName = required("cuDeviceGetName");
  Symbol<Result(size_t*, DeviceId)> deviceTotalMem = required("cuDeviceTotalMem_v2");
  Symbol<Result(int*, int, DeviceId)> deviceGetAttribute = required("cuDeviceGetAttribute");
  Symbol<Result(char*, int, DeviceId)> deviceGetBusId = required("cuDeviceGetPCIBusId");
  Symbol<Result(Context*, DeviceId)> primaryCtxRetain = required("cuDevicePrimaryCtxRetain");
  Symbol<Result(DeviceId)> primaryCtxRelease = required("cuDevicePrimaryCtxRelease");
  Symbol<Result(Context)> ctxSetCurrent = required("cuCtxSetCurrent");

  Symbol<Result(Stream*, unsigned)> streamCreate = required("cuStreamCreate");
  Symbol<Result(Stream)> streamSynchronize = required("cuStreamSynchronize");
  Symbol<Result(Stream, Event, unsigned)> streamWaitEvent = required("cuStreamWaitEvent");
  Symbol<Result(Stream)> streamDestroy = required("cuStreamDestroy_v2");
  Symbol<Result(Event*, unsigned)> eventCreate = required("cuEventCreate");
  Symbol<Result(Event, Stream)> eventRecord = required("cuEventRecord");
  Symbol<Result(float*, Event, Event)> eventElapsedTime = required("cuEventElapsedTime");
  Symbol<Result(Event)> eventDestroy = required("cuEventDestroy_v2");

  Symbol<Result(Address*, size_t)> memAlloc = required("cuMemAlloc_v2");
  Symbol<Result(Address)> memFree = required("cuMemFree_v2");
  Symbol<Result(void*, size_t, unsigned)> hostRegister = required("cuMemHostRegister_v2");
  Symbol<Result(void*)> hostUnregister = required("cuMemHostUnregister");
  Symbol<Result(Address, const void*, size_t, Stream)> memcpyHtoD = required("cuMemcpyHtoDAsync_v2");
  Symbol<Result(void*, Address, size_t, Stream)> memcpyDtoH = required("cuMemcpyDtoHAsync_v2");
  Symbol<Result(Address, Address, size_t, Stream)> memcpyDtoD = required("cuMemcpyDtoDAsync_v2");
  Symbol<Result(Address, unsigned char, size_t, Stream)> memsetD8 = required("cuMemsetD8Async");

  Symbol<Result(unsigned, int*, void**, Linker*)> linkCreate = required("cuLinkCreate_v2");
  Symbol<Result(Linker, int, void*, size_t, const char*, unsigned, int*, void**)> linkAdd =
      required("cuLinkAddData_v2");
  Symbol<Result(Linker, void**, size_t*)> linkComplete = required("cuLinkComplete");
  Symbol<Result(Linker)> linkDestroy = required("cuLinkDestroy");
  Symbol<Result(Module*, const void*, unsigned, int*, void**)> moduleLoadData = required("cuModuleLoadDataEx");
  Symbol<Result(Function*, Module, const char*)> moduleGetFunction = required("cuModuleGetFunction");
  Symbol<Result(Module)> moduleUnload = required("cuModuleUnload");
  Symbol<Result(int*, int, Function)> funcGetAttribute = required("cuFuncGetAttribute");
  Symbol<Result(Function, size_t, size_t*, size_t*)> funcGetParamInfo = optional("cuFuncGetParamInfo");
  Symbol<Result(Function, int, int)> funcSetAttribute = required("cuFuncSetAttribute");
  Symbol<Result(int*, Function, int, size_t)> occupancy = required("cuOccupancyMaxActiveBlocksPerMultiprocessor");
  Symbol<Result(Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**, void**)>
      launchKernel = required("cuLaunchKernel");

  // The last of these came with CUDA 12.
  Symbol<Result(Stream, int)> beginCapture = optional("cuStreamBeginCapture_v2");
  Symbol<Result(Stream, Graph*)> endCapture = optional("cuStreamEndCapture");
  Symbol<Result(Graph)> graphDestroy = optional("cuGraphDestroy");
  Symbol<Result(GraphExec*, Graph, unsigned long long)> graphInstantiate = optional("cuGraphInstantiateWithFlags");
  Symbol<Result(GraphExec, Stream)> graphLaunch = optional("cuGraphLaunch");
  Symbol<Result(GraphExec)> graphExecDestroy = optional("cuGraphExecDestroy");
  Symbol<Result(GraphExec, Graph, GraphUpdateInfo*)> graphUpdate = optional("cuGraphExecUpdate_v2");

  template <typename Signature, typename... Args>
  void call(const Symbol<Signature>& symbol, Args... args) const {
    const Result result = symbol.function(args...);
    if (result != CUDA_SUCCESS) throw error(symbol.name, result);
  }

  DeviceError error(const char* call, Result result, const std::string& detail = "") const;
};

}  // namespace squall::cuda
