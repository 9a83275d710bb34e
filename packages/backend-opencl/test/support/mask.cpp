// Makes an OpenCL device pass for a lesser one, and holds its callers to that. The other functions are the loader's.
//
// Each MASK_<query> variable, such as MASK_CL_DEVICE_TYPE, replaces the answer to that query. MASK_EVENT_STATUS is
// how every command has ended.
#include <CL/cl.h>
#include <dlfcn.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include <utility>
#include <vector>

#define ORIGINAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

namespace {

struct Query {
  cl_device_info id;
  const char* variable;
  // 0 for text.
  size_t bytes;
};

#define QUERY(id, bytes) {id, "MASK_" #id, bytes}
const Query kQueries[] = {
    QUERY(CL_DEVICE_NAME, 0),
    QUERY(CL_DEVICE_VERSION, 0),
    QUERY(CL_DEVICE_OPENCL_C_VERSION, 0),
    QUERY(CL_DEVICE_PROFILE, 0),
    QUERY(CL_DEVICE_EXTENSIONS, 0),
    QUERY(CL_DEVICE_TYPE, sizeof(cl_device_type)),
    QUERY(CL_DEVICE_SINGLE_FP_CONFIG, sizeof(cl_device_fp_config)),
    QUERY(CL_DEVICE_COMPILER_AVAILABLE, sizeof(cl_bool)),
    QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint)),
    QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t)),
    QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong)),
    QUERY(CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong)),
};

bool lacks(const char* variable, const char* word) { return getenv(variable) && !strstr(getenv(variable), word); }

bool lacksFloatFeature(cl_device_fp_config feature) {
  const char* features = getenv("MASK_CL_DEVICE_SINGLE_FP_CONFIG");
  return features && !(strtoull(features, nullptr, 10) & feature);
}

bool matches(const char* text, const char* pattern) {
  regex_t compiled;
  regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
  const bool isFound = regexec(&compiled, text, 0, nullptr, 0) == 0;
  regfree(&compiled);
  return isFound;
}

bool needsWhatIsMasked(const char* source) {
  const char* const kNeeds[][2] = {{R"(\bdouble[0-9]*\b)", "cl_khr_fp64"}, {R"(\batom_)", "cl_khr_int64_base_atomics"}};
  for (const auto& [pattern, extension] : kNeeds) {
    if (matches(source, pattern) && lacks("MASK_CL_DEVICE_EXTENSIONS", extension)) return true;
  }
  return lacks("MASK_CL_DEVICE_COMPILER_AVAILABLE", "1");
}

bool isBefore(const char* version) {
  return getenv("MASK_CL_DEVICE_VERSION") && strcmp(getenv("MASK_CL_DEVICE_VERSION"), version) < 0;
}

// A real loader would call through a null pointer.
void requireVersion12() {
  if (isBefore("OpenCL 1.2")) abort();
}

// The host memory of the reads that this thread has not waited for, which may not be used yet.
thread_local std::vector<std::pair<const char*, const char*>> unfinishedReads;

}  // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info id, size_t room, void* answer, size_t* size) {
  if (id == CL_DEVICE_OPENCL_C_VERSION && isBefore("OpenCL 1.1")) return CL_INVALID_VALUE;
  for (const Query& query : kQueries) {
    const char* text = query.id == id ? getenv(query.variable) : nullptr;
    if (!text) continue;
    const cl_ulong number = strtoull(text, nullptr, 10);
    const size_t bytes = query.bytes ? query.bytes : strlen(text) + 1;
    if (answer && room < bytes) return CL_INVALID_VALUE;
    if (answer) memcpy(answer, query.bytes ? static_cast<const void*>(&number) : text, bytes);
    if (size) *size = bytes;
    return CL_SUCCESS;
  }
  return ORIGINAL(clGetDeviceInfo)(device, id, room, answer, size);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** sources, const size_t* lengths,
                                     cl_int* status) {
  if (!needsWhatIsMasked(sources[0])) {
    return ORIGINAL(clCreateProgramWithSource)(context, count, sources, lengths, status);
  }
  *status = CL_INVALID_OPERATION;
  return nullptr;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
  if (strstr(options, "correctly-rounded") && lacksFloatFeature(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)) {
    return CL_INVALID_BUILD_OPTIONS;
  }
  return ORIGINAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternBytes,
                           size_t offset, size_t bytes, cl_uint count, const cl_event* after, cl_event* event) {
  requireVersion12();
  return ORIGINAL(clEnqueueFillBuffer)(queue, buffer, pattern, patternBytes, offset, bytes, count, after, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                           void* host, cl_uint count, const cl_event* after, cl_event* event) {
  unfinishedReads.emplace_back(static_cast<char*>(host), static_cast<char*>(host) + bytes);
  return ORIGINAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, host, count, after, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                            const void* host, cl_uint count, const cl_event* after, cl_event* event) {
  for (const auto& [start, end] : unfinishedReads) {
    if (host < end && start < static_cast<const char*>(host) + bytes) return CL_INVALID_HOST_PTR;
  }
  return ORIGINAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, host, count, after, event);
}

cl_int clFinish(cl_command_queue queue) {
  unfinishedReads.clear();
  return ORIGINAL(clFinish)(queue);
}

cl_int clGetEventInfo(cl_event event, cl_event_info id, size_t room, void* answer, size_t* size) {
  const char* status = id == CL_EVENT_COMMAND_EXECUTION_STATUS ? getenv("MASK_EVENT_STATUS") : nullptr;
  if (!status) return ORIGINAL(clGetEventInfo)(event, id, room, answer, size);
  *static_cast<cl_int*>(answer) = atoi(status);
  return CL_SUCCESS;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info id, size_t room, void* answer,
                          size_t* size) {
  requireVersion12();
  return ORIGINAL(clGetKernelArgInfo)(kernel, index, id, room, answer, size);
}
