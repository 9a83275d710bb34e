// Finds CUDA devices.
#include <algorithm>
#include <optional>

#include "cuda/device.h"
#include "cuda/nvrtc.h"

namespace squall::cuda {
namespace {

ErrorCode classify(Result result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return ErrorCode::OutOfMemory;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_STUB_LIBRARY:
      return ErrorCode::NoSuchDevice;
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
      return ErrorCode::DeviceLimit;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
      return ErrorCode::DeviceLost;
    default:
      return ErrorCode::DriverFailure;
  }
}

class CudaDriver : public Driver {
 public:
  explicit CudaDriver(const std::vector<std::string>& libraryCandidates) : api_(libraryCandidates) {
    api_.call(api_.init, 0u);
    int count = 0;
    api_.call(api_.deviceGetCount, &count);
    if (count <= 0) throw DeviceError("it reports no devices", ErrorCode::NoSuchDevice);
    for (int ordinal = 0; ordinal < count; ++ordinal) api_.call(api_.deviceGet, &ids_.emplace_back(), ordinal);
  }

  std::vector<Properties> devices() const override {
    std::vector<Properties> devices;
    for (const DeviceId id : ids_) devices.push_back(describe(id));
    return devices;
  }

  std::unique_ptr<Device> open(size_t index) const override {
    const DeviceId id = ids_.at(index);
    if (!nvrtc_) return openDevice(api_, id, std::nullopt);
    const auto compile = [nvrtc = *nvrtc_, architecture = architectureOf(id)](const Program& program) {
      return nvrtc.compile(program, architecture);
    };
    return openDevice(api_, id, SourceCompiler{compile, nvrtc_->file()});
  }

  void useCompiler(const std::vector<std::string>& libraryCandidates) override {
    int oldest = architectureOf(ids_.front());
    for (const DeviceId id : ids_) oldest = std::min(oldest, architectureOf(id));
    nvrtc_.emplace(nvrtc::Compiler::find(libraryCandidates, cudaVersion(), oldest));
  }

 private:
  int attributeOf(DeviceId id, int which) const {
    int value = 0;
    api_.call(api_.deviceGetAttribute, &value, which, id);
    return value;
  }

  int architectureOf(DeviceId id) const {
    return 10 * attributeOf(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attributeOf(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  }

  int cudaVersion() const {
    int version = 0;
    api_.call(api_.driverGetVersion, &version);
    return version;
  }

  Properties describe(DeviceId id) const {
    const auto attribute = [&](int which) { return static_cast<double>(attributeOf(id, which)); };
    std::array<char, 256> name{};
    api_.call(api_.deviceGetName, name.data(), static_cast<int>(name.size() - 1), id);
    size_t memoryBytes = 0;
    api_.call(api_.deviceTotalMem, &memoryBytes, id);
    return {
        {"name", std::string(name.data())},
        {"cudaVersion", static_cast<double>(cudaVersion())},
        {"compilerVersion", static_cast<double>(nvrtc_ ? nvrtc_->version() : cudaVersion())},
        {"memoryBytes", static_cast<double>(memoryBytes)},
        {"capabilityMajor", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)},
        {"capabilityMinor", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)},
        {"computeUnits", attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)},
        {"localMemoryBytes", attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)},
        {"maxGroupSize", attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)},
        {"maxGroupX", attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)},
        {"maxGroupY", attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)},
        {"maxGroupZ", attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
        {"maxGridX", attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)},
        {"maxGridY", attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)},
        {"maxGridZ", attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
    };
  }

  const Api api_;
  std::vector<DeviceId> ids_;
  std::optional<nvrtc::Compiler> nvrtc_;
};

}  // namespace

DeviceError Api::error(const char* call, Result result, const std::string& detail) const {
  const char* name = nullptr;
  if (getErrorName.function(result, &name) != CUDA_SUCCESS || !name) name = "an unknown error";
  return vendorError(call, name, result, detail, classify(result));
}

}  // namespace squall::cuda

std::unique_ptr<squall::Driver> squall::createDriver(const std::vector<std::string>& libraryCandidates) {
  return std::make_unique<cuda::CudaDriver>(libraryCandidates);
}
