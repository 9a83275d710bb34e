#include "cuda/libraries.h"

#include <cstring>

namespace squall::cuda {
namespace {

const SquallPlugin& openPlugin(const std::string& path) {
  const Symbol<SquallPluginEntry> entry = Library({path}).required("squallPlugin");
  const SquallPlugin& plugin = *entry.function();
  if (plugin.version != SQUALL_PLUGIN_VERSION) {
    throw DeviceError(path + " was built for another version of Squall", ErrorCode::BadBackend);
  }
  return plugin;
}

ErrorCode codeOf(SquallStatus status) {
  if (status == SQUALL_MISSING) return ErrorCode::NoSuchDevice;
  if (status == SQUALL_UNSUPPORTED) return ErrorCode::DeviceLimit;
  return status == SQUALL_OUT_OF_MEMORY ? ErrorCode::OutOfMemory : ErrorCode::DriverFailure;
}

EntryPoint entryOf(const LibraryRequest& request) {
  std::vector<Param> params(request.arrayCount, Param::Buffer);
  params.resize(2 * request.arrayCount + request.scalarCount, Param::Scalar64);
  return {request.entry, std::move(params)};
}

double numberIn(const Argument& argument) {
  double number = 0;
  std::memcpy(&number, argument.scalar.data(), sizeof number);
  return number;
}

void* pointerInto(const Buffer& buffer, double offset) {
  const Address address = static_cast<const CudaBuffer&>(buffer).address.get() + static_cast<Address>(offset);
  return reinterpret_cast<void*>(static_cast<uintptr_t>(address));
}

}  // namespace

class PluginSession {
 public:
  PluginSession(const PrimaryContext& context, Stream stream, const LibraryRequest& request)
      : plugin(openPlugin(request.plugin)), handle(open(context, stream, request.paths)) {}

  void check(SquallStatus status) const {
    if (status != SQUALL_OK) throw DeviceError(plugin.lastError(), codeOf(status));
  }

  const SquallPlugin& plugin;
  const Owned<void*> handle;

 private:
  Owned<void*> open(const PrimaryContext& context, Stream stream, const std::vector<std::string>& paths) const {
    std::vector<const char*> files;
    for (const std::string& path : paths) files.push_back(path.c_str());
    const SquallHost host{stream, reinterpret_cast<decltype(SquallHost::copy)>(context.api.memcpyDtoD.function)};
    void* session = nullptr;
    check(plugin.open(files.data(), files.size(), host, &session));
    return context.ownWithin(session, plugin.close);
  }
};

LibraryKernel::LibraryKernel(const LibraryRequest& request, std::shared_ptr<PluginSession> session, Owned<void*> plan,
                             std::shared_ptr<CudaBuffer> workspace)
    : Kernel(entryOf(request), 1),
      arrayCount_(request.arrayCount),
      session_(std::move(session)),
      plan_(std::move(plan)),
      workspace_(std::move(workspace)) {}

void LibraryKernel::enqueue(const Launch& launch) const {
  std::vector<void*> arrays;
  std::vector<double> scalars;
  for (size_t i = 0; i < arrayCount_; ++i) {
    arrays.push_back(pointerInto(*launch.args[i].buffer, numberIn(launch.args[arrayCount_ + i])));
  }
  for (size_t i = 2 * arrayCount_; i < launch.args.size(); ++i) scalars.push_back(numberIn(launch.args[i]));
  void* workspace = workspace_ ? pointerInto(*workspace_, 0) : nullptr;
  session_->check(session_->plugin.enqueue(plan_.get(), {arrays.data(), scalars.data(), workspace}));
}

std::shared_ptr<Kernel> Libraries::plan(const LibraryRequest& request) {
  context_.enter();
  std::shared_ptr<PluginSession>& session = sessions_[request.plugin];
  if (!session) session = std::make_shared<PluginSession>(context_, stream_, request);
  std::vector<SquallSetting> settings;
  for (const auto& [name, value] : request.settings) {
    const auto* text = std::get_if<std::string>(&value);
    settings.push_back({name.c_str(), text ? text->c_str() : nullptr, text ? 0 : std::get<double>(value)});
  }
  void* handle = nullptr;
  size_t bytes = 0;
  const SquallPlugin& plugin = session->plugin;
  session->check(
      plugin.plan(session->handle.get(), request.entry.c_str(), settings.data(), settings.size(), &handle, &bytes));
  Owned<void*> plan = context_.ownWithin(handle, plugin.release);
  return std::make_shared<LibraryKernel>(request, session, std::move(plan), workspaceOf(bytes));
}

std::shared_ptr<CudaBuffer> Libraries::workspaceOf(size_t bytes) {
  if (bytes == 0) return nullptr;
  std::shared_ptr<CudaBuffer> workspace = workspace_.lock();
  if (!workspace || workspace->bytes < bytes) {
    Address address = 0;
    context_.api.call(context_.api.memAlloc, &address, bytes);
    workspace_ = workspace = std::make_shared<CudaBuffer>(bytes, context_.own(address, context_.api.memFree));
  }
  return workspace;
}

}  // namespace squall::cuda
