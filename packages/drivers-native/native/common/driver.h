// What an addon implements. Nothing here knows of JavaScript.
//
// Invariants:
// - `load`, `planCall`, `execute`, `pin` and replays never overlap on one device, but run on either of two threads. All else,
//   destructors too, may run beside them.
// - Commands have been checked: ranges lie inside their buffers, and arguments match their kernel's parameters.
// - A device outlives its buffers and kernels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "common/error.h"

namespace squall {

struct Buffer {
  explicit Buffer(size_t bytes) : bytes(bytes) {}
  virtual ~Buffer() = default;

  const size_t bytes;
  // Keeps the host's memory, for a buffer that shares it.
  std::shared_ptr<void> host;
};

// A scalar's value is its size in bytes.
enum class Param : uint8_t { Buffer = 0, Scalar32 = 4, Scalar64 = 8 };

struct EntryPoint {
  std::string name;
  std::vector<Param> params;
  size_t pooledLocalBytes = 0;
};

struct Kernel {
  Kernel(EntryPoint entry, size_t maxGroupSize) : entry(std::move(entry)), maxGroupSize(maxGroupSize) {}
  virtual ~Kernel() = default;
  // May be 0 for a group that is too large.
  virtual size_t residentGroups(size_t groupSize) const = 0;
  // Its whole program as the driver built it, which `load` takes as a binary. Empty if the driver does not give it.
  virtual std::string binary() const { return {}; }

  const EntryPoint entry;
  const size_t maxGroupSize;
};

using Kernels = std::vector<std::shared_ptr<Kernel>>;

struct Program {
  std::string code;
  std::vector<std::string> flags;
  std::vector<EntryPoint> entries;
  bool isBinary;
};

// One call of a vendor's library, to be planned.
struct LibraryRequest {
  std::string plugin;
  std::vector<std::string> paths;
  std::string entry;
  std::vector<std::pair<std::string, std::variant<double, std::string>>> settings;
  size_t arrayCount;
  size_t scalarCount;
};

// Whether it is whole words that begin with SPIR-V's header.
inline bool isSpirv(const Program& program) {
  constexpr size_t kHeaderBytes = 20;
  const std::string& code = program.code;
  return program.isBinary && code.size() >= kHeaderBytes && code.size() % 4 == 0 &&
         code.compare(0, 4, "\x03\x02\x23\x07") == 0;
}

struct BufferRange {
  std::shared_ptr<Buffer> buffer;
  size_t offset;
  size_t bytes;
};

struct Upload {
  BufferRange to;
  const void* host;
};

struct Download {
  BufferRange from;
  void* host;
};

struct Copy {
  std::shared_ptr<Buffer> from;
  std::shared_ptr<Buffer> to;
  size_t bytes;
};

struct Clear {
  BufferRange range;
};

// A buffer, or a scalar in the first bytes of `scalar`.
struct Argument {
  std::shared_ptr<Buffer> buffer;
  std::array<std::byte, 8> scalar;
};

struct Launch {
  std::shared_ptr<Kernel> kernel;
  std::array<uint32_t, 3> groupCount;
  std::array<uint32_t, 3> groupSize;
  std::vector<Argument> args;
  // For the vendor's profiler. May be empty.
  std::string label;
};

using Command = std::variant<Upload, Download, Copy, Clear, Launch>;
using Commands = std::vector<Command>;
using Nanoseconds = std::vector<double>;

// Runs one list of commands again and again. A new list differs from the last only in its scalars and grids.
using Replay = std::function<void(const std::shared_ptr<const Commands>&)>;

class Device {
 public:
  virtual ~Device() = default;
  virtual std::shared_ptr<Buffer> allocate(size_t bytes) = 0;
  virtual Kernels load(const Program& program) = 0;
  // Even when it throws, the device has finished with the commands' host memory.
  virtual Nanoseconds execute(const std::vector<Command>& commands, bool timed) = 0;

  virtual Replay createReplay() {
    return [this](const std::shared_ptr<const Commands>& commands) { execute(*commands, false); };
  }

  virtual std::shared_ptr<Kernel> planCall(const LibraryRequest&) {
    throw DeviceError("it calls no libraries", ErrorCode::BadBackend);
  }

  // Called once, before any work, with the compute units of its target. Only the host itself has a choice.
  virtual void useThreads(size_t /*count*/) {}

  // Speeds up transfers for as long as the result lives. Null if it cannot, which is no error.
  virtual std::shared_ptr<void> pin(void* /*host*/, size_t /*bytes*/) { return nullptr; }
  // Null unless the device can work on this memory in place.
  virtual std::shared_ptr<Buffer> share(void* /*host*/, size_t /*bytes*/) { return nullptr; }
  virtual std::optional<double> powerWatts() { return std::nullopt; }

  struct Abilities {
    bool pins = false;
    bool shares = false;
    // Versions, and paths of libraries, that decide its kernels' binaries. Empty if it gives none.
    std::vector<std::string> builders;
    // What the address and size of shared memory must be multiples of.
    size_t shareUnit = 16;
  };
  virtual Abilities abilities() const { return {}; }

  // All work goes through this. A lost device is given no more, since Vulkan may say that such work succeeded.
  template <typename Work>
  auto attempt(Work&& work) {
    loss_.rethrowAndKeep();
    try {
      releaseError.rethrow();
      return work();
    } catch (const DeviceError& error) {
      if (error.code == ErrorCode::DeviceLost) loss_.capture([] { throw; });
      throw;
    }
  }

  // A failure to release a handle.
  DeferredError releaseError;

 private:
  DeferredError loss_;
};

// What the vendor says of a device. TypeScript makes a Target of it.
using Properties = std::vector<std::pair<const char*, std::variant<double, std::string>>>;

class Driver {
 public:
  virtual ~Driver() = default;
  virtual std::vector<Properties> devices() const = 0;
  // The device does not depend on the driver's lifetime.
  virtual std::unique_ptr<Device> open(size_t index) const = 0;
  // For a vendor that ships its compiler as a library of its own. Devices opened from now on load source through it.
  virtual void useCompiler(const std::vector<std::string>& /*libraryCandidates*/) {
    throw DeviceError("it has no separate compiler", ErrorCode::BadBackend);
  }
};

// Each addon defines this. It throws rather than give a driver with no devices, so that the reason is known.
std::unique_ptr<Driver> createDriver(const std::vector<std::string>& libraryCandidates);

inline DeviceError parameterMismatch(const EntryPoint& entry) {
  return DeviceError("the parameters declared for " + entry.name + " differ from those in its code",
                     ErrorCode::BadBackend);
}

}  // namespace squall
