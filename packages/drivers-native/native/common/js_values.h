// Values and errors, to and from JavaScript.
#pragma once

#include <napi.h>

#include <new>

#include "common/commands.h"
#include "common/driver.h"

namespace squall {

inline const char* nameOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::NoSuchDevice:
      return "NO_SUCH_DEVICE";
    case ErrorCode::OutOfMemory:
      return "OUT_OF_MEMORY";
    case ErrorCode::DeviceLimit:
      return "DEVICE_LIMIT";
    case ErrorCode::BadBackend:
      return "BAD_BACKEND";
    case ErrorCode::DeviceLost:
      return "DEVICE_LOST";
    case ErrorCode::DriverFailure:
      break;
  }
  return "DRIVER_FAILURE";
}

// No C++ exception may reach Node.
template <typename Body>
Napi::Value guarded(Napi::Env env, Body&& body) {
  try {
    return body();
  } catch (const Napi::Error&) {
    throw;
  } catch (const DeviceError& error) {
    napi_throw_error(env, nameOf(error.code), error.what());
  } catch (const std::bad_alloc&) {
    napi_throw_error(env, nameOf(ErrorCode::OutOfMemory), "the host is out of memory");
  } catch (const std::exception& error) {
    napi_throw_error(env, nameOf(ErrorCode::DriverFailure), error.what());
  }
  return {};
}

inline size_t readSize(Napi::Value value, const char* what) {
  return toSize(value.As<Napi::Number>().DoubleValue(), what);
}

inline bool readBoolean(Napi::Value value) { return value.As<Napi::Boolean>().Value(); }
inline std::string readString(Napi::Value value) { return value.As<Napi::String>().Utf8Value(); }

template <typename Read>
auto readArray(Napi::Value value, Read&& read) {
  const auto array = value.As<Napi::Array>();
  std::vector<decltype(read(value))> items;
  for (uint32_t i = 0, length = array.Length(); i < length; ++i) items.push_back(read(array.Get(i)));
  return items;
}

template <typename Item, typename Write>
Napi::Value writeArray(Napi::Env env, const std::vector<Item>& items, Write&& write) {
  auto array = Napi::Array::New(env, items.size());
  for (uint32_t i = 0; i < items.size(); ++i) array.Set(i, write(items[i]));
  return array;
}

inline Param readParam(Napi::Value value) {
  const size_t bytes = readSize(value, "a parameter's size");
  if (bytes != 0 && bytes != 4 && bytes != 8) throw DeviceError("a scalar must have 4 or 8 bytes");
  return static_cast<Param>(bytes);
}

inline EntryPoint readEntryPoint(Napi::Value value) {
  const auto entry = value.As<Napi::Object>();
  return {readString(entry.Get("name")), readArray(entry.Get("scalarBytes"), readParam),
          entry.Get("pooledLocalBytes").ToNumber().Uint32Value()};
}

inline LibraryRequest readLibraryRequest(Napi::Value value) {
  const auto request = value.As<Napi::Object>();
  const auto settings = request.Get("settings").As<Napi::Object>();
  const auto readSetting = [&](Napi::Value name) -> decltype(LibraryRequest::settings)::value_type {
    const Napi::Value setting = settings.Get(name);
    if (setting.IsString()) return {readString(name), readString(setting)};
    return {readString(name), setting.ToNumber().DoubleValue()};
  };
  return {readString(request.Get("plugin")),
          readArray(request.Get("paths"), readString),
          readString(request.Get("entry")),
          readArray(settings.GetPropertyNames(), readSetting),
          readSize(request.Get("arrayCount"), "a count"),
          readSize(request.Get("scalarCount"), "a count")};
}

struct View {
  void* data = nullptr;
  size_t length = 0;
  napi_value buffer = nullptr;
};

inline View readView(Napi::Value value, napi_typedarray_type expected) {
  View view;
  napi_typedarray_type type{};
  const napi_status status =
      napi_get_typedarray_info(value.Env(), value, &type, &view.length, &view.data, &view.buffer, nullptr);
  if (status != napi_ok || type != expected) throw DeviceError("host memory must be a Uint8Array");
  return view;
}

inline std::string readCode(Napi::Value value) {
  if (value.IsString()) return readString(value);
  const View view = readView(value, napi_uint8_array);
  const auto* bytes = static_cast<const char*>(view.data);
  return {bytes, bytes + view.length};
}

}  // namespace squall
