#pragma once

#include <algorithm>

#include "common/driver.h"
#include "common/owned.h"
#include "opencl/api.h"

namespace squall::opencl {

template <typename Handle>
Owned<Handle> own(Handle handle, Symbol<Status(Handle)> release, DeferredError& releaseError) {
  return {handle, [&releaseError, release](Handle owned) { releaseError.capture([&] { call(release, owned); }); }};
}

struct OpenclBuffer : Buffer {
  OpenclBuffer(size_t bytes, Owned<Memory> memory) : Buffer(bytes), memory(std::move(memory)) {}

  Owned<Memory> memory;
};

// OpenCL cannot be asked how many groups a compute unit holds, so these are estimates.
struct UnitCapacity {
  size_t workItems;
  size_t groups;
  uint64_t localMemoryBytes;
};

struct OpenclKernel : Kernel {
  OpenclKernel(const Api& api, const EntryPoint& entry, size_t maxGroupSize, Owned<KernelId> id, UnitCapacity unit,
               uint64_t localMemoryBytes)
      : Kernel(entry, maxGroupSize), api(api), id(std::move(id)), unit(unit), localMemoryBytes(localMemoryBytes) {}

  size_t residentGroups(size_t groupSize) const override {
    const uint64_t byMemory = unit.localMemoryBytes / std::max<uint64_t>(localMemoryBytes, 1);
    return std::min({unit.workItems / groupSize, unit.groups, static_cast<size_t>(byMemory)});
  }

  std::string binary() const override {
    const auto program = query<ProgramId>(api.getKernelInfo, id.get(), CL_KERNEL_PROGRAM);
    std::string bytes(query<size_t>(api.getProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
    char* data = bytes.data();
    if (!bytes.empty()) call(api.getProgramInfo, program, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr);
    return bytes;
  }

  const Api& api;
  Owned<KernelId> id;
  UnitCapacity unit;
  uint64_t localMemoryBytes;
  std::array<uint32_t, 3> lastGroupSize{};
};

}  // namespace squall::opencl
