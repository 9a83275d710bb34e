#include "api.h"

namespace squall {
namespace cublas {

// A row-major matrix is the column-major form of its transpose.
template <typename Real>
class GemvPlan : public Plan {
 public:
  GemvPlan(const Api& api, Handle handle, const Symbol<Api::Gemv<Real>>& gemv, const Settings& settings)
      : api_(api),
        handle_(handle),
        gemv_(gemv),
        operation_(settings.flag("transpose") ? CUBLAS_OP_N : CUBLAS_OP_T),
        rows_(settings.narrow("rows")),
        columns_(settings.narrow("columns")) {
    workspaceBytes = kWorkspaceBytes;
  }

  void enqueue(const SquallArguments& arguments) override {
    const auto array = [&](size_t index) { return static_cast<Real*>(arguments.arrays[index]); };
    const auto alpha = static_cast<Real>(arguments.scalars[0]);
    const auto beta = static_cast<Real>(arguments.scalars[1]);
    // Without one, a captured call would allocate each time that its graph runs.
    api_.call(api_.setWorkspace, handle_, arguments.workspace, workspaceBytes);
    api_.call(gemv_, handle_, operation_, columns_, rows_, &alpha, array(0), columns_, array(1), 1, &beta, array(2), 1);
  }

 private:
  const Api& api_;
  const Handle handle_;
  const Symbol<Api::Gemv<Real>> gemv_;
  const int operation_;
  const int rows_;
  const int columns_;
};

class BlasSession : public Session {
 public:
  BlasSession(const std::vector<std::string>& paths, const SquallHost& host)
      : api_(paths), handle_(api_.create(api_.createHandle, api_.destroyHandle)) {
    api_.call(api_.setStream, handle_.get(), static_cast<Stream>(host.stream));
  }

  std::unique_ptr<Plan> plan(const std::string&, const Settings& settings) override {
    if (settings.text("type") == "f64")
      return std::make_unique<GemvPlan<double>>(api_, handle_.get(), api_.dgemv, settings);
    return std::make_unique<GemvPlan<float>>(api_, handle_.get(), api_.sgemv, settings);
  }

 private:
  const Api api_;
  const Owned<Handle> handle_;
};

}  // namespace cublas

std::unique_ptr<Session> openSession(const std::vector<std::string>& paths, const SquallHost& host) {
  return std::make_unique<cublas::BlasSession>(paths, host);
}

}  // namespace squall
