// The part of LLVM's C API that is used, as versions 14 and later export it. A test checks it against the headers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "common/library.h"

namespace squall::llvm {

using Bool = int;
using Context = struct OpaqueContext*;
using Module = struct OpaqueModule*;
using Bytes = struct OpaqueBytes*;
using Error = struct OpaqueError*;
using Target = struct OpaqueTarget*;
using Machine = struct OpaqueMachine*;
using Layout = struct OpaqueLayout*;
using PassOptions = struct OpaquePassOptions*;
using Jit = struct OpaqueJit*;
using JitBuilder = struct OpaqueJitBuilder*;
using Session = struct OpaqueSession*;
using Linker = struct OpaqueLinker*;
using Dylib = struct OpaqueDylib*;
using Generator = struct OpaqueGenerator*;

constexpr int LLVMReturnStatusAction = 2;
constexpr int LLVMCodeGenLevelDefault = 2;
constexpr int LLVMRelocStatic = 1;
constexpr int LLVMRelocPIC = 2;
constexpr int LLVMCodeModelSmall = 3;
constexpr int LLVMCodeModelLarge = 6;
constexpr int LLVMObjectFile = 1;

// Calls the function that LLVM has for freeing one kind of handle.
template <typename Handle, typename Result = void>
using Unique = std::unique_ptr<std::remove_pointer_t<Handle>, Result (*)(Handle)>;

struct Api : Library {
  using Library::Library;

  // Never called. It came with version 14, which has no function that tells the version.
  const Found sinceVersion14 = required("LLVMGetGEPSourceElementType");
  // From version 16.
  Symbol<void(unsigned*, unsigned*, unsigned*)> getVersion = optional("LLVMGetVersion");

  Symbol<char*()> getTriple = required("LLVMGetDefaultTargetTriple");
  Symbol<char*()> getCpuName = required("LLVMGetHostCPUName");
  Symbol<char*()> getCpuFeatures = required("LLVMGetHostCPUFeatures");
  Symbol<void(char*)> disposeMessage = required("LLVMDisposeMessage");
  Symbol<char*(Error)> getErrorMessage = required("LLVMGetErrorMessage");
  Symbol<void(char*)> disposeErrorMessage = required("LLVMDisposeErrorMessage");
  Symbol<void(Error)> consumeError = required("LLVMConsumeError");

  Symbol<Bytes(const char*, size_t, const char*)> copyBytes = required("LLVMCreateMemoryBufferWithMemoryRangeCopy");
  Symbol<const char*(Bytes)> getBytesStart = required("LLVMGetBufferStart");
  Symbol<size_t(Bytes)> getBytesSize = required("LLVMGetBufferSize");
  Symbol<void(Bytes)> disposeBytes = required("LLVMDisposeMemoryBuffer");

  Symbol<Context()> createContext = required("LLVMContextCreate");
  Symbol<void(Context)> disposeContext = required("LLVMContextDispose");
  Symbol<Bool(Context, Bytes, Module*, char**)> parse = required("LLVMParseIRInContext");
  Symbol<Bool(Module, int, char**)> verify = required("LLVMVerifyModule");
  Symbol<void(Module, const char*)> setTriple = required("LLVMSetTarget");
  Symbol<void(Module, Layout)> setLayout = required("LLVMSetModuleDataLayout");

  Symbol<Bool(const char*, Target*, char**)> findTarget = required("LLVMGetTargetFromTriple");
  Symbol<Machine(Target, const char*, const char*, const char*, int, int, int)> createMachine =
      required("LLVMCreateTargetMachine");
  Symbol<void(Machine)> disposeMachine = required("LLVMDisposeTargetMachine");
  Symbol<Layout(Machine)> createLayout = required("LLVMCreateTargetDataLayout");
  Symbol<void(Layout)> disposeLayout = required("LLVMDisposeTargetData");
  Symbol<Bool(Machine, Module, int, char**, Bytes*)> emit = required("LLVMTargetMachineEmitToMemoryBuffer");

  Symbol<PassOptions()> createPassOptions = required("LLVMCreatePassBuilderOptions");
  Symbol<void(PassOptions)> disposePassOptions = required("LLVMDisposePassBuilderOptions");
  Symbol<Error(Module, const char*, Machine, PassOptions)> runPasses = required("LLVMRunPasses");

  Symbol<JitBuilder()> createJitBuilder = required("LLVMOrcCreateLLJITBuilder");
  Symbol<void(JitBuilder, Linker (*)(void*, Session, const char*), void*)> setLinkerMaker =
      required("LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator");
  Symbol<Linker(Session)> createOlderLinker = required("LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager");
  Symbol<Error(Jit*, JitBuilder)> createJit = required("LLVMOrcCreateLLJIT");
  Symbol<Error(Jit)> disposeJit = required("LLVMOrcDisposeLLJIT");
  Symbol<Dylib(Jit)> getDylib = required("LLVMOrcLLJITGetMainJITDylib");
  Symbol<char(Jit)> getSymbolPrefix = required("LLVMOrcLLJITGetGlobalPrefix");
  Symbol<Error(Generator*, char, int (*)(void*, void*), void*)> createProcessSearch =
      required("LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess");
  Symbol<void(Dylib, Generator)> addGenerator = required("LLVMOrcJITDylibAddGenerator");
  Symbol<Error(Jit, Dylib, Bytes)> addObject = required("LLVMOrcLLJITAddObjectFile");
  Symbol<Error(Jit, uint64_t*, const char*)> lookup = required("LLVMOrcLLJITLookup");

  // Frees a message that LLVM has made, and gives a copy.
  std::string take(char* message) const {
    const Unique<char*> owned(message, disposeMessage.function);
    return message ? message : "";
  }

  // `what` completes "LLVM could not".
  void check(Error error, const std::string& what) const {
    if (!error) return;
    const Unique<char*> message(getErrorMessage.function(error), disposeErrorMessage.function);
    throw DeviceError("LLVM could not " + what + ": " + message.get());
  }

  // The same, for a call that gives a flag and fills in a message.
  template <typename Call>
  void checkMessage(const std::string& what, Call&& call) const {
    char* message = nullptr;
    const Bool failed = call(&message);
    const std::string reason = take(message);
    if (failed) throw DeviceError("LLVM could not " + what + ": " + reason);
  }

  unsigned majorVersion() const {
    if (!getVersion.function) return optional("LLVMContextSetOpaquePointers").address ? 15 : 14;
    unsigned major = 0;
    getVersion.function(&major, nullptr, nullptr);
    return major;
  }
};

}  // namespace squall::llvm
