// A Level Zero driver for the real loader to load, since there is none for CPUs. It runs kernels on the first OpenCL
// device, whose shared memory the host must be able to touch.
//
// It takes the liberties that the specification gives a driver: nothing runs before the queue is waited for, commands
// that no barrier parts run backwards, fresh memory holds rubbish, and the clock is narrow.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <level_zero/ze_ddi.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

using Step = std::function<bool()>;

struct _ze_driver_handle_t {};
struct _ze_device_handle_t {};
struct _ze_context_handle_t {};

struct _ze_module_build_log_handle_t {
  std::string text;
};

struct _ze_module_handle_t {
  cl_program program;
  int kernels = 0;
};

struct _ze_kernel_handle_t {
  ze_module_handle_t module;
  cl_kernel id;
  std::map<uint32_t, std::string> arguments{};
  size_t groupSize[3]{};
};

struct _ze_command_list_handle_t {
  std::vector<std::vector<Step>> betweenBarriers{1};
  bool isClosed = false;
};

struct _ze_command_queue_handle_t {
  std::vector<Step> pending;
};

namespace {

constexpr ze_result_t kSuccess = ZE_RESULT_SUCCESS;
constexpr uint32_t kComputeGroup = 1;
constexpr uint32_t kTickNanoseconds = 50;
constexpr uint32_t kClockBits = 32;
constexpr size_t kLargestAllocation = size_t{1} << 30;

_ze_driver_handle_t theDriver;
_ze_device_handle_t theDevice;
cl_device_id device;
cl_context context;
cl_command_queue queue;
std::mutex memoryMutex;
std::set<void*> allocations;

// Lets a test choose a function that fails.
bool isBroken(const char* function) {
  const char* broken = std::getenv("SQUALL_TEST_BROKEN_CALL");
  return broken && std::strcmp(broken, function) == 0;
}

bool isAllocation(void* address) {
  const std::lock_guard lock(memoryMutex);
  return allocations.count(address) > 0;
}

template <typename Handle>
ze_result_t listOne(uint32_t* count, Handle* items, Handle only) {
  if (items && *count > 0) *items = only;
  *count = 1;
  return kSuccess;
}

template <typename Object>
ze_result_t destroy(Object* object) {
  delete object;
  return kSuccess;
}

ze_result_t start(ze_init_flags_t) {
  if (context) return kSuccess;
  cl_platform_id platform;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) {
    return ZE_RESULT_ERROR_UNINITIALIZED;
  }
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  return kSuccess;
}

ze_result_t allocate(size_t bytes, size_t alignment, void** address) {
  if (isBroken("zeMemAllocDevice")) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  if (bytes == 0 || bytes > kLargestAllocation) return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  *address = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, alignment);
  if (!*address) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  std::memset(*address, 0xA5, bytes);
  const std::lock_guard lock(memoryMutex);
  allocations.insert(*address);
  return kSuccess;
}

ze_result_t append(ze_command_list_handle_t list, Step step) {
  if (list->isClosed) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  list->betweenBarriers.back().push_back(std::move(step));
  return kSuccess;
}

bool launch(const _ze_kernel_handle_t& kernel, ze_group_count_t count) {
  for (const auto& [index, bytes] : kernel.arguments) {
    void* address = nullptr;
    if (bytes.size() == sizeof address) std::memcpy(&address, bytes.data(), sizeof address);
    const cl_int status = isAllocation(address) ? clSetKernelArgSVMPointer(kernel.id, index, address)
                                                : clSetKernelArg(kernel.id, index, bytes.size(), bytes.data());
    if (status != CL_SUCCESS) return false;
  }
  const size_t* local = kernel.groupSize;
  const size_t global[] = {local[0] * count.groupCountX, local[1] * count.groupCountY, local[2] * count.groupCountZ};
  return clEnqueueNDRangeKernel(queue, kernel.id, 3, nullptr, global, local, 0, nullptr, nullptr) == CL_SUCCESS &&
         clFinish(queue) == CL_SUCCESS;
}

}  // namespace

extern "C" {

// The build gives this the names of the tables that are not defined below.
ze_result_t leaveTableEmpty(ze_api_version_t, void*) { return kSuccess; }

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t, ze_global_dditable_t* table) {
  table->pfnInit = start;
  return kSuccess;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t, ze_driver_dditable_t* table) {
  table->pfnGet = [](auto count, auto items) { return listOne(count, items, &theDriver); };
  table->pfnGetProperties = [](auto, auto properties) {
    properties->driverVersion = 1;
    return kSuccess;
  };
  return kSuccess;
}

// It has the limits of a GPU, and promises neither correct division nor f32 subnormals.
ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t, ze_device_dditable_t* table) {
  table->pfnGet = [](auto, auto count, auto items) { return listOne(count, items, &theDevice); };
  table->pfnGetProperties = [](auto, auto properties) {
    if (isBroken("zeDeviceGetProperties")) return ZE_RESULT_ERROR_DEVICE_LOST;
    std::strcpy(properties->name, "Level Zero stand-in");
    properties->type = ZE_DEVICE_TYPE_GPU;
    properties->maxMemAllocSize = kLargestAllocation;
    properties->numSlices = 1;
    properties->numSubslicesPerSlice = 2;
    properties->numEUsPerSubslice = properties->numThreadsPerEU = properties->physicalEUSimdWidth = 8;
    properties->timerResolution = kTickNanoseconds;
    properties->timestampValidBits = kClockBits;
    return kSuccess;
  };
  table->pfnGetComputeProperties = [](auto, auto properties) {
    properties->maxTotalGroupSize = properties->maxGroupSizeX = properties->maxGroupSizeY = 512;
    properties->maxGroupSizeZ = 64;
    properties->maxGroupCountX = UINT32_MAX;
    properties->maxGroupCountY = properties->maxGroupCountZ = 65535;
    properties->maxSharedLocalMemory = 65536;
    return kSuccess;
  };
  table->pfnGetModuleProperties = [](auto, auto properties) {
    properties->spirvVersionSupported = ZE_MAKE_VERSION(1, 0);
    properties->flags = ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
    properties->fp32flags = ZE_DEVICE_FP_FLAG_FMA;
    return kSuccess;
  };
  table->pfnGetMemoryProperties = [](auto, auto count, auto memories) {
    if (memories) memories->totalSize = 4 * kLargestAllocation;
    *count = 1;
    return kSuccess;
  };
  table->pfnGetCommandQueueGroupProperties = [](auto, auto count, auto groups) {
    *count = kComputeGroup + 1;
    if (!groups) return kSuccess;
    groups[0].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    groups[kComputeGroup].flags = groups[0].flags | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    groups[kComputeGroup].maxMemoryFillPatternSize = 4;
    return kSuccess;
  };
  return kSuccess;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t, ze_context_dditable_t* table) {
  table->pfnCreate = [](auto, auto, auto made) {
    if (isBroken("zeContextCreate")) return ZE_RESULT_ERROR_DEVICE_LOST;
    *made = new _ze_context_handle_t;
    return kSuccess;
  };
  table->pfnMakeMemoryResident = [](auto, auto, auto address, auto) {
    return isAllocation(address) ? kSuccess : ZE_RESULT_ERROR_INVALID_ARGUMENT;
  };
  table->pfnDestroy = destroy;
  return kSuccess;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t, ze_mem_dditable_t* table) {
  table->pfnAllocDevice = [](auto, auto, auto bytes, auto alignment, auto, auto address) {
    return allocate(bytes, alignment, address);
  };
  table->pfnAllocHost = [](auto, auto, auto bytes, auto alignment, auto address) {
    return allocate(bytes, alignment, address);
  };
  table->pfnFree = [](auto, auto address) {
    const std::lock_guard lock(memoryMutex);
    if (allocations.erase(address) == 0) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    clSVMFree(context, address);
    return kSuccess;
  };
  return kSuccess;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t, ze_module_dditable_t* table) {
  table->pfnCreate = [](auto, auto, auto desc, auto made, auto log) {
    *log = new _ze_module_build_log_handle_t{std::string("The flags were '") + desc->pBuildFlags + "'"};
    const cl_program program = clCreateProgramWithIL(context, desc->pInputModule, desc->inputSize, nullptr);
    if (!program || clBuildProgram(program, 1, &device, desc->pBuildFlags, nullptr, nullptr) != CL_SUCCESS) {
      return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    }
    *made = new _ze_module_handle_t{program};
    return kSuccess;
  };
  table->pfnDestroy = [](auto module) {
    if (module->kernels > 0) return ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;
    clReleaseProgram(module->program);
    return destroy(module);
  };
  return kSuccess;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t, ze_module_build_log_dditable_t* table) {
  table->pfnGetString = [](auto log, auto bytes, auto text) {
    if (text) std::strncpy(text, log->text.c_str(), *bytes);
    *bytes = log->text.size() + 1;
    return kSuccess;
  };
  table->pfnDestroy = destroy;
  return kSuccess;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t, ze_kernel_dditable_t* table) {
  table->pfnCreate = [](auto module, auto desc, auto made) {
    const cl_kernel id = clCreateKernel(module->program, desc->pKernelName, nullptr);
    if (!id) return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    ++module->kernels;
    *made = new _ze_kernel_handle_t{module, id};
    return kSuccess;
  };
  table->pfnGetProperties = [](auto kernel, auto properties) {
    cl_ulong localBytes = 0;
    clGetKernelWorkGroupInfo(kernel->id, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof localBytes, &localBytes, nullptr);
    clGetKernelInfo(kernel->id, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &properties->numKernelArgs, nullptr);
    properties->localMemSize = static_cast<uint32_t>(localBytes);
    properties->maxSubgroupSize = 16;
    properties->maxNumSubgroups = 32;
    return kSuccess;
  };
  table->pfnSetArgumentValue = [](auto kernel, auto index, auto bytes, auto value) {
    kernel->arguments[index].assign(static_cast<const char*>(value), bytes);
    return kSuccess;
  };
  table->pfnSetGroupSize = [](auto kernel, auto x, auto y, auto z) {
    kernel->groupSize[0] = x;
    kernel->groupSize[1] = y;
    kernel->groupSize[2] = z;
    return kSuccess;
  };
  table->pfnDestroy = [](auto kernel) {
    --kernel->module->kernels;
    clReleaseKernel(kernel->id);
    return destroy(kernel);
  };
  return kSuccess;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t, ze_command_list_dditable_t* table) {
  table->pfnCreate = [](auto, auto, auto desc, auto made) {
    if (desc->commandQueueGroupOrdinal != kComputeGroup) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    *made = new _ze_command_list_handle_t;
    return kSuccess;
  };
  table->pfnAppendBarrier = [](auto list, auto...) {
    list->betweenBarriers.emplace_back();
    return kSuccess;
  };
  table->pfnAppendMemoryCopy = [](auto list, auto to, auto from, auto bytes, auto...) {
    if (to == from) return ZE_RESULT_ERROR_OVERLAPPING_REGIONS;
    return append(list, [=] { return std::memcpy(to, from, bytes) == to; });
  };
  table->pfnAppendMemoryFill = [](auto list, auto to, auto pattern, auto patternBytes, auto bytes, auto...) {
    if (patternBytes > 4 || bytes % patternBytes != 0) return ZE_RESULT_ERROR_INVALID_SIZE;
    return append(list, [=, unit = std::string(static_cast<const char*>(pattern), patternBytes)] {
      for (size_t at = 0; at < bytes; ++at) static_cast<char*>(to)[at] = unit[at % patternBytes];
      return true;
    });
  };
  table->pfnAppendLaunchKernel = [](auto list, auto kernel, auto count, auto...) {
    return append(list, [state = *kernel, count = *count] { return launch(state, count); });
  };
  table->pfnAppendWriteGlobalTimestamp = [](auto list, auto tick, auto...) {
    return append(list, [=] {
      const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
      *tick = static_cast<uint64_t>(now.count() / kTickNanoseconds) % (uint64_t{1} << kClockBits);
      return true;
    });
  };
  table->pfnClose = [](auto list) {
    list->isClosed = true;
    return kSuccess;
  };
  table->pfnReset = [](auto list) {
    *list = {};
    return kSuccess;
  };
  table->pfnDestroy = destroy;
  return kSuccess;
}

ze_result_t zeGetCommandQueueProcAddrTable(ze_api_version_t, ze_command_queue_dditable_t* table) {
  table->pfnCreate = [](auto, auto, auto desc, auto made) {
    if (desc->ordinal != kComputeGroup) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    *made = new _ze_command_queue_handle_t;
    return kSuccess;
  };
  table->pfnExecuteCommandLists = [](auto target, auto count, auto lists, auto) {
    if (isBroken("zeCommandQueueExecuteCommandLists")) return ZE_RESULT_ERROR_UNKNOWN;
    if (isBroken("the device")) return ZE_RESULT_ERROR_DEVICE_LOST;
    if (count != 1 || !lists[0]->isClosed) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    for (const auto& steps : lists[0]->betweenBarriers) {
      target->pending.insert(target->pending.end(), steps.rbegin(), steps.rend());
    }
    return kSuccess;
  };
  table->pfnSynchronize = [](auto target, auto) {
    for (const Step& step : std::vector<Step>(std::move(target->pending))) {
      if (!step()) return ZE_RESULT_ERROR_UNKNOWN;
    }
    return kSuccess;
  };
  table->pfnDestroy = destroy;
  return kSuccess;
}
}
