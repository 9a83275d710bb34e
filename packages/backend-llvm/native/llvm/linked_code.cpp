#include "llvm/linked_code.h"

namespace squall::llvm {

LinkedCode::LinkedCode(const Api& api) : api_(api) {
  const JitBuilder builder = api.createJitBuilder.function();
  // Some builds of these versions look for LLVM's own functions among the process's, where a private library has none.
  if (const unsigned version = api.majorVersion(); version == 16 || version == 17) {
    const auto make = [](void* self, Session session, const char*) {
      return static_cast<LinkedCode*>(self)->api_.createOlderLinker.function(session);
    };
    api.setLinkerMaker.function(builder, make, this);
  }
  api.check(api.createJit.function(&jit_, builder), "start its JIT");
}

// It delegates so that the destructor runs if it throws.
LinkedCode::LinkedCode(const Api& api, std::string object) : LinkedCode(api) {
  object_ = std::move(object);
  const Dylib dylib = api.getDylib.function(jit_);
  // Code may call the C library, for `memset` or for rounding on an old processor.
  Generator search = nullptr;
  api.check(api.createProcessSearch.function(&search, api.getSymbolPrefix.function(jit_), nullptr, nullptr),
            "search this process for symbols");
  api.addGenerator.function(dylib, search);
  api.check(api.addObject.function(jit_, dylib, api.copyBytes.function(object_.data(), object_.size(), "kernel")),
            "load the machine code");
}

LinkedCode::~LinkedCode() {
  if (const Error error = api_.disposeJit.function(jit_)) api_.consumeError.function(error);
}

uintptr_t LinkedCode::addressOf(const std::string& name) const {
  uint64_t address = 0;
  api_.check(api_.lookup.function(jit_, &address, name.c_str()), "link " + name);
  return static_cast<uintptr_t>(address);
}

}  // namespace squall::llvm
