// Stands in for libcuda. Device memory is host memory, and a stream's work waits until the stream is synchronised.
//
// MOCK_CUDA_FAIL="name code" makes a function fail. MOCK_CUDA_TRACE names a file that gets the name of each call.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace {

enum Result {
  kSuccess = 0,
  kInvalidValue = 1,
  kInvalidContext = 201,
  kInvalidPtx = 218,
  kNotFound = 500,
};

const std::map<int, const char*> kErrorNames = {
    {1, "CUDA_ERROR_INVALID_VALUE"},     {2, "CUDA_ERROR_OUT_OF_MEMORY"},
    {100, "CUDA_ERROR_NO_DEVICE"},       {201, "CUDA_ERROR_INVALID_CONTEXT"},
    {218, "CUDA_ERROR_INVALID_PTX"},     {500, "CUDA_ERROR_NOT_FOUND"},
    {700, "CUDA_ERROR_ILLEGAL_ADDRESS"}, {701, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"},
};

// An H100's, by CUdevice_attribute, except that there is no more shared memory to opt in to.
const std::map<int, int> kAttributes = {
    {1, 1024},  {2, 1024},  {3, 1024}, {4, 64}, {5, INT32_MAX}, {6, 65535},
    {7, 65535}, {97, 0}, {16, 132}, {75, 9}, {76, 0},
};

struct Param {
  size_t offset;
  size_t bytes;
};

struct Function {
  std::string name;
  std::vector<Param> params;
};

using Module = std::map<std::string, Function>;

using Graph = std::vector<std::function<int()>>;

// It does no more than it must, which shows up a missing wait between streams.
struct Stream {
  std::deque<std::function<int()>> pending;
  size_t finished = 0;
  int failure = kSuccess;
  float milliseconds = 0;
  Graph* capture = nullptr;

  void runUntil(size_t count) {
    for (; finished < count; ++finished) {
      const auto work = std::move(pending.front());
      pending.pop_front();
      if (!failure) failure = work();
    }
  }
};

struct Event {
  Stream* stream;
  size_t count;
  float milliseconds;
};

struct Linker {
  char* log;
  std::string image;
};

struct Launch {
  const Function* function;
  uint32_t shape[6];
  std::vector<char> block;

  template <typename Value>
  Value argument(size_t index) const {
    Value value;
    std::memcpy(&value, &block[function->params[index].offset], sizeof value);
    return value;
  }

  void operator()() const {
    if (function->name == "scale_kernel") {
      for (uint32_t i = 0; i < shape[0] * shape[3]; ++i) argument<float*>(0)[i] *= argument<float>(1);
    } else if (function->name == "echo_kernel") {
      const uint64_t words[] = {argument<uint32_t>(0), argument<uint32_t>(2), argument<uint64_t>(3),
                                argument<uint32_t>(4), argument<uint64_t>(5), argument<uint64_t>(6)};
      std::memcpy(argument<void*>(1), words, sizeof words);
    } else if (function->name == "shape_kernel") {
      std::memcpy(argument<void*>(0), shape, sizeof shape);
    } else {
      const auto out = argument<volatile uint32_t*>(0);
      for (uint32_t i = 1, rounds = argument<uint32_t>(1); i <= rounds; ++i) *out = i;
    }
  }
};

Module parse(std::string ptx) {
  for (char& character : ptx) character = character == '(' ? ' ' : character;
  std::istringstream words(ptx);
  Module module;
  Function* function = nullptr;
  for (std::string word; words >> word;) {
    if (word == ".entry" && words >> word) {
      function = &(module[word] = {word, {}});
    } else if (word == ".param" && words >> word) {
      const size_t bytes = std::stoul(word.substr(2)) / 8;
      const size_t end = function->params.empty() ? 0 : function->params.back().offset + function->params.back().bytes;
      function->params.push_back({(end + bytes - 1) / bytes * bytes, bytes});
    }
  }
  return module;
}

thread_local void* currentContext = nullptr;

void trace(const std::string& line) {
  if (const char* file = std::getenv("MOCK_CUDA_TRACE")) std::ofstream(file, std::ios::app) << line << '\n';
}

int failureOf(const std::string& name, bool needsContext) {
  trace(name);
  if (const char* failure = std::getenv("MOCK_CUDA_FAIL")) {
    std::string failing;
    int code = 0;
    std::istringstream(failure) >> failing >> code;
    if (failing == name) return code;
  }
  return needsContext && !currentContext ? kInvalidContext : kSuccess;
}

template <typename Body>
int anywhere(const char* name, Body body) {
  const int failure = failureOf(name, false);
  if (!failure) body();
  return failure;
}

template <typename Body>
int inContext(const char* name, Body body) {
  const int failure = failureOf(name, true);
  if (!failure) body();
  return failure;
}

// Each command takes a millisecond of the stream's own time.
void append(Stream& stream, std::function<int()> work) {
  if (stream.capture) return stream.capture->push_back(std::move(work));
  stream.pending.push_back(std::move(work));
  ++stream.milliseconds;
}

int enqueue(const char* name, Stream* stream, std::function<void()> work) {
  return inContext(name, [&] { append(*stream, [work] { return work(), kSuccess; }); });
}

}  // namespace

extern "C" {

// For a stand-in that launches kernels of its own.
void mockEnqueue(void* stream, const std::function<int()>& work) { append(*static_cast<Stream*>(stream), work); }

int cuGetErrorName(int code, const char** name) {
  if (!kErrorNames.count(code)) return kInvalidValue;
  *name = kErrorNames.at(code);
  return kSuccess;
}

// The same file serves as NVML and NVTX.
int nvmlInit_v2() { return failureOf(__func__, false); }
int nvmlDeviceGetHandleByPciBusId_v2(const char* id, void**) { return std::strcmp(id, "0000:01:00.0"); }
int nvmlDeviceGetPowerUsage(void*, unsigned* milliwatts) {
  return anywhere(__func__, [=] { *milliwatts = 123500; });
}
int nvtxRangePushA(const char* label) { return trace(std::string("push ") + label), 0; }
int nvtxRangePop() { return trace("pop"), 0; }

int cuInit(unsigned) { return failureOf(__func__, false); }
int cuDriverGetVersion(int* version) {
  return anywhere(__func__, [=] { *version = 12040; });
}
int cuDeviceGetCount(int* count) {
  return anywhere(__func__, [=] { *count = 1; });
}
int cuDeviceGet(int* device, int ordinal) {
  return anywhere(__func__, [=] { *device = ordinal; });
}
int cuDeviceTotalMem_v2(size_t* bytes, int) {
  return anywhere(__func__, [=] { *bytes = size_t{1} << 30; });
}

int cuDeviceGetName(char* name, int room, int) {
  return anywhere(__func__, [=] { std::snprintf(name, static_cast<size_t>(room), "Mock GPU"); });
}

int cuDeviceGetAttribute(int* value, int which, int) {
  return anywhere(__func__, [=] { *value = kAttributes.at(which); });
}

int cuDevicePrimaryCtxRetain(void** context, int) {
  static char primary;
  return anywhere(__func__, [=] { *context = &primary; });
}

int cuDevicePrimaryCtxRelease(int) { return failureOf(__func__, false); }
int cuCtxSetCurrent(void* context) {
  return anywhere(__func__, [=] { currentContext = context; });
}

int cuStreamCreate(void** stream, unsigned) {
  return inContext(__func__, [=] { *stream = new Stream; });
}
int cuStreamDestroy_v2(void* stream) {
  return inContext(__func__, [=] { delete static_cast<Stream*>(stream); });
}

int cuStreamSynchronize(Stream* stream) {
  const int failure = failureOf(__func__, true);
  if (failure) stream->failure = failure;
  stream->runUntil(stream->finished + stream->pending.size());
  return std::exchange(stream->failure, kSuccess);
}

int cuStreamWaitEvent(Stream* stream, Event* event, unsigned) {
  return enqueue(__func__, stream, [other = event->stream, count = event->count] { other->runUntil(count); });
}

int cuEventCreate(Event** event, unsigned) {
  return inContext(__func__, [=] { *event = new Event; });
}
int cuEventDestroy_v2(Event* event) {
  return inContext(__func__, [=] { delete event; });
}

int cuEventRecord(Event* event, Stream* stream) {
  return inContext(__func__,
                   [=] { *event = {stream, stream->finished + stream->pending.size(), stream->milliseconds}; });
}

int cuEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return inContext(__func__, [=] { *milliseconds = end->milliseconds - start->milliseconds; });
}

int cuStreamBeginCapture_v2(Stream* stream, int) {
  return inContext(__func__, [=] { stream->capture = new Graph; });
}

int cuStreamEndCapture(Stream* stream, Graph** graph) {
  *graph = std::exchange(stream->capture, nullptr);
  return failureOf(__func__, true);
}

int cuGraphInstantiateWithFlags(Graph** executable, Graph* graph, unsigned long long) {
  return inContext(__func__, [=] { *executable = new Graph(*graph); });
}
int cuGraphExecUpdate_v2(Graph* executable, Graph* graph, void*) {
  return inContext(__func__, [=] { *executable = *graph; });
}
int cuGraphDestroy(Graph* graph) {
  return inContext(__func__, [=] { delete graph; });
}
int cuGraphExecDestroy(Graph* executable) {
  return inContext(__func__, [=] { delete executable; });
}

int cuGraphLaunch(Graph* executable, Stream* stream) {
  return inContext(__func__, [=] {
    for (const auto& work : *executable) append(*stream, work);
  });
}

int cuMemHostRegister_v2(void*, size_t, unsigned) { return failureOf(__func__, true); }
int cuMemHostUnregister(void*) { return failureOf(__func__, true); }

int cuDeviceGetPCIBusId(char* id, int room, int) {
  return anywhere(__func__, [=] { std::snprintf(id, static_cast<size_t>(room), "0000:01:00.0"); });
}

int cuMemAlloc_v2(void** address, size_t bytes) {
  return inContext(__func__, [=] { *address = std::malloc(bytes); });
}
int cuMemFree_v2(void* address) {
  return inContext(__func__, [=] { std::free(address); });
}

int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, void* stream) {
  return enqueue(__func__, static_cast<Stream*>(stream), [=] { std::memcpy(to, from, bytes); });
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, void* stream) {
  return enqueue(__func__, static_cast<Stream*>(stream), [=] { std::memcpy(to, from, bytes); });
}

int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes, void* stream) {
  return enqueue(__func__, static_cast<Stream*>(stream), [=] { std::memcpy(to, from, bytes); });
}

int cuMemsetD8Async(void* to, unsigned char value, size_t bytes, void* stream) {
  return enqueue(__func__, static_cast<Stream*>(stream), [=] { std::memset(to, value, bytes); });
}

int cuLinkCreate_v2(unsigned optionCount, int* keys, void** values, Linker** linker) {
  constexpr int kErrorLog = 5;
  char* log = static_cast<char*>(values[std::find(keys, keys + optionCount, kErrorLog) - keys]);
  return inContext(__func__, [=] { *linker = new Linker{log, ""}; });
}

int cuLinkAddData_v2(Linker* linker, int, const char* ptx, size_t bytes, const char*, unsigned, int*, void**) {
  if (std::strstr(ptx, ".version")) return inContext(__func__, [=] { linker->image.assign(ptx, bytes); });
  std::strcpy(linker->log, "error: Missing .version directive");
  return kInvalidPtx;
}

int cuLinkComplete(Linker* linker, void** image, size_t* bytes) {
  return inContext(__func__, [=] {
    *image = linker->image.data();
    *bytes = linker->image.size();
  });
}

int cuLinkDestroy(Linker* linker) {
  return inContext(__func__, [=] { delete linker; });
}

int cuModuleLoadDataEx(void** module, const char* image, unsigned, int*, void**) {
  if (!std::strstr(image, ".version")) return kInvalidPtx;
  return inContext(__func__, [=] { *module = new Module(parse(image)); });
}

int cuModuleUnload(void* module) {
  return inContext(__func__, [=] { delete static_cast<Module*>(module); });
}

int cuModuleGetFunction(void** function, void* handle, const char* name) {
  Module& module = *static_cast<Module*>(handle);
  return module.count(name) ? inContext(__func__, [&] { *function = &module.at(name); }) : kNotFound;
}

int cuFuncSetAttribute(void*, int, int) {
  return inContext(__func__, [] {});
}

int cuFuncGetAttribute(int* value, int, void*) {
  return inContext(__func__, [=] { *value = 1024; });
}

int cuFuncGetParamInfo(void* function, size_t index, size_t* offset, size_t* bytes) {
  const auto& params = static_cast<Function*>(function)->params;
  if (index >= params.size()) return kInvalidValue;
  return inContext(__func__, [&] {
    *offset = params[index].offset;
    *bytes = params[index].bytes;
  });
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* groups, void*, int groupSize, size_t) {
  return inContext(__func__, [=] { *groups = 2048 / groupSize; });
}

int cuLaunchKernel(void* handle, unsigned countX, unsigned countY, unsigned countZ, unsigned sizeX, unsigned sizeY,
                   unsigned sizeZ, unsigned, void* stream, void**, void** extra) {
  const auto* function = static_cast<Function*>(handle);
  const char* block = static_cast<char*>(extra[1]);
  const size_t bytes = *static_cast<size_t*>(extra[3]);
  if (bytes != function->params.back().offset + function->params.back().bytes) return kInvalidValue;
  return enqueue(__func__, static_cast<Stream*>(stream),
                 Launch{function, {countX, countY, countZ, sizeX, sizeY, sizeZ}, {block, block + bytes}});
}
}
