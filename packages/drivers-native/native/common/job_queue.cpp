#include "common/job_queue.h"

namespace squall {
namespace {

// Waking a thread costs more than a small launch, and a loop that awaits one job after another returns within this.
constexpr std::chrono::microseconds kPollBeforeSleeping{400};

void check(napi_status status) {
  if (status != napi_ok) throw DeviceError("Node-API failed with status " + std::to_string(status));
}

}  // namespace

JobQueue::JobQueue(napi_env env, napi_value onFinished) : env_(env) {
  napi_value name = nullptr;
  check(napi_create_string_utf8(env, "SquallJob", NAPI_AUTO_LENGTH, &name));
  check(napi_create_threadsafe_function(env, onFinished, nullptr, name, 0, 1, nullptr, nullptr, nullptr, nullptr,
                                        &notify_));
  check(napi_unref_threadsafe_function(env, notify_));
  // Hooks run in reverse, so the thread has stopped before Node destroys `notify_` or any host memory.
  check(napi_add_env_cleanup_hook(env, onEnvironmentExit, this));
}

JobQueue::~JobQueue() {
  if (!notify_) return;
  napi_remove_env_cleanup_hook(env_, onEnvironmentExit, this);
  stop();
}

void JobQueue::onEnvironmentExit(void* queue) { static_cast<JobQueue*>(queue)->stop(); }

void JobQueue::stop() {
  {
    std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  pushed_.notify_one();
  if (thread_.joinable()) thread_.join();
  jobs_.clear();
  finished_ = 0;
  napi_release_threadsafe_function(std::exchange(notify_, nullptr), napi_tsfn_abort);
}

void JobQueue::push(Work work) {
  if (!thread_.joinable()) thread_ = std::thread(&JobQueue::serve, this);
  {
    std::lock_guard lock(mutex_);
    if (jobs_.empty()) check(napi_ref_threadsafe_function(env_, notify_));
    jobs_.push_back({std::move(work), {}, nullptr});
    ++notBegun_;
  }
  pushed_.notify_one();
}

bool JobQueue::oldestHasFinished() {
  std::lock_guard lock(mutex_);
  return finished_ > 0;
}

JobResult JobQueue::takeOldest() {
  std::unique_lock lock(mutex_);
  if (jobs_.empty()) throw DeviceError("there is no job to wait for");
  progressed_.wait(lock, [this] { return finished_ > 0; });
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  --finished_;
  if (jobs_.empty()) check(napi_unref_threadsafe_function(env_, notify_));
  lock.unlock();
  if (job.error) std::rethrow_exception(job.error);
  return std::move(job.result);
}

void JobQueue::discard(std::shared_ptr<void> resource) {
  std::lock_guard lock(mutex_);
  if (idle()) return;
  discarded_.push_back(std::move(resource));
  discarding_ = true;
}

bool JobQueue::awaitDiscarded() {
  std::unique_lock lock(mutex_);
  const bool wasDiscarding = discarding_;
  progressed_.wait(lock, [this] { return !discarding_; });
  return wasDiscarding;
}

void JobQueue::abandon(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  abandoned_ = notBegun_;
  progressed_.wait_for(lock, patience, [this] { return idle(); });
}

void JobQueue::serve() {
  while (Job* job = awaitJob()) {
    try {
      if (!job->error) job->result = job->work();
    } catch (...) {
      job->error = std::current_exception();
    }
    finishJob();
    // This fails only if the environment is exiting, when no one is left to tell.
    napi_call_threadsafe_function(notify_, nullptr, napi_tsfn_nonblocking);
  }
}

// Null when the queue stops. A deque does not move its elements, so the pointer holds while others come and go.
JobQueue::Job* JobQueue::awaitJob() {
  const auto deadline = std::chrono::steady_clock::now() + kPollBeforeSleeping;
  while (notBegun_ == 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();

  std::unique_lock lock(mutex_);
  pushed_.wait(lock, [this] { return stopping_ || notBegun_ > 0; });
  if (stopping_) return nullptr;
  --notBegun_;
  Job& job = jobs_[finished_];
  if (abandoned_ > 0) {
    --abandoned_;
    job.error = std::make_exception_ptr(DeviceError("the work was abandoned because the process is exiting"));
  }
  return &job;
}

void JobQueue::finishJob() {
  std::unique_lock lock(mutex_);
  while (!discarded_.empty()) {
    auto resources = std::exchange(discarded_, {});
    lock.unlock();
    resources.clear();
    lock.lock();
  }
  discarding_ = false;
  ++finished_;
  lock.unlock();
  progressed_.notify_one();
}

}  // namespace squall
