// A Driver as JavaScript sees it. src/addon.ts declares the other side.
#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "common/host_memory.h"
#include "common/job_queue.h"
#include "common/js_values.h"

namespace squall {
namespace {

// A list of commands, and the host memory that it needs.
struct HeldCommands {
  Commands commands;
  std::vector<std::shared_ptr<void>> held;
};

struct Recording {
  std::shared_ptr<const Commands> commands;
  std::unordered_set<const Buffer*> buffers;
  std::shared_ptr<Replay> replay;
};

// The memory must outlast its registration, or a later array at its address would be served the old pages.
struct Pin {
  std::shared_ptr<void> held;
  HostRange range;
  std::shared_ptr<void> registration;
};

class Connection : public Napi::ObjectWrap<Connection> {
 public:
  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Connection",
                       {
                           method<&Connection::allocate>("allocate"),
                           method<&Connection::freeBuffer>("freeBuffer"),
                           method<&Connection::freeKernel>("freeKernel"),
                           method<&Connection::residentGroups>("residentGroups"),
                           method<&Connection::load>("load"),
                           method<&Connection::planCall>("planCall"),
                           method<&Connection::submit>("submit"),
                           method<&Connection::record>("record"),
                           method<&Connection::replay>("replay"),
                           method<&Connection::freeRecording>("freeRecording"),
                           method<&Connection::pin>("pin"),
                           method<&Connection::unpin>("unpin"),
                           method<&Connection::share>("share"),
                           method<&Connection::binaryOf>("binaryOf"),
                           method<&Connection::powerWatts>("powerWatts"),
                           method<&Connection::abilities>("abilities"),
                           method<&Connection::oldestHasFinished>("oldestHasFinished"),
                           method<&Connection::takeOldest>("takeOldest"),
                           method<&Connection::abandon>("abandon"),
                       });
  }

  explicit Connection(const Napi::CallbackInfo& info) : ObjectWrap(info) {
    guarded(info.Env(), [&] {
      device_ = info[0].As<Napi::External<Driver>>().Data()->open(readSize(info[1], "a device's index"));
      device_->useThreads(readSize(info[3], "a thread count"));
      abilities_ = device_->abilities();
      queue_ = std::make_unique<JobQueue>(info.Env(), info[2]);
      return info.This();
    });
  }

 private:
  using Method = Napi::Value (Connection::*)(const Napi::CallbackInfo&);

  template <Method body>
  Napi::Value callGuarded(const Napi::CallbackInfo& info) {
    return guarded(info.Env(), [&] { return (this->*body)(info); });
  }

  template <Method body>
  static PropertyDescriptor method(const char* name) {
    return InstanceMethod<&Connection::callGuarded<body>>(name);
  }

  Napi::Value allocate(const Napi::CallbackInfo& info) {
    const size_t bytes = readSize(info[0], "a size");
    std::shared_ptr<Buffer> buffer = device_->attempt([&] {
      try {
        return device_->allocate(bytes);
      } catch (const DeviceError& error) {
        if (error.code != ErrorCode::OutOfMemory || !queue_->awaitDiscarded()) throw;
        return device_->allocate(bytes);
      }
    });
    return Napi::Value::From(info.Env(), buffers_.add(std::move(buffer)));
  }

  Napi::Value freeBuffer(const Napi::CallbackInfo& info) {
    std::shared_ptr<Buffer> buffer = buffers_.take(readSize(info[0], "a handle"));
    discardAll(recordings_.takeIf([&](const Recording& recording) { return recording.buffers.count(buffer.get()); }));
    queue_->discard(std::move(buffer));
    return {};
  }

  Napi::Value freeKernel(const Napi::CallbackInfo& info) {
    queue_->discard(kernels_.take(readSize(info[0], "a handle")));
    return {};
  }

  Napi::Value residentGroups(const Napi::CallbackInfo& info) {
    const Kernel& kernel = *kernels_.get(readSize(info[0], "a handle"));
    const size_t groupSize = readSize(info[1], "a group size");
    const bool fits = groupSize > 0 && groupSize <= kernel.maxGroupSize;
    return Napi::Value::From(info.Env(), fits ? kernel.residentGroups(groupSize) : 0);
  }

  Napi::Value load(const Napi::CallbackInfo& info) {
    Program program{readCode(info[0]), readArray(info[1], readString), readArray(info[2], readEntryPoint),
                    !info[0].IsString()};
    return begin(readBoolean(info[3]), [device = device_.get(), program = std::move(program)]() -> JobResult {
      return device->attempt([&] { return device->load(program); });
    });
  }

  Napi::Value planCall(const Napi::CallbackInfo& info) {
    return begin(readBoolean(info[1]), [device = device_.get(), request = readLibraryRequest(info[0])]() -> JobResult {
      return Kernels{device->attempt([&] { return device->planCall(request); })};
    });
  }

  // Takes the first four arguments.
  HeldCommands readCommands(const Napi::CallbackInfo& info, bool outlivesCall) const {
    std::vector<std::shared_ptr<void>> held;
    auto hosts = readArray(info[2], [&](Napi::Value value) {
      const View view = readView(value, napi_uint8_array);
      // Nothing can detach a buffer while this thread blocks, or a shared buffer at any time.
      if (outlivesCall && Napi::Value(info.Env(), view.buffer).IsArrayBuffer()) {
        held.push_back(holdHostMemory(view.buffer));
      }
      return HostRange{view.data, view.length};
    });
    const View words = readView(info[0], napi_float64_array);
    const size_t wordCount = std::min(readSize(info[1], "a word count"), words.length);
    const EncodedCommands encoded{static_cast<const double*>(words.data), wordCount, std::move(hosts),
                                  readArray(info[3], readString)};
    return {decodeCommands(encoded, buffers_, kernels_), std::move(held)};
  }

  template <typename Body>
  Napi::Value beginCommands(bool background, Body&& body) {
    return begin(background,
                 [device = device_.get(), pins = std::exchange(newPins_, {}), body = std::forward<Body>(body)] {
                   return device->attempt([&] {
                     for (const auto& pin : pins) pin->registration = device->pin(pin->range.data, pin->range.bytes);
                     return body();
                   });
                 });
  }

  Napi::Value submit(const Napi::CallbackInfo& info) {
    const bool timed = readBoolean(info[4]);
    const bool background = readBoolean(info[5]);
    return beginCommands(background, [device = device_.get(), list = readCommands(info, background), timed] {
      Nanoseconds times = device->execute(list.commands, timed);
      return timed ? JobResult(std::move(times)) : JobResult();
    });
  }

  Napi::Value record(const Napi::CallbackInfo& info) {
    const auto list = std::make_shared<HeldCommands>(readCommands(info, true));
    const std::shared_ptr<Recording> earlier = recordings_.take(readSize(info[4], "a handle"));
    auto recording = std::make_shared<Recording>();
    recording->commands = {list, &list->commands};
    recording->replay = earlier ? earlier->replay : std::make_shared<Replay>(device_->createReplay());
    for (const Command& command : list->commands) {
      for (const Buffer* buffer : buffersOf(command)) recording->buffers.insert(buffer);
    }
    return Napi::Value::From(info.Env(), recordings_.add(std::move(recording)));
  }

  Napi::Value replay(const Napi::CallbackInfo& info) {
    return beginCommands(readBoolean(info[1]), [recording = recordings_.get(readSize(info[0], "a handle"))] {
      (*recording->replay)(recording->commands);
      return JobResult();
    });
  }

  Napi::Value freeRecording(const Napi::CallbackInfo& info) {
    queue_->discard(recordings_.take(readSize(info[0], "a handle")));
    return {};
  }

  Napi::Value pin(const Napi::CallbackInfo& info) {
    auto memory = info[0].As<Napi::ArrayBuffer>();
    const HostRange range{memory.Data(), memory.ByteLength()};
    size_t pinnedBytes = range.bytes;
    // Finalisers run only between turns of the event loop, which a blocking program may never reach.
    discardAll(pins_.takeIf([&](const Pin& pin) {
      const bool isOrphan = pin.held.use_count() == 1;
      if (!isOrphan) pinnedBytes += pin.range.bytes;
      return isOrphan;
    }));
    auto held = holdHostMemory(memory);
    if (!held || pinnedBytes > readSize(info[1], "a limit")) return {};
    newPins_.push_back(std::make_shared<Pin>(Pin{std::move(held), range, nullptr}));
    return Napi::Value::From(info.Env(), pins_.add(newPins_.back()));
  }

  Napi::Value unpin(const Napi::CallbackInfo& info) {
    queue_->discard(pins_.take(readSize(info[0], "a handle")));
    return {};
  }

  Napi::Value share(const Napi::CallbackInfo& info) {
    const View view = readView(info[0], napi_uint8_array);
    if ((reinterpret_cast<uintptr_t>(view.data) | view.length) % abilities_.shareUnit != 0) return {};
    // A SharedArrayBuffer cannot be detached, so the caller's reference to it is enough.
    const bool canDetach = Napi::Value(info.Env(), view.buffer).IsArrayBuffer();
    auto held = canDetach ? holdHostMemory(view.buffer) : nullptr;
    if (canDetach && !held) return {};
    std::shared_ptr<Buffer> buffer = device_->share(view.data, view.length);
    if (!buffer) return {};
    buffer->host = std::move(held);
    return Napi::Value::From(info.Env(), buffers_.add(std::move(buffer)));
  }

  Napi::Value binaryOf(const Napi::CallbackInfo& info) {
    const std::string binary = kernels_.get(readSize(info[0], "a handle"))->binary();
    if (binary.empty()) return {};
    auto bytes = Napi::Uint8Array::New(info.Env(), binary.size());
    std::memcpy(bytes.Data(), binary.data(), binary.size());
    return bytes;
  }

  Napi::Value powerWatts(const Napi::CallbackInfo& info) {
    const std::optional<double> watts = device_->powerWatts();
    return watts ? Napi::Value::From(info.Env(), *watts) : Napi::Value();
  }

  Napi::Value abilities(const Napi::CallbackInfo& info) {
    auto abilities = Napi::Object::New(info.Env());
    abilities.Set("pins", abilities_.pins);
    abilities.Set("shares", abilities_.shares);
    abilities.Set("builders",
                  writeArray(info.Env(), abilities_.builders, [](const std::string& text) { return text; }));
    return abilities;
  }

  template <typename Resources>
  void discardAll(Resources resources) {
    for (auto& resource : resources) queue_->discard(std::move(resource));
  }

  Napi::Value oldestHasFinished(const Napi::CallbackInfo& info) {
    return Napi::Boolean::New(info.Env(), queue_->oldestHasFinished());
  }

  Napi::Value takeOldest(const Napi::CallbackInfo&) { return writeResult(queue_->takeOldest()); }

  Napi::Value abandon(const Napi::CallbackInfo& info) {
    queue_->abandon(std::chrono::milliseconds(readSize(info[0], "a time")));
    return {};
  }

  template <typename Body>
  Napi::Value begin(bool background, Body&& work) {
    if (!background) return writeResult(work());
    queue_->push(std::forward<Body>(work));
    return {};
  }

  Napi::Value writeResult(const JobResult& result) {
    const Napi::Env env = Env();
    if (const auto* times = std::get_if<Nanoseconds>(&result)) {
      return writeArray(env, *times, [](double time) { return time; });
    }
    if (const auto* kernels = std::get_if<Kernels>(&result)) {
      return writeArray(env, *kernels, [&](const std::shared_ptr<Kernel>& kernel) {
        auto loaded = Napi::Object::New(env);
        loaded.Set("handle", kernels_.add(kernel));
        loaded.Set("maxGroupSize", kernel->maxGroupSize);
        return loaded;
      });
    }
    return {};
  }

  // Each may refer to those above it, and is destroyed before them.
  std::unique_ptr<Device> device_;
  Device::Abilities abilities_;
  HandleTable<Buffer> buffers_{"buffer"};
  HandleTable<Kernel> kernels_{"kernel"};
  HandleTable<Recording> recordings_{"recording"};
  HandleTable<Pin> pins_{"pin"};
  // Registering is slow, so it is left to the next job's thread.
  std::vector<std::shared_ptr<Pin>> newPins_;
  std::unique_ptr<JobQueue> queue_;
};

Napi::Value openDriver(const Napi::CallbackInfo& info) {
  return guarded(info.Env(), [&] {
    return Napi::External<Driver>::New(info.Env(), createDriver(readArray(info[0], readString)).release(),
                                       [](Napi::Env, Driver* driver) { delete driver; });
  });
}

Napi::Value useCompiler(const Napi::CallbackInfo& info) {
  return guarded(info.Env(), [&] {
    info[0].As<Napi::External<Driver>>().Data()->useCompiler(readArray(info[1], readString));
    return Napi::Value();
  });
}

Napi::Value listDevices(const Napi::CallbackInfo& info) {
  return guarded(info.Env(), [&] {
    const Driver& driver = *info[0].As<Napi::External<Driver>>().Data();
    return writeArray(info.Env(), driver.devices(), [&](const Properties& properties) {
      auto device = Napi::Object::New(info.Env());
      for (const auto& property : properties) {
        std::visit([&](const auto& value) { device.Set(property.first, value); }, property.second);
      }
      return device;
    });
  });
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  exports.Set("canHoldHostMemory", canHoldHostMemory());
  exports.Set("openDriver", Napi::Function::New<openDriver>(env));
  exports.Set("useCompiler", Napi::Function::New<useCompiler>(env));
  exports.Set("listDevices", Napi::Function::New<listDevices>(env));
  exports.Set("Connection", Connection::define(env));
  return exports;
}

}  // namespace

NODE_API_MODULE(squall, initialize)

}  // namespace squall
