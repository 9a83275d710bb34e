// Allocates and compiles on one OpenCL device.
#include "opencl/device.h"

#include <algorithm>
#include <array>
#include <optional>

#include "common/signal_guard.h"
#include "opencl/command_queue.h"

namespace squall::opencl {
namespace {

UnitCapacity estimateCapacity(const Api& api, DeviceId id) {
  const auto vendor = query<Uint>(api.getDeviceInfo, id, CL_DEVICE_VENDOR_ID);
  const auto maxGroupSize = query<size_t>(api.getDeviceInfo, id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto groupMemory = query<uint64_t>(api.getDeviceInfo, id, CL_DEVICE_LOCAL_MEM_SIZE);
  if (query<Flags>(api.getDeviceInfo, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) return {maxGroupSize, 1, groupMemory};
  // NVIDIA reports what one group may declare, and most of its units have twice that or more.
  if (vendor == kNvidia) return {2048, 32, 2 * groupMemory};
  return {vendor == kAmd ? 2048 : maxGroupSize, 16, groupMemory};
}

class OpenclDevice : public Device {
 public:
  OpenclDevice(const Api& api, Platform platform, DeviceId id)
      : api_(api),
        id_(id),
        isCpu_(query<Flags>(api.getDeviceInfo, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU),
        isBefore12_(isBefore(api, id, "1.2")),
        unit_(estimateCapacity(api, id)),
        context_(createContext(platform)),
        plainQueue_(api_, context_.get(), id, false, releaseError),
        timedQueue_(api_, context_.get(), id, true, releaseError),
        allocationQueue_(api_, context_.get(), id, false, releaseError) {}

  std::shared_ptr<Buffer> allocate(size_t bytes) override {
    const Memory memory = create(api_.createBuffer, context_.get(), CL_MEM_READ_WRITE, bytes, nullptr);
    auto buffer = std::make_shared<OpenclBuffer>(bytes, own(memory, api_.releaseMemory, releaseError));
    // GPU drivers find the memory only at its first use, which is too late to report that there is none.
    constexpr std::byte kAnything{};
    if (!isCpu_) allocationQueue_.run({Upload{{buffer, 0, 1}, &kAnything}});
    return buffer;
  }

  std::shared_ptr<Buffer> share(void* host, size_t bytes) override {
    const Memory memory =
        create(api_.createBuffer, context_.get(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host);
    return std::make_shared<OpenclBuffer>(bytes, own(memory, api_.releaseMemory, releaseError));
  }

  Abilities abilities() const override {
    if (isBefore12_) return {};
    // CPU drivers keep a cache of their own, and compile a second time to give a binary.
    if (isCpu_) return {false, true, {}};
    const auto& info = api_.getDeviceInfo;
    return {false,
            query<Uint>(info, id_, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE,
            {queryText(info, id_, CL_DEVICE_VERSION), queryText(info, id_, CL_DRIVER_VERSION)}};
  }

  Kernels load(const Program& program) override {
    const SignalGuard guard;
    const auto built = own(createProgram(program), api_.releaseProgram, releaseError);
    const auto hasNoParams = [](const EntryPoint& entry) { return entry.params.empty(); };
    const bool asksForInfo = !isBefore12_ && std::none_of(program.entries.begin(), program.entries.end(), hasNoParams);
    std::string options = asksForInfo ? "-cl-kernel-arg-info" : "";
    for (const std::string& flag : program.flags) options += " " + flag;
    const Status status = api_.buildProgram.function(built.get(), 1, &id_, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS) throw error(api_.buildProgram.name, status, buildLog(built.get()));

    // Each kernel retains its program.
    Kernels kernels;
    for (const EntryPoint& entry : program.entries) kernels.push_back(loadKernel(built.get(), entry));
    return kernels;
  }

  Nanoseconds execute(const std::vector<Command>& commands, bool timed) override {
    // A CPU driver compiles again for each new kernel and group size that it launches.
    std::optional<SignalGuard> guard;
    if (isCpu_ && noteLaunchShapes(commands)) guard.emplace();
    return (timed ? timedQueue_ : plainQueue_).run(commands);
  }

 private:
  Owned<Context> createContext(Platform platform) {
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<intptr_t>(platform), 0};
    const Context context = create(api_.createContext, properties, 1u, &id_, nullptr, nullptr);
    return own(context, api_.releaseContext, releaseError);
  }

  ProgramId createProgram(const Program& program) const {
    const char* code = program.code.c_str();
    if (!program.isBinary) return create(api_.createProgram, context_.get(), 1u, &code, nullptr);
    const size_t size = program.code.size();
    if (!isSpirv(program)) {
      const auto* bytes = reinterpret_cast<const unsigned char*>(code);
      return create(api_.createProgramWithBinary, context_.get(), 1u, &id_, &size, &bytes, nullptr);
    }
    if (!takesSpirv(api_, id_)) throw DeviceError("the device cannot build SPIR-V", ErrorCode::BadBackend);
    return create(api_.createProgramWithIl, context_.get(), code, size);
  }

  std::string buildLog(ProgramId program) const {
    try {
      return queryText(api_.getBuildInfo, program, id_, CL_PROGRAM_BUILD_LOG);
    } catch (const DeviceError& failure) {
      return std::string("There is no log, because ") + failure.what();
    }
  }

  std::shared_ptr<Kernel> loadKernel(ProgramId program, const EntryPoint& entry) {
    Status status = CL_SUCCESS;
    const KernelId id = api_.createKernel.function(program, entry.name.c_str(), &status);
    if (status != CL_SUCCESS) throw error(api_.createKernel.name, status, "The kernel is " + entry.name);
    auto kernel = own(id, api_.releaseKernel, releaseError);
    checkParams(id, entry);
    // NVIDIA reports 256 for every kernel, even one that it has compiled for larger groups.
    const auto required =
        query<std::array<size_t, 3>>(api_.getWorkGroupInfo, id, id_, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    const auto maxGroupSize = std::max(query<size_t>(api_.getWorkGroupInfo, id, id_, CL_KERNEL_WORK_GROUP_SIZE),
                                       required[0] * required[1] * required[2]);
    const auto localBytes = query<uint64_t>(api_.getWorkGroupInfo, id, id_, CL_KERNEL_LOCAL_MEM_SIZE);
    // PoCL aborts the process if such a kernel is launched.
    if (isCpu_ && localBytes > unit_.localMemoryBytes) {
      throw DeviceError(entry.name + " needs " + std::to_string(localBytes) + " bytes of local memory, and there are " +
                            std::to_string(unit_.localMemoryBytes),
                        ErrorCode::DeviceLimit);
    }
    return std::make_shared<OpenclKernel>(api_, entry, maxGroupSize, std::move(kernel), unit_, localBytes);
  }

  // A driver would follow a scalar that was passed for a buffer as if it were a pointer.
  void checkParams(KernelId kernel, const EntryPoint& entry) const {
    const auto count = query<Uint>(api_.getKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    if (count != entry.params.size()) throw parameterMismatch(entry);
    if (isBefore12_) return;
    for (Uint i = 0; i < count; ++i) {
      Uint space = 0;
      const Status status =
          api_.getKernelArgInfo.function(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
      if (status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return;
      if (status != CL_SUCCESS) throw error(api_.getKernelArgInfo.name, status);
      const bool isBuffer = space != CL_KERNEL_ARG_ADDRESS_PRIVATE;
      if (space == CL_KERNEL_ARG_ADDRESS_LOCAL || isBuffer != (entry.params[i] == Param::Buffer)) {
        throw parameterMismatch(entry);
      }
    }
  }

  // Whether any kernel is launched for the first time, or with another group size than the last time.
  static bool noteLaunchShapes(const std::vector<Command>& commands) {
    bool changed = false;
    for (const Command& command : commands) {
      if (const auto* launch = std::get_if<Launch>(&command)) {
        auto& last = static_cast<OpenclKernel&>(*launch->kernel).lastGroupSize;
        changed |= std::exchange(last, launch->groupSize) != launch->groupSize;
      }
    }
    return changed;
  }

  const Api api_;
  const DeviceId id_;
  const bool isCpu_;
  const bool isBefore12_;
  const UnitCapacity unit_;
  Owned<Context> context_;
  // Profiling slows every command of its queue. Jobs never overlap, so these two need no ordering between them.
  const CommandQueue plainQueue_;
  const CommandQueue timedQueue_;
  // So that an allocation does not wait for a running job.
  const CommandQueue allocationQueue_;
};

}  // namespace

bool takesSpirv(const Api& api, DeviceId id) {
  const auto& info = api.getDeviceInfo;
  return api.createProgramWithIl.function && !isBefore(api, id, "2.1") &&
         queryText(info, id, CL_DEVICE_IL_VERSION).find("SPIR-V") != std::string::npos &&
         query<Uint>(info, id, CL_DEVICE_ADDRESS_BITS) == 64;
}

std::unique_ptr<Device> openDevice(const Api& api, Platform platform, DeviceId id) {
  return std::make_unique<OpenclDevice>(api, platform, id);
}

}  // namespace squall::opencl
