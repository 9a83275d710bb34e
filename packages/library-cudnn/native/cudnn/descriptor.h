#pragma once

#include "api.h"

namespace squall::cudnn {

// One object of cuDNN's graph API, which is made by setting its attributes and then finalising it.
class Descriptor {
 public:
  Descriptor(const Api& api, int kind) : api_(api), handle_(create(api, kind)) {}

  void* get() const { return handle_.get(); }

  template <typename Value>
  Descriptor& set(int attribute, int type, const Value& value) {
    api_.call(api_.setAttribute, get(), attribute, type, 1, &value);
    return *this;
  }

  template <typename Value>
  Descriptor& set(int attribute, int type, const std::vector<Value>& values) {
    api_.call(api_.setAttribute, get(), attribute, type, static_cast<int64_t>(values.size()), values.data());
    return *this;
  }

  Descriptor& link(int attribute, void* other) { return set(attribute, CUDNN_TYPE_BACKEND_DESCRIPTOR, other); }

  void* finalize() {
    api_.call(api_.finalize, get());
    return get();
  }

  // Gives as many of `room` as it fills. Where they are descriptors, they must have been created.
  template <typename Value>
  std::vector<Value> read(int attribute, int type, std::vector<Value> room) const {
    int64_t count = 0;
    api_.call(api_.getAttribute, get(), attribute, type, static_cast<int64_t>(room.size()), &count, room.data());
    if (static_cast<size_t>(count) < room.size()) room.resize(static_cast<size_t>(count));
    return room;
  }

  size_t countOf(int attribute, int type) const {
    int64_t count = 0;
    api_.call(api_.getAttribute, get(), attribute, type, 0, &count, nullptr);
    return static_cast<size_t>(count);
  }

 private:
  static Owned<void*> create(const Api& api, int kind) {
    void* handle = nullptr;
    api.call(api.createDescriptor, kind, &handle);
    return {handle, api.destroyDescriptor.function};
  }

  const Api& api_;
  Owned<void*> handle_;
};

}  // namespace squall::cudnn
