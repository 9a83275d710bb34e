#pragma once

#include "common/driver.h"
#include "common/owned.h"
#include "cuda/api.h"

namespace squall::cuda {

// A device's primary context, which other CUDA code in the process shares.
class PrimaryContext {
 public:
  PrimaryContext(const Api& api, DeviceId id, DeferredError& releaseError)
      : api(api), id(id), releaseError_(releaseError), handle_(retain()) {}

  // The current context belongs to the thread, which may serve other devices too.
  void enter() const { api.call(api.ctxSetCurrent, handle_.get()); }

  template <typename Handle>
  Owned<Handle> own(Handle handle, Symbol<Result(Handle)> release) const {
    return {handle, [this, release](Handle owned) {
              releaseError_.capture([&] { enter(); });
              releaseError_.capture([&] { api.call(release, owned); });
            }};
  }

  // For what a library has made.
  Owned<void*> ownWithin(void* handle, void (*release)(void*)) const {
    return {handle, [this, release](void* owned) {
              releaseError_.capture([&] { enter(); });
              release(owned);
            }};
  }

  Owned<Stream> createStream() const {
    enter();
    Stream stream = nullptr;
    api.call(api.streamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return own(stream, api.streamDestroy);
  }

  void reserveEvents(std::vector<Owned<Event>>& events, size_t count, unsigned flags) const {
    while (events.size() < count) {
      Event event = nullptr;
      api.call(api.eventCreate, &event, flags);
      events.push_back(own(event, api.eventDestroy));
    }
  }

  const Api api;
  const DeviceId id;

 private:
  Owned<Context> retain() const {
    Context context = nullptr;
    api.call(api.primaryCtxRetain, &context, id);
    return {context, [this](Context) { releaseError_.capture([&] { api.call(api.primaryCtxRelease, id); }); }};
  }

  DeferredError& releaseError_;
  Owned<Context> handle_;
};

struct CudaBuffer : Buffer {
  CudaBuffer(size_t bytes, Owned<Address> address) : Buffer(bytes), address(std::move(address)) {}

  Owned<Address> address;
};

struct LoadedModule {
  Owned<Module> handle;
  std::string image;
};

struct CudaKernel : Kernel {
  CudaKernel(const PrimaryContext& context, std::shared_ptr<LoadedModule> module, Function function,
             const EntryPoint& entry, size_t maxGroupSize)
      : Kernel(entry, maxGroupSize), context(context), module(std::move(module)), function(function) {}

  size_t residentGroups(size_t groupSize) const override {
    context.enter();
    int groups = 0;
    context.api.call(context.api.occupancy, &groups, function, static_cast<int>(groupSize), entry.pooledLocalBytes);
    return static_cast<size_t>(groups);
  }

  std::string binary() const override { return module->image; }

  const PrimaryContext& context;
  std::shared_ptr<LoadedModule> module;
  Function function;
};

inline size_t bytesOf(Param param) { return param == Param::Buffer ? sizeof(Address) : static_cast<size_t>(param); }

}  // namespace squall::cuda
