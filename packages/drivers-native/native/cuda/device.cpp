// Runs work on one CUDA device.
#include "cuda/device.h"

#include <cmath>

#include "common/overlap.h"
#include "cuda/graphs.h"
#include "cuda/instruments.h"
#include "cuda/jit_options.h"
#include "cuda/libraries.h"

namespace squall::cuda {
namespace {

class CudaDevice : public Device {
 public:
  CudaDevice(const Api& api, DeviceId id, std::optional<SourceCompiler> compiler)
      : context_(api, id, releaseError), api_(context_.api), compiler_(std::move(compiler)), queue_(context_) {}

  std::shared_ptr<Buffer> allocate(size_t bytes) override {
    context_.enter();
    Address address = 0;
    api_.call(api_.memAlloc, &address, bytes);
    return std::make_shared<CudaBuffer>(bytes, context_.own(address, api_.memFree));
  }

  Kernels load(const Program& program) override {
    context_.enter();
    std::string image = program.isBinary ? program.code : compiler_ ? compiler_->compile(program) : assemble(program);
    JitOptions options(std::vector<std::string>{});
    Module handle = nullptr;
    const Result result =
        api_.moduleLoadData.function(&handle, image.c_str(), options.count(), options.keys(), options.values());
    if (result != CUDA_SUCCESS) throw api_.error(api_.moduleLoadData.name, result, options.log());
    const auto module =
        std::make_shared<LoadedModule>(LoadedModule{context_.own(handle, api_.moduleUnload), std::move(image)});

    Kernels kernels;
    for (const EntryPoint& entry : program.entries) kernels.push_back(loadKernel(module, entry));
    return kernels;
  }

  std::shared_ptr<Kernel> planCall(const LibraryRequest& request) override { return libraries_.plan(request); }

  Nanoseconds execute(const Commands& commands, bool timed) override {
    context_.enter();
    if (timed) return executeTimed(commands);
    const std::vector<Placement> placements = planOverlap(commands);
    queue_.complete([&] {
      if (!placements.empty()) return overlap(commands, placements);
      for (const Command& command : commands) queue_.add(command);
    });
    return {};
  }

  Replay createReplay() override {
    if (!api_.graphUpdate.function) return Device::createReplay();
    return [this, graphs = std::make_shared<GraphReplay>(context_, queue_),
            overlaps = std::optional<bool>()](const std::shared_ptr<const Commands>& commands) mutable {
      if (!overlaps) overlaps = !planOverlap(*commands).empty();
      if (*overlaps) return void(execute(*commands, false));
      context_.enter();
      graphs->run(commands);
    };
  }

  std::shared_ptr<void> pin(void* host, size_t bytes) override {
    context_.enter();
    // It fails for memory that another connection has registered, which serves this one too.
    if (api_.hostRegister.function(host, bytes, CU_MEMHOSTREGISTER_PORTABLE) != CUDA_SUCCESS) return nullptr;
    return std::make_shared<Owned<void*>>(context_.own(host, api_.hostUnregister));
  }

  std::optional<double> powerWatts() override { return readPowerWatts(context_); }

  Abilities abilities() const override {
    Abilities abilities{true, false, {Library::fileWith(api_.required(api_.init.name))}};
    if (compiler_) abilities.builders.push_back(compiler_->library);
    return abilities;
  }

 private:
  // Loading the PTX directly would not give up the machine code.
  std::string assemble(const Program& program) const {
    JitOptions options(program.flags);
    Linker handle = nullptr;
    api_.call(api_.linkCreate, options.count(), options.keys(), options.values(), &handle);
    const Owned<Linker> linker = context_.own(handle, api_.linkDestroy);
    const auto check = [&](const auto& symbol, auto... args) {
      const Result result = symbol.function(args...);
      if (result != CUDA_SUCCESS) throw api_.error(symbol.name, result, options.log());
    };
    std::string text = program.code;
    check(api_.linkAdd, handle, CU_JIT_INPUT_PTX, text.data(), text.size() + 1, "kernel.ptx", 0u, nullptr, nullptr);
    void* image = nullptr;
    size_t bytes = 0;
    check(api_.linkComplete, handle, &image, &bytes);
    return {static_cast<const char*>(image), bytes};
  }

  std::shared_ptr<Kernel> loadKernel(const std::shared_ptr<LoadedModule>& module, const EntryPoint& entry) const {
    Function function = nullptr;
    const Result result = api_.moduleGetFunction.function(&function, module->handle.get(), entry.name.c_str());
    if (result != CUDA_SUCCESS) throw api_.error(api_.moduleGetFunction.name, result, "The kernel is " + entry.name);
    checkParams(function, entry);
    if (entry.pooledLocalBytes > 0) {
      api_.call(api_.funcSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                static_cast<int>(entry.pooledLocalBytes));
    }
    int maxGroupSize = 0;
    api_.call(api_.funcGetAttribute, &maxGroupSize, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    return std::make_shared<CudaKernel>(context_, module, function, entry, static_cast<size_t>(maxGroupSize));
  }

  // A launch with the wrong parameters would fault, and a fault ruins the context for good. Needs CUDA 12.4.
  void checkParams(Function function, const EntryPoint& entry) const {
    if (!api_.funcGetParamInfo.function) return;
    for (size_t i = 0; i <= entry.params.size(); ++i) {
      size_t offset = 0;
      size_t bytes = 0;
      const Result result = api_.funcGetParamInfo.function(function, i, &offset, &bytes);
      const bool pastTheEnd = result == CUDA_ERROR_INVALID_VALUE;
      if (result != CUDA_SUCCESS && !pastTheEnd) throw api_.error(api_.funcGetParamInfo.name, result);
      const size_t declared = i < entry.params.size() ? bytesOf(entry.params[i]) : 0;
      if (declared != (pastTheEnd ? 0 : bytes)) throw parameterMismatch(entry);
    }
  }

  // Returns when the copies have finished.
  void overlap(const Commands& commands, const std::vector<Placement>& placements) {
    if (!uploads_) uploads_.emplace(context_);
    if (!downloads_) downloads_.emplace(context_);
    context_.reserveEvents(ends_, commands.size(), CU_EVENT_DISABLE_TIMING);
    Queue* const lanes[kLaneCount] = {&queue_, &*uploads_, &*downloads_};
    const auto addAll = [&] {
      for (size_t i = 0; i < commands.size(); ++i) {
        Queue& lane = *lanes[placements[i].lane];
        for (const auto& earlier : placements[i].follows) {
          if (earlier) api_.call(api_.streamWaitEvent, lane.stream(), ends_[*earlier].get(), 0u);
        }
        lane.add(commands[i]);
        if (placements[i].isFollowed) api_.call(api_.eventRecord, ends_[i].get(), lane.stream());
      }
    };
    downloads_->complete([&] { uploads_->complete(addAll); });
  }

  Nanoseconds executeTimed(const Commands& commands) {
    context_.reserveEvents(marks_, commands.size() + 1, CU_EVENT_DEFAULT);
    queue_.complete([&] {
      for (size_t i = 0; i <= commands.size(); ++i) {
        api_.call(api_.eventRecord, marks_[i].get(), queue_.stream());
        if (i < commands.size()) queue_.add(commands[i]);
      }
    });
    Nanoseconds times;
    for (size_t i = 0; i < commands.size(); ++i) {
      float milliseconds = 0;
      api_.call(api_.eventElapsedTime, &milliseconds, marks_[i].get(), marks_[i + 1].get());
      times.push_back(std::round(milliseconds * 1e6));
    }
    return times;
  }

  const PrimaryContext context_;
  const Api& api_;
  const std::optional<SourceCompiler> compiler_;
  Queue queue_;
  Libraries libraries_{context_, queue_.stream()};
  std::optional<Queue> uploads_;
  std::optional<Queue> downloads_;
  // Timed command i runs between marks i and i + 1.
  std::vector<Owned<Event>> marks_;
  // By position, for commands that one in another queue waits for.
  std::vector<Owned<Event>> ends_;
};

}  // namespace

std::unique_ptr<Device> openDevice(const Api& api, DeviceId id, std::optional<SourceCompiler> compiler) {
  return std::make_unique<CudaDevice>(api, id, std::move(compiler));
}

}  // namespace squall::cuda
