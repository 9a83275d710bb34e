#include "api.h"

namespace squall {
namespace cudnn {

DeviceError Api::error(const char* call, int status) const {
  char detail[1024] = "";
  lastError.function(detail, sizeof detail);
  // A status's thousands are its category.
  const ErrorCode code = status / 1000 * 1000 == CUDNN_STATUS_NOT_SUPPORTED               ? ErrorCode::DeviceLimit
                         : status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED ? ErrorCode::OutOfMemory
                                                                                          : ErrorCode::DriverFailure;
  return vendorError(call, statusName.function(status), status, detail, code);
}

int dataTypeOf(const Settings& settings) {
  return settings.code(
      "type",
      {{"f32", CUDNN_DATA_FLOAT}, {"f64", CUDNN_DATA_DOUBLE}, {"f16", CUDNN_DATA_HALF}, {"bf16", CUDNN_DATA_BFLOAT16}});
}

class DnnSession : public Session {
 public:
  DnnSession(const std::vector<std::string>& paths, const SquallHost& host)
      : api_(paths), handle_(api_.create(api_.createHandle, api_.destroyHandle)) {
    api_.call(api_.setStream, handle_.get(), static_cast<Stream>(host.stream));
  }

  std::unique_ptr<Plan> plan(const std::string& entry, const Settings& settings) override {
    const Context context{api_, handle_.get()};
    if (entry == "activation") return planActivation(context, settings);
    if (entry == "attention") return planAttention(context, settings);
    if (entry == "convolution") return planConvolution(context, settings);
    if (entry == "pooling") return planPooling(context, settings);
    if (entry == "softmax") return planSoftmax(context, settings);
    throw DeviceError("the plug-in has no routine " + entry);
  }

 private:
  const Api api_;
  const Owned<Handle> handle_;
};

}  // namespace cudnn

std::unique_ptr<Session> openSession(const std::vector<std::string>& paths, const SquallHost& host) {
  return std::make_unique<cudnn::DnnSession>(paths, host);
}

}  // namespace squall
