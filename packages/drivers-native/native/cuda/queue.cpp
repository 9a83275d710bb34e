#include "cuda/queue.h"

#include <cstring>

#include "cuda/instruments.h"
#include "cuda/jit_options.h"
#include "cuda/libraries.h"

namespace squall::cuda {
namespace {

Address addressOf(const Buffer& buffer) { return static_cast<const CudaBuffer&>(buffer).address.get(); }
Address addressOf(const BufferRange& range) { return addressOf(*range.buffer) + range.offset; }

}  // namespace

void Queue::add(const Command& command) {
  std::visit([this](const auto& specific) { enqueue(specific); }, command);
}

void Queue::enqueue(const Upload& upload) {
  api_.call(api_.memcpyHtoD, addressOf(upload.to), upload.host, upload.to.bytes, stream());
}

void Queue::enqueue(const Download& download) {
  api_.call(api_.memcpyDtoH, download.host, addressOf(download.from), download.from.bytes, stream());
}

void Queue::enqueue(const Copy& copy) {
  api_.call(api_.memcpyDtoD, addressOf(*copy.to), addressOf(*copy.from), copy.bytes, stream());
}

void Queue::enqueue(const Clear& clear) {
  api_.call(api_.memsetD8, addressOf(clear.range), uint8_t{0}, clear.range.bytes, stream());
}

// Arguments go in one block with its size. Given a list of pointers, the driver reads as many as it expects.
void Queue::enqueue(const Launch& launch) {
  const NvtxRange range(launch.label);
  if (const auto* call = dynamic_cast<const LibraryKernel*>(launch.kernel.get())) return call->enqueue(launch);
  const auto& kernel = static_cast<const CudaKernel&>(*launch.kernel);
  size_t blockBytes = packArguments(launch);
  void* block[] = {asPointer(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT), argumentBlock_.data(),
                   asPointer(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT), &blockBytes, asPointer(CU_LAUNCH_PARAM_END_AS_INT)};
  const auto& count = launch.groupCount;
  const auto& size = launch.groupSize;
  api_.call(api_.launchKernel, kernel.function, count[0], count[1], count[2], size[0], size[1], size[2],
            static_cast<unsigned>(kernel.entry.pooledLocalBytes), stream(), nullptr, blockBytes > 0 ? block : nullptr);
}

size_t Queue::packArguments(const Launch& launch) {
  argumentBlock_.resize(launch.args.size() * sizeof(Address));
  size_t end = 0;
  for (size_t i = 0; i < launch.args.size(); ++i) {
    const Argument& argument = launch.args[i];
    const size_t bytes = bytesOf(launch.kernel->entry.params[i]);
    const size_t offset = (end + bytes - 1) / bytes * bytes;
    const Address address = argument.buffer ? addressOf(*argument.buffer) : 0;
    const void* value = argument.buffer ? static_cast<const void*>(&address) : argument.scalar.data();
    std::memcpy(&argumentBlock_[offset], value, bytes);
    end = offset + bytes;
  }
  return end;
}

}  // namespace squall::cuda
