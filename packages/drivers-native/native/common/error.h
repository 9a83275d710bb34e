#pragma once

#include <exception>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

namespace squall {

// The codes of JavaScript's DeviceError, where DeviceLost is a driver's failure after which the device is of no use.
enum class ErrorCode { NoSuchDevice, OutOfMemory, DriverFailure, DeviceLimit, BadBackend, DeviceLost };

class DeviceError : public std::runtime_error {
 public:
  explicit DeviceError(const std::string& message, ErrorCode code = ErrorCode::DriverFailure)
      : std::runtime_error(message), code(code) {}

  ErrorCode code;
};

// `detail`, such as a build log, follows on lines of its own.
inline DeviceError vendorError(const char* call, const char* statusName, int status, const std::string& detail,
                               ErrorCode code) {
  const std::string summary = std::string(call) + " failed with " + statusName + " (" + std::to_string(status) + ")";
  return DeviceError(detail.empty() ? summary : summary + "\n" + detail, code);
}

// Keeps the first failure for later, where work must go on (to wait for the device) or may not throw (a destructor).
class DeferredError {
 public:
  template <typename Work>
  void capture(Work&& work) noexcept {
    try {
      work();
    } catch (...) {
      std::lock_guard lock(mutex_);
      if (!error_) error_ = std::current_exception();
    }
  }

  void rethrow() {
    std::lock_guard lock(mutex_);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

  void rethrowAndKeep() {
    std::lock_guard lock(mutex_);
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::mutex mutex_;
  std::exception_ptr error_;
};

}  // namespace squall
