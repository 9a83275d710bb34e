#pragma once

#include <string>
#include <vector>

#include "common/driver.h"
#include "cuda/nvrtc_api.h"

namespace squall::nvrtc {

// Compiles CUDA C, on any thread. Architectures are numbered as in their names: 90 is sm_90.
class Compiler {
 public:
  // The first library that can compile for the oldest card, and whose output a driver of this version takes.
  static Compiler find(const std::vector<std::string>& libraryCandidates, int cudaVersion, int oldestArchitecture);

  // Gives machine code, or PTX for a card that is newer than the library.
  std::string compile(const Program& program, int architecture) const;

  // As the driver numbers its own: 12040 is 12.4.
  int version() const { return 1000 * major_ + 10 * minor_; }
  std::string file() const { return Library::fileWith(api_.required(api_.version.name)); }

 private:
  explicit Compiler(const std::string& path);
  // Empty if there is none.
  std::string objectionTo(int cudaVersion, int architecture) const;
  // NVRTC opens them when it first compiles, and not every build of it looks in its own folder.
  void preloadBuiltins() const;
  std::string read(Unit unit, Symbol<Result(Unit, size_t*)> getSize, Symbol<Result(Unit, char*)> get) const;

  Api api_;
  int major_ = 0;
  int minor_ = 0;
  // In ascending order.
  std::vector<int> architectures_;
};

}  // namespace squall::nvrtc
