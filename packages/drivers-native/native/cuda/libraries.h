// Calls of vendors' libraries, through their plug-ins.
#pragma once

#include <map>

#include "cuda/context.h"
#include "library/plugin.h"

namespace squall::cuda {

class PluginSession;

// A library's plan for one call. Its arguments are the arrays' buffers, their offsets, and its scalars.
class LibraryKernel : public Kernel {
 public:
  LibraryKernel(const LibraryRequest& request, std::shared_ptr<PluginSession> session, Owned<void*> plan,
                std::shared_ptr<CudaBuffer> workspace);

  size_t residentGroups(size_t) const override { return 1; }
  void enqueue(const Launch& launch) const;

 private:
  const size_t arrayCount_;
  const std::shared_ptr<PluginSession> session_;
  const Owned<void*> plan_;
  const std::shared_ptr<CudaBuffer> workspace_;
};

// The libraries that one device has opened.
class Libraries {
 public:
  Libraries(const PrimaryContext& context, Stream stream) : context_(context), stream_(stream) {}

  std::shared_ptr<Kernel> plan(const LibraryRequest& request);

 private:
  std::shared_ptr<CudaBuffer> workspaceOf(size_t bytes);

  const PrimaryContext& context_;
  const Stream stream_;
  std::map<std::string, std::shared_ptr<PluginSession>> sessions_;
  // Calls run in order, so they share the largest. A graph holds its address, so an older one lasts as its plans do.
  std::weak_ptr<CudaBuffer> workspace_;
};

}  // namespace squall::cuda
