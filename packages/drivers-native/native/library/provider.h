// A plug-in as C++ classes. It defines `openSession`, and throws DeviceError.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "common/library.h"
#include "common/owned.h"
#include "library/plugin.h"

namespace squall {

// Has the routine's definition compiled in the library's place.
inline DeviceError unsupported(const std::string& reason) { return DeviceError(reason, ErrorCode::DeviceLimit); }

// A call's settings. It lasts only while the call is planned.
class Settings {
 public:
  Settings(const SquallSetting* first, size_t count) : first_(first), count_(count) {}

  double number(const std::string& name) const { return find(name).number; }
  int64_t whole(const std::string& name) const { return static_cast<int64_t>(number(name)); }
  // Unsupported if it does not fit.
  int narrow(const std::string& name) const;
  bool flag(const std::string& name) const { return number(name) != 0; }
  std::string text(const std::string& name) const;
  // The vendor's code for a word. Unsupported if it has none.
  int code(const std::string& name, std::initializer_list<std::pair<const char*, int>> codes) const;

 private:
  const SquallSetting& find(const std::string& name) const;

  const SquallSetting* first_;
  size_t count_;
};

class Plan {
 public:
  virtual ~Plan() = default;
  virtual void enqueue(const SquallArguments& arguments) = 0;

  size_t workspaceBytes = 0;
};

// The library's handle for one device. It outlives its plans.
class Session {
 public:
  virtual ~Session() = default;
  virtual std::unique_ptr<Plan> plan(const std::string& entry, const Settings& settings) = 0;
};

std::unique_ptr<Session> openSession(const std::vector<std::string>& paths, const SquallHost& host);

// A factor as the libraries take one: by address, as a double for f64 data and otherwise as a float.
class Factor {
 public:
  Factor(double value, bool isWide) : wide_(value), narrow_(static_cast<float>(value)), isWide_(isWide) {}

  const void* get() const { return isWide_ ? static_cast<const void*>(&wide_) : &narrow_; }

 private:
  double wide_;
  float narrow_;
  bool isWide_;
};

// A library whose functions give 0 or a status. `Api` has `error(call, status)`.
template <typename Api>
struct StatusLibrary : Library {
  using Library::Library;

  template <typename Signature, typename... Args>
  void call(const Symbol<Signature>& symbol, Args... args) const {
    if (const int status = symbol.function(args...)) throw static_cast<const Api*>(this)->error(symbol.name, status);
  }

  // For a function that gives a handle through its first parameter. Nothing can be done about a failure to destroy it.
  template <typename Handle, typename... Params, typename... Args>
  Owned<Handle> create(const Symbol<int(Handle*, Params...)>& make, const Symbol<int(Handle)>& destroy,
                       Args... args) const {
    Handle handle{};
    call(make, &handle, args...);
    return {handle, destroy.function};
  }
};

}  // namespace squall
