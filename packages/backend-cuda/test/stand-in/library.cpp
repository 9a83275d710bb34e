// Stands in for both libcuda and NVRTC. It is linked to the drivers' mock of the one and to the real other, and what it
// does not define is theirs. So NVRTC compiles every program, and the same source then runs on the CPU.
//
// STAND_IN_CUDA="version architecture" describes the driver and the card, as in "12040 61".
// STAND_IN_NVRTC_MINOR is the minor version that NVRTC claims.
#include "grid.h"

#include <cstdio>
#include <cstring>
#include <functional>
#include <list>
#include <memory>
#include <sstream>
#include <vector>

#include "cpu-build.h"

namespace {

enum Result { kSuccess = 0, kInvalidValue = 1, kInvalidImage = 200, kNotFound = 500, kLaunchFailed = 719 };

struct Function {
  stand_in::Entry run;
  unsigned (*bytesOfParam)(unsigned index);
  int maxGroupSize;
};

struct Module {
  void* library;
  std::list<Function> functions;
};

// A program is loaded by the thread that compiled it, before it compiles another.
thread_local std::unique_ptr<stand_in::CpuBuild> build;

struct Machine {
  int cudaVersion = 13000;
  // Later cards get matrix instructions, which are PTX and so cannot run here.
  int architecture = 75;

  Machine() {
    if (const char* text = getenv("STAND_IN_CUDA")) std::sscanf(text, "%d %d", &cudaVersion, &architecture);
  }
};

template <typename Signature>
Signature* original(Signature*, const char* name) {
  return reinterpret_cast<Signature*>(dlsym(RTLD_NEXT, name));
}

// The header has its own versions of the helpers that are written in PTX.
std::string withoutAssembly(const std::string& source) {
  std::istringstream lines(source);
  std::string kept;
  for (std::string line; std::getline(lines, line);) kept += line.rfind("__device__ inline", 0) == 0 ? "\n" : line + "\n";
  return kept;
}

std::string exportsOf(const std::string& source) {
  std::istringstream lines(source);
  std::string exports;
  for (std::string line; std::getline(lines, line);) {
    char threads[12];
    char name[256];
    if (std::sscanf(line.c_str(), "extern \"C\" __global__ void __launch_bounds__(%11[0-9,\x20]) %255[^(]", threads, name) ==
        2) {
      exports += std::string("STAND_IN_EXPORT(") + name + ", " + std::to_string(std::atoi(threads)) + ")\n";
    }
  }
  return exports;
}

// Machine code is an ELF file.
bool isLoadable(const char* image) {
  return std::strncmp(image, "\177ELF", 4) == 0 || std::strstr(image, ".target sm_");
}

}  // namespace

extern "C" {

void mockEnqueue(void* stream, const std::function<int()>& work);

int nvrtcCreateProgram(void** program, const char* source, const char* name, int headerCount, const char** headers,
                       const char** headerNames) {
  build = std::make_unique<stand_in::CpuBuild>(withoutAssembly(source) + exportsOf(source), STAND_IN_FLAGS);
  return original(nvrtcCreateProgram, __func__)(program, source, name, headerCount, headers, headerNames);
}

// The machine code is never run, so it need not be good unless a test reads it.
int nvrtcCompileProgram(void* program, int optionCount, const char** options) {
  std::vector<const char*> all{"--minimal"};
  if (!getenv("STAND_IN_OPTIMISES")) all.push_back("--Ofast-compile=max");
  all.insert(all.end(), options, options + optionCount);
  return original(nvrtcCompileProgram, __func__)(program, static_cast<int>(all.size()), all.data());
}

int nvrtcVersion(int* major, int* minor) {
  const int result = original(nvrtcVersion, __func__)(major, minor);
  if (const char* text = getenv("STAND_IN_NVRTC_MINOR")) *minor = std::atoi(text);
  return result;
}

int cuDriverGetVersion(int* version) {
  *version = Machine().cudaVersion;
  return kSuccess;
}

int cuDeviceGetAttribute(int* value, int which, int device) {
  enum { kComputeUnits = 16, kCapabilityMajor = 75, kCapabilityMinor = 76 };
  const int result = original(cuDeviceGetAttribute, __func__)(value, which, device);
  // Few, so that a loop's grid is small and its work-items take several iterations each.
  if (which == kComputeUnits) *value = 2;
  if (which == kCapabilityMajor) *value = Machine().architecture / 10;
  if (which == kCapabilityMinor) *value = Machine().architecture % 10;
  return result;
}

int cuModuleLoadDataEx(Module** module, const char* image, unsigned optionCount, int* keys, void** values) {
  enum { kErrorLog = 5, kLogRoom = 4096 };
  const auto finished = std::move(build);
  if (!finished || !isLoadable(image)) return kInvalidImage;
  if (void* library = finished->load()) {
    *module = new Module{library, {}};
    return kSuccess;
  }
  for (unsigned i = 0; i < optionCount; ++i) {
    if (keys[i] == kErrorLog) std::snprintf(static_cast<char*>(values[i]), kLogRoom, "%s", finished->log.c_str());
  }
  return kInvalidImage;
}

int cuModuleUnload(Module* module) {
  dlclose(module->library);
  delete module;
  return kSuccess;
}

int cuModuleGetFunction(Function** function, Module* module, const char* name) {
  const auto find = [&](const char* suffix) { return dlsym(module->library, (std::string(name) + suffix).c_str()); };
  if (!find("_run")) return kNotFound;
  *function = &module->functions.emplace_back(Function{reinterpret_cast<stand_in::Entry>(find("_run")),
                                                       reinterpret_cast<unsigned (*)(unsigned)>(find("_bytesOfParam")),
                                                       *static_cast<int*>(find("_maxGroupSize"))});
  return kSuccess;
}

int cuFuncGetAttribute(int* value, int, Function* function) {
  *value = function->maxGroupSize;
  return kSuccess;
}

int cuFuncGetParamInfo(Function* function, size_t index, size_t*, size_t* bytes) {
  *bytes = function->bytesOfParam(static_cast<unsigned>(index));
  return *bytes > 0 ? kSuccess : kInvalidValue;
}

int cuLaunchKernel(Function* function, unsigned countX, unsigned countY, unsigned countZ, unsigned sizeX,
                   unsigned sizeY, unsigned sizeZ, unsigned, void* stream, void**, void** extra) {
  if (sizeX * sizeY * sizeZ > static_cast<unsigned>(function->maxGroupSize)) return kInvalidValue;
  std::vector<char> block(extra ? *static_cast<size_t*>(extra[3]) : 0);
  if (extra) std::memcpy(block.data(), extra[1], block.size());
  mockEnqueue(stream, [=] {
    const bool ended =
        stand_in::Grid::run(function->run, block.data(), {countX, countY, countZ}, {sizeX, sizeY, sizeZ});
    return ended ? kSuccess : kLaunchFailed;
  });
  return kSuccess;
}
}
