// Finds OpenCL devices.
#include "common/signal_guard.h"
#include "opencl/device.h"

namespace squall::opencl {
namespace {

const char* typeName(Flags type) {
  // Simulators claim every type at once, and are no GPU.
  if (type & CL_DEVICE_TYPE_CPU) return "cpu";
  return type & CL_DEVICE_TYPE_GPU ? "gpu" : "accelerator";
}

class OpenclDriver : public Driver {
 public:
  explicit OpenclDriver(const std::vector<std::string>& libraryCandidates) : api_(libraryCandidates) {
    // A broken platform or device is passed over, and reported only if there is no other.
    DeferredError failure;
    for (const Platform platform : listPlatforms()) {
      failure.capture([&] {
        for (const DeviceId id : listDevices(platform)) failure.capture([&] { addDevice(platform, id); });
      });
    }
    if (!found_.empty()) return;
    failure.rethrow();
    throw DeviceError("no platform has a device", ErrorCode::NoSuchDevice);
  }

  std::vector<Properties> devices() const override {
    std::vector<Properties> devices;
    for (const Found& device : found_) devices.push_back(device.properties);
    return devices;
  }

  std::unique_ptr<Device> open(size_t index) const override {
    const Found& device = found_.at(index);
    const SignalGuard guard(SIGFPE);
    return openDevice(api_, device.platform, device.id);
  }

 private:
  struct Found {
    Platform platform;
    DeviceId id;
    Properties properties;
  };

  std::vector<Platform> listPlatforms() const {
    Uint count = 0;
    call(api_.getPlatformIds, 0u, nullptr, &count);
    std::vector<Platform> platforms(count);
    if (count > 0) call(api_.getPlatformIds, count, platforms.data(), nullptr);
    return platforms;
  }

  std::vector<DeviceId> listDevices(Platform platform) const {
    Uint count = 0;
    const Status status = api_.getDeviceIds.function(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (status == CL_DEVICE_NOT_FOUND) return {};
    if (status != CL_SUCCESS) throw error(api_.getDeviceIds.name, status);
    std::vector<DeviceId> ids(count);
    if (count > 0) call(api_.getDeviceIds, platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
    return ids;
  }

  void addDevice(Platform platform, DeviceId id) {
    const auto& info = api_.getDeviceInfo;
    if (!query<Uint>(info, id, CL_DEVICE_AVAILABLE)) return;

    const auto number = [&](auto width, Uint name) {
      return static_cast<double>(query<decltype(width)>(info, id, name));
    };
    const auto floats = query<Flags>(info, id, CL_DEVICE_SINGLE_FP_CONFIG);
    const auto shape = queryList<size_t>(info, id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    Properties properties{
        {"name", queryText(info, id, CL_DEVICE_NAME)},
        {"type", std::string(typeName(query<Flags>(info, id, CL_DEVICE_TYPE)))},
        {"driverVersion", queryText(info, id, CL_DRIVER_VERSION)},
        {"language", isBefore(api_, id, "1.1") ? "OpenCL C 1.0" : queryText(info, id, CL_DEVICE_OPENCL_C_VERSION)},
        {"hasCompiler", number(Uint{}, CL_DEVICE_COMPILER_AVAILABLE)},
        {"profile", queryText(info, id, CL_DEVICE_PROFILE)},
        {"extensions", queryText(info, id, CL_DEVICE_EXTENSIONS)},
        {"infinities", floats & CL_FP_INF_NAN ? 1.0 : 0.0},
        {"roundsToNearest", floats & CL_FP_ROUND_TO_NEAREST ? 1.0 : 0.0},
        {"fma", floats & CL_FP_FMA ? 1.0 : 0.0},
        {"correctlyRounded", floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? 1.0 : 0.0},
        {"subnormals", floats & CL_FP_DENORM ? 1.0 : 0.0},
        {"spirv", takesSpirv(api_, id) ? 1.0 : 0.0},
        {"memoryBytes", number(uint64_t{}, CL_DEVICE_GLOBAL_MEM_SIZE)},
        {"maxAllocationBytes", number(uint64_t{}, CL_DEVICE_MAX_MEM_ALLOC_SIZE)},
        {"localMemoryBytes", number(uint64_t{}, CL_DEVICE_LOCAL_MEM_SIZE)},
        {"computeUnits", number(Uint{}, CL_DEVICE_MAX_COMPUTE_UNITS)},
        {"maxGroupSize", number(size_t{}, CL_DEVICE_MAX_WORK_GROUP_SIZE)},
        {"maxGroupX", static_cast<double>(shape.at(0))},
        {"maxGroupY", static_cast<double>(shape.at(1))},
        {"maxGroupZ", static_cast<double>(shape.at(2))},
    };
    found_.push_back({platform, id, std::move(properties)});
  }

  const Api api_;
  std::vector<Found> found_;
};

}  // namespace
}  // namespace squall::opencl

std::unique_ptr<squall::Driver> squall::createDriver(const std::vector<std::string>& libraryCandidates) {
  // Loaders and platforms start up lazily, and not all of them expect two threads to arrive at once.
  static std::mutex starting;
  const std::lock_guard lock(starting);
  // Node has no use for SIGFPE, and PoCL's handler is what lets a kernel survive an integer division by zero.
  const SignalGuard guard(SIGFPE);
  return std::make_unique<opencl::OpenclDriver>(libraryCandidates);
}
