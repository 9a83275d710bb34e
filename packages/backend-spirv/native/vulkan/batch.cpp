#include "vulkan/batch.h"

#include <algorithm>
#include <cstring>
#include <functional>

namespace squall::vulkan {
namespace {

constexpr Uint kMostSteps = 256;
constexpr size_t kStagingAlignment = 16;

Owned<Object> createCommandPool(const Context& context) {
  CommandPoolCreateInfo info;
  info.flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT;
  info.queueFamilyIndex = context.adapter.queueFamily;
  return context.create(context.api.createCommandPool, info, context.api.destroyCommandPool);
}

Owned<Object> createQueryPool(const Context& context) {
  QueryPoolCreateInfo info;
  info.queryType = VK_QUERY_TYPE_TIMESTAMP;
  info.queryCount = 2 * kMostSteps;
  return context.create(context.api.createQueryPool, info, context.api.destroyQueryPool);
}

}  // namespace

Batch::Batch(Context& context)
    : context_(context),
      api_(context.api),
      pool_(createCommandPool(context)),
      fence_(context.create(api_.createFence, FenceCreateInfo{}, api_.destroyFence)),
      queries_(createQueryPool(context)),
      staging_(context.allocate(kStagingBytes,
                                VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                VK_MEMORY_PROPERTY_HOST_CACHED_BIT)) {
  api_.getQueue.function(context.device(), context.adapter.queueFamily, 0, &queue_);
  CommandBufferAllocateInfo info;
  info.commandPool = pool_.get();
  info.commandBufferCount = 1;
  call(api_.allocateCommandBuffers, context.device(), &info, &commands_);
  void* mapped = nullptr;
  call(api_.mapMemory, context.device(), staging_->memory.get(), Size{0}, Size{kStagingBytes}, 0u, &mapped);
  mapped_ = static_cast<std::byte*>(mapped);
}

void Batch::begin() {
  call(api_.resetCommandPool, context_.device(), pool_.get(), 0u);
  receipts_.clear();
  deliveries_.clear();
  const CommandBufferBeginInfo info;
  call(api_.beginCommands, commands_, &info);
}

Staged Batch::beginStep(size_t stagedBytes, double* time) {
  if (steps_ == kMostSteps || stagedBytes > kStagingBytes - stagedBytes_) run();
  if (steps_++ == 0) begin();
  isStepTimed_ = time != nullptr;
  if (isStepTimed_) {
    if (times_.empty()) api_.resetQueries.function(commands_, queries_.get(), 0, 2 * kMostSteps);
    stamp(2 * times_.size());
    times_.push_back(time);
  }
  const size_t offset = stagedBytes_;
  stagedBytes_ += (stagedBytes + kStagingAlignment - 1) / kStagingAlignment * kStagingAlignment;
  return {mapped_ + offset, staging_->buffer.get(), offset, staging_->address + offset};
}

void Batch::endStep() {
  barrier();
  if (isStepTimed_) stamp(2 * times_.size() - 1);
}

// Shaders reach buffers by address, so it covers all memory. It holds for later batches too.
void Batch::barrier() const {
  constexpr Flags kStages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  MemoryBarrier memory;
  memory.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT;
  memory.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  api_.pipelineBarrier.function(commands_, kStages, kStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, nullptr, 0,
                                nullptr);
}

void Batch::stamp(size_t query) const {
  api_.writeTimestamp.function(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                               static_cast<Uint>(query));
}

void Batch::receive(const Staged& staged, const void* host, size_t bytes) {
  std::memcpy(staged.host, host, bytes);
  receipts_.push_back({staged.host, host, bytes});
}

void Batch::deliver(const Staged& staged, void* host, size_t bytes) {
  deliveries_.push_back({staged.host, static_cast<std::byte*>(host), bytes});
}

bool Batch::willDeliverTo(const void* host, size_t bytes) const {
  if (steps_ == 0) return false;
  const auto* start = static_cast<const std::byte*>(host);
  const std::less<const std::byte*> isBefore;
  return std::any_of(deliveries_.begin(), deliveries_.end(), [&](const Delivery& delivery) {
    return isBefore(start, delivery.host + delivery.bytes) && isBefore(delivery.host, start + bytes);
  });
}

void Batch::run() {
  if (steps_ == 0) return;
  call(api_.endCommands, commands_);
  submit();
  if (!times_.empty()) addTimes();
  clear();
  ++runs_;
}

void Batch::repeat() {
  for (const Receipt& receipt : receipts_) std::memcpy(receipt.staged, receipt.host, receipt.bytes);
  submit();
}

void Batch::submit() {
  SubmitInfo info;
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commands_;
  call(api_.submit, queue_, 1u, &info, fence_.get());
  try {
    call(api_.waitForFences, context_.device(), 1u, &fence_.get(), Bool{true}, UINT64_MAX);
    call(api_.resetFences, context_.device(), 1u, &fence_.get());
  } catch (const DeviceError& failure) {
    // The commands may still be running, or the fence be signalled, so a later wait would prove nothing.
    throw DeviceError(failure.what(), ErrorCode::DeviceLost);
  }
  for (const Delivery& delivery : deliveries_) std::memcpy(delivery.host, delivery.staged, delivery.bytes);
}

void Batch::addTimes() const {
  std::vector<uint64_t> ticks(2 * times_.size());
  call(api_.getQueryResults, context_.device(), queries_.get(), 0u, static_cast<Uint>(ticks.size()),
       ticks.size() * sizeof(uint64_t), ticks.data(), Size{sizeof(uint64_t)},
       VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  const Adapter& adapter = context_.adapter;
  const uint64_t validBits = UINT64_MAX >> (64 - adapter.timestampBits);
  for (size_t step = 0; step < times_.size(); ++step) {
    const uint64_t elapsed = (ticks[2 * step + 1] - ticks[2 * step]) & validBits;
    *times_[step] += static_cast<double>(elapsed) * adapter.properties.limits.timestampPeriod;
  }
}

void Batch::clear() {
  steps_ = 0;
  stagedBytes_ = 0;
  times_.clear();
}

}  // namespace squall::vulkan
