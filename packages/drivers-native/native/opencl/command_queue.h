#pragma once

#include "opencl/resources.h"

namespace squall::opencl {

// A queue that runs in order, and how each command goes onto it.
class CommandQueue {
 public:
  CommandQueue(const Api& api, Context context, DeviceId id, bool isTimed, DeferredError& releaseError);

  // Waits for the commands, even if it throws. Gives their times if the queue is timed.
  Nanoseconds run(const Commands& commands) const;

 private:
  void enqueue(const Upload& upload, Event* event) const;
  void enqueue(const Download& download, Event* event) const;
  void enqueue(const Copy& copy, Event* event) const;
  void enqueue(const Clear& clear, Event* event) const;
  void enqueue(const Launch& launch, Event* event) const;
  void requireSuccess(Event event, const Command& command) const;
  double elapsed(Event event) const;

  const Api& api_;
  DeferredError& releaseError_;
  const bool isTimed_;
  // A command that fails while it runs need show that only in its event. NVIDIA's clFinish reports it too.
  const bool needsEvents_;
  const bool canFill_;
  const Owned<Queue> queue_;
};

}  // namespace squall::opencl
