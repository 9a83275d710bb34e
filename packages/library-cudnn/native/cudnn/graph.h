#pragma once

#include <deque>

#include "descriptor.h"

namespace squall::cudnn {

using Sizes = std::vector<int64_t>;

// Of four axes, with the last one fastest.
inline Sizes packedStrides(const Sizes& sizes) {
  return {sizes[1] * sizes[2] * sizes[3], sizes[2] * sizes[3], sizes[3], 1};
}

struct Tensor {
  void* descriptor;
  Sizes sizes;
};

// Operations that cuDNN runs as one. Arrays and scalars are declared in the order that the call has them.
class GraphPlan : public Plan {
 public:
  GraphPlan(Context context, const Settings& settings);

  Tensor array(int type, const Sizes& sizes, const Sizes& strides);
  Tensor scalar();
  Tensor constant(float value);
  Tensor intermediate(int type, const Sizes& sizes);

  // It lasts as long as the plan.
  Descriptor& make(int kind) { return descriptors_.emplace_back(context_.api, kind); }
  void add(Descriptor& operation) { operations_.push_back(operation.finalize()); }

  // Takes the first engine that cuDNN suggests, can build, and has none of these numerical notes.
  void build(const std::vector<int>& refusedNotes);
  void enqueue(const SquallArguments& arguments) override;

 private:
  enum class Storage { Array, ByValue, Virtual };

  Tensor tensor(Storage storage, int type, const Sizes& sizes, const Sizes& strides);
  bool isAcceptable(const Descriptor& configuration, const std::vector<int>& refusedNotes) const;
  void adopt(const Descriptor& configuration);

  const Context context_;
  const int64_t alignment_;
  std::deque<Descriptor> descriptors_;
  std::vector<void*> operations_;
  int64_t lastId_ = 0;
  std::vector<int64_t> arrayIds_;
  std::vector<int64_t> valueIds_;
  // One for each of `valueIds_`: the call's scalars, and then constants.
  std::vector<float> values_;
  size_t scalarCount_ = 0;
  std::unique_ptr<Descriptor> execution_;
};

}  // namespace squall::cudnn
