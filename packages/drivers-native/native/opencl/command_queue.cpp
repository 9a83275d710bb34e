#include "opencl/command_queue.h"

#include <functional>

namespace squall::opencl {
namespace {

const Memory& memoryOf(const Buffer& buffer) { return static_cast<const OpenclBuffer&>(buffer).memory.get(); }

bool readsAnyOf(const Upload& upload, const std::vector<const Download*>& downloads) {
  const auto* start = static_cast<const std::byte*>(upload.host);
  const std::less<const std::byte*> isBelow;
  return std::any_of(downloads.begin(), downloads.end(), [&](const Download* download) {
    const auto* other = static_cast<const std::byte*>(download->host);
    return isBelow(start, other + download->from.bytes) && isBelow(other, start + upload.to.bytes);
  });
}

}  // namespace

CommandQueue::CommandQueue(const Api& api, Context context, DeviceId id, bool isTimed, DeferredError& releaseError)
    : api_(api),
      releaseError_(releaseError),
      isTimed_(isTimed),
      needsEvents_(isTimed || query<Uint>(api.getDeviceInfo, id, CL_DEVICE_VENDOR_ID) != kNvidia),
      canFill_(!isBefore(api, id, "1.2")),
      queue_(own(create(api.createQueue, context, id, isTimed ? CL_QUEUE_PROFILING_ENABLE : Flags{0}), api.releaseQueue,
                 releaseError)) {}

Nanoseconds CommandQueue::run(const Commands& commands) const {
  std::vector<Owned<Event>> events;
  DeferredError failure;
  failure.capture([&] {
    std::vector<const Download*> unfinished;
    for (const Command& command : commands) {
      // A driver may read an upload's bytes as soon as it is given them.
      if (const auto* upload = std::get_if<Upload>(&command); upload && readsAnyOf(*upload, unfinished)) {
        call(api_.finish, queue_.get());
        unfinished.clear();
      }
      if (const auto* download = std::get_if<Download>(&command)) unfinished.push_back(download);
      Event event = nullptr;
      std::visit([&](const auto& specific) { enqueue(specific, needsEvents_ ? &event : nullptr); }, command);
      if (needsEvents_) events.push_back(own(event, api_.releaseEvent, releaseError_));
    }
  });
  failure.capture([&] { call(api_.finish, queue_.get()); });
  failure.rethrow();

  Nanoseconds times;
  for (size_t i = 0; i < events.size(); ++i) {
    requireSuccess(events[i].get(), commands[i]);
    if (isTimed_) times.push_back(elapsed(events[i].get()));
  }
  return times;
}

void CommandQueue::enqueue(const Upload& upload, Event* event) const {
  const auto& [buffer, offset, bytes] = upload.to;
  call(api_.writeBuffer, queue_.get(), memoryOf(*buffer), CL_FALSE, offset, bytes, upload.host, 0u, nullptr, event);
}

void CommandQueue::enqueue(const Download& download, Event* event) const {
  const auto& [buffer, offset, bytes] = download.from;
  call(api_.readBuffer, queue_.get(), memoryOf(*buffer), CL_FALSE, offset, bytes, download.host, 0u, nullptr, event);
}

void CommandQueue::enqueue(const Copy& copy, Event* event) const {
  constexpr size_t kStart = 0;
  call(api_.copyBuffer, queue_.get(), memoryOf(*copy.from), memoryOf(*copy.to), kStart, kStart, copy.bytes, 0u, nullptr,
       event);
}

void CommandQueue::enqueue(const Clear& clear, Event* event) const {
  static constexpr std::array<std::byte, 16> kZeros{};
  const auto& [buffer, offset, bytes] = clear.range;
  const Memory memory = memoryOf(*buffer);
  if (!canFill_) {
    const std::vector<std::byte> zeros(bytes);
    return call(api_.writeBuffer, queue_.get(), memory, CL_TRUE, offset, bytes, zeros.data(), 0u, nullptr, event);
  }
  // Drivers store one pattern at a time, so the widest that divides the range is the fastest.
  size_t patternBytes = kZeros.size();
  while ((offset | bytes) % patternBytes != 0) patternBytes /= 2;
  call(api_.fillBuffer, queue_.get(), memory, kZeros.data(), patternBytes, offset, bytes, 0u, nullptr, event);
}

void CommandQueue::enqueue(const Launch& launch, Event* event) const {
  const KernelId kernel = static_cast<const OpenclKernel&>(*launch.kernel).id.get();
  for (Uint i = 0; i < launch.args.size(); ++i) {
    const Argument& argument = launch.args[i];
    if (argument.buffer) {
      call(api_.setKernelArg, kernel, i, sizeof(Memory), &memoryOf(*argument.buffer));
    } else {
      call(api_.setKernelArg, kernel, i, static_cast<size_t>(launch.kernel->entry.params[i]), argument.scalar.data());
    }
  }
  std::array<size_t, 3> local{};
  std::array<size_t, 3> global{};
  for (size_t axis = 0; axis < 3; ++axis) {
    local[axis] = launch.groupSize[axis];
    global[axis] = local[axis] * launch.groupCount[axis];
  }
  call(api_.launchKernel, queue_.get(), kernel, 3u, nullptr, global.data(), local.data(), 0u, nullptr, event);
}

void CommandQueue::requireSuccess(Event event, const Command& command) const {
  const auto status = query<Status>(api_.getEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status >= 0) return;
  const auto* launch = std::get_if<Launch>(&command);
  throw error(launch ? launch->kernel->entry.name.c_str() : "a transfer", status);
}

double CommandQueue::elapsed(Event event) const {
  const auto start = query<uint64_t>(api_.getProfilingInfo, event, CL_PROFILING_COMMAND_START);
  const auto end = query<uint64_t>(api_.getProfilingInfo, event, CL_PROFILING_COMMAND_END);
  return end > start ? static_cast<double>(end - start) : 0;
}

}  // namespace squall::opencl
