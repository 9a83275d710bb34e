#include <algorithm>

#include "api.h"

namespace squall {
namespace cufft {

class TransformPlan : public Plan {
 public:
  TransformPlan(const Api& api, const SquallHost& host, const Settings& settings)
      : api_(api),
        host_(host),
        handle_(api.create(api.createPlan, api.destroyPlan)),
        direction_(settings.flag("inverse") ? CUFFT_INVERSE : CUFFT_FORWARD) {
    const bool isWide = settings.text("type") == "f64";
    const int complexBytes = isWide ? 16 : 8;
    if (settings.whole("alignment") < complexBytes)
      throw unsupported("the arrays must be aligned as complex numbers are");
    const int spectrum = isWide ? CUDA_C_64F : CUDA_C_32F;
    const int signal = settings.flag("real") ? cudaTypeOf(settings, "type") : spectrum;
    const bool isInverse = direction_ == CUFFT_INVERSE;
    Size shape[] = {settings.whole("rows"), settings.whole("columns")};
    const int rank = shape[0] > 1 ? 2 : 1;
    const Size batch = settings.whole("batch");

    api.call(api.setAutoAllocation, handle_.get(), 0);
    api.call(api.makePlan, handle_.get(), rank, shape + 2 - rank, nullptr, 1, 1, isInverse ? spectrum : signal, nullptr,
             1, 1, isInverse ? signal : spectrum, batch, &areaBytes_, spectrum);
    api.call(api.setStream, handle_.get(), static_cast<Stream>(host.stream));
    if (isInverse && signal != spectrum) {
      copyBytes_ = static_cast<size_t>(batch * shape[0] * (shape[1] / 2 + 1) * complexBytes);
      copyOffset_ = (areaBytes_ / kAlignment + 1) * kAlignment;
    }
    workspaceBytes = std::max(areaBytes_, copyOffset_ + copyBytes_);
  }

  void enqueue(const SquallArguments& arguments) override {
    void* input = copyBytes_ > 0 ? copyInput(arguments) : arguments.arrays[0];
    if (areaBytes_ > 0) api_.call(api_.setWorkArea, handle_.get(), arguments.workspace);
    api_.call(api_.execute, handle_.get(), input, arguments.arrays[1], direction_);
  }

 private:
  static constexpr size_t kAlignment = 256;

  // A transform from complex to real overwrites its input.
  void* copyInput(const SquallArguments& arguments) const {
    void* copy = static_cast<char*>(arguments.workspace) + copyOffset_;
    const int status = host_.copy(reinterpret_cast<uintptr_t>(copy), reinterpret_cast<uintptr_t>(arguments.arrays[0]),
                                  copyBytes_, host_.stream);
    if (status != 0) throw vendorError("cuMemcpyDtoDAsync", "a CUresult", status, "", ErrorCode::DriverFailure);
    return copy;
  }

  const Api& api_;
  const SquallHost host_;
  const Owned<Handle> handle_;
  const int direction_;
  // The workspace has cuFFT's own area, and then perhaps a copy of the input. It refuses the two at one address.
  size_t areaBytes_ = 0;
  size_t copyOffset_ = 0;
  size_t copyBytes_ = 0;
};

class FftSession : public Session {
 public:
  FftSession(const std::vector<std::string>& paths, const SquallHost& host) : api_(paths), host_(host) {}

  std::unique_ptr<Plan> plan(const std::string&, const Settings& settings) override {
    return std::make_unique<TransformPlan>(api_, host_, settings);
  }

 private:
  const Api api_;
  const SquallHost host_;
};

}  // namespace cufft

std::unique_ptr<Session> openSession(const std::vector<std::string>& paths, const SquallHost& host) {
  return std::make_unique<cufft::FftSession>(paths, host);
}

}  // namespace squall
