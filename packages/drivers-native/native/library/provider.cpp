#include "library/provider.h"

#include <algorithm>
#include <climits>

namespace squall {

const SquallSetting& Settings::find(const std::string& name) const {
  const auto* found =
      std::find_if(first_, first_ + count_, [&](const SquallSetting& each) { return name == each.name; });
  if (found == first_ + count_) throw DeviceError("the call has no setting " + name);
  return *found;
}

int Settings::narrow(const std::string& name) const {
  if (whole(name) > INT_MAX) throw unsupported(name + " does not fit 32 bits");
  return static_cast<int>(whole(name));
}

std::string Settings::text(const std::string& name) const {
  const char* text = find(name).text;
  if (!text) throw DeviceError("the setting " + name + " must be a string");
  return text;
}

int Settings::code(const std::string& name, std::initializer_list<std::pair<const char*, int>> codes) const {
  const std::string word = text(name);
  for (const auto& [known, code] : codes) {
    if (word == known) return code;
  }
  throw unsupported("its " + name + " is " + word);
}

namespace {

thread_local std::string lastError;

template <typename Body>
SquallStatus guarded(Body&& body) noexcept {
  try {
    body();
    return SQUALL_OK;
  } catch (const DeviceError& error) {
    lastError = error.what();
    if (error.code == ErrorCode::NoSuchDevice) return SQUALL_MISSING;
    if (error.code == ErrorCode::DeviceLimit) return SQUALL_UNSUPPORTED;
    return error.code == ErrorCode::OutOfMemory ? SQUALL_OUT_OF_MEMORY : SQUALL_FAILED;
  } catch (const std::exception& error) {
    lastError = error.what();
    return SQUALL_FAILED;
  }
}

constexpr SquallPlugin kPlugin = {
    SQUALL_PLUGIN_VERSION,
    [](const char* const* paths, size_t count, SquallHost host, void** session) {
      return guarded([&] { *session = openSession({paths, paths + count}, host).release(); });
    },
    [](void* session) { delete static_cast<Session*>(session); },
    [](void* session, const char* entry, const SquallSetting* settings, size_t count, void** plan, size_t* bytes) {
      return guarded([&] {
        auto made = static_cast<Session*>(session)->plan(entry, {settings, count});
        *bytes = made->workspaceBytes;
        *plan = made.release();
      });
    },
    [](void* plan) { delete static_cast<Plan*>(plan); },
    [](void* plan, SquallArguments arguments) {
      return guarded([&] { static_cast<Plan*>(plan)->enqueue(arguments); });
    },
    [] { return lastError.c_str(); },
};

}  // namespace
}  // namespace squall

#ifdef _WIN32
#define SQUALL_EXPORT __declspec(dllexport)
#else
#define SQUALL_EXPORT __attribute__((visibility("default")))
#endif

extern "C" SQUALL_EXPORT const SquallPlugin* squallPlugin() { return &squall::kPlugin; }

// As an addon with no exports, it is shipped, and found to suit a machine, as the drivers are.
extern "C" SQUALL_EXPORT void* napi_register_module_v1(void*, void* exports) { return exports; }
