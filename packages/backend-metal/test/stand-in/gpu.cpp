#include "grid.h"

#include <condition_variable>
#include <deque>
#include <thread>

#include "gpu.h"

namespace stand_in {
namespace {

void flushSubnormals() {
#if defined(__x86_64__)
  constexpr unsigned kFlushResults = 0x8000;
  constexpr unsigned kFlushOperands = 0x40;
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | kFlushResults | kFlushOperands);
#elif defined(__aarch64__)
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1u << 24);
#endif
}

class Gpu {
 public:
  Gpu() {
    std::thread([this] { serve(); }).detach();
  }

  void add(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(work));
    arrival_.notify_one();
  }

 private:
  std::function<void()> take() {
    std::unique_lock lock(mutex_);
    arrival_.wait(lock, [&] { return !waiting_.empty(); });
    std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    return work;
  }

  [[noreturn]] void serve() {
    flushSubnormals();
    for (;;) take()();
  }

  std::mutex mutex_;
  std::condition_variable arrival_;
  std::deque<std::function<void()>> waiting_;
};

struct Dispatch {
  Pipeline::Entry entry;
  const void* const* buffers;
};

const WorkItem* running;

void runThread(const WorkItem* item, const void* arguments) {
  running = item;
  const auto& [entry, buffers] = *static_cast<const Dispatch*>(arguments);
  const Triple &local = item->local, &group = item->group, &size = item->groupSize, &count = item->groupCount;
  const Triple global{group.x * size.x + local.x, group.y * size.y + local.y, group.z * size.z + local.z};
  const Triple globalSize{count.x * size.x, count.y * size.y, count.z * size.z};
  const Attributes attributes{local, group, size, count, global, globalSize, buffers};
  entry(&attributes);
}

}  // namespace

void runOnGpu(std::function<void()> work) {
  // Its thread outlives the process's destructors.
  static Gpu& gpu = *new Gpu;
  gpu.add(std::move(work));
}

bool dispatch(Pipeline::Entry entry, const void* const* buffers, Triple groupCount, Triple groupSize) {
  const Dispatch arguments{entry, buffers};
  return Grid::run(runThread, &arguments, groupCount, groupSize);
}

extern "C" {

void stand_in_barrier() { running->barrier(); }

unsigned long stand_in_shuffle(unsigned long bits, unsigned lane) { return running->shuffleBits(bits, lane); }

unsigned stand_in_lane() {
  const Triple &local = running->local, &size = running->groupSize;
  return ((local.z * size.y + local.y) * size.x + local.x) % kSubgroupSize;
}

bool stand_in_failsSpuriously() {
  static unsigned attempts = 0;
  return ++attempts % 3 == 0;
}
}

}  // namespace stand_in
