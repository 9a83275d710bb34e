#include "graph.h"

#include <algorithm>

namespace squall::cudnn {

// No engine asks for more alignment than this.
GraphPlan::GraphPlan(Context context, const Settings& settings)
    : context_(context), alignment_(std::min<int64_t>(settings.whole("alignment"), 32)) {}

Tensor GraphPlan::tensor(Storage storage, int type, const Sizes& sizes, const Sizes& strides) {
  const int64_t id = ++lastId_;
  if (storage != Storage::Virtual) (storage == Storage::Array ? arrayIds_ : valueIds_).push_back(id);
  void* descriptor =
      make(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
          .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, type)
          .set(CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, sizes)
          .set(CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, strides)
          .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, id)
          .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, storage == Storage::Array ? alignment_ : 16)
          .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, storage == Storage::Virtual)
          .set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, storage == Storage::ByValue)
          .finalize();
  return {descriptor, sizes};
}

Tensor GraphPlan::array(int type, const Sizes& sizes, const Sizes& strides) {
  return tensor(Storage::Array, type, sizes, strides);
}

Tensor GraphPlan::scalar() {
  ++scalarCount_;
  return constant(0);
}

Tensor GraphPlan::constant(float value) {
  values_.push_back(value);
  return tensor(Storage::ByValue, CUDNN_DATA_FLOAT, {1, 1, 1, 1}, {1, 1, 1, 1});
}

Tensor GraphPlan::intermediate(int type, const Sizes& sizes) {
  return tensor(Storage::Virtual, type, sizes, packedStrides(sizes));
}

void GraphPlan::build(const std::vector<int>& refusedNotes) {
  void* graph = make(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                    .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, operations_)
                    .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, context_.handle)
                    .finalize();
  std::string reason = "it has no engine for these types and sizes";
  // cuDNN gives several statuses to a graph that an engine does not take.
  const auto succeeds = [&](const auto& attempt) {
    try {
      attempt();
      return true;
    } catch (const DeviceError& error) {
      if (error.code == ErrorCode::OutOfMemory) throw;
      reason = error.what();
      return false;
    }
  };
  for (const int mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    const size_t first = descriptors_.size() + 1;
    size_t count = 0;
    succeeds([&] {
      Descriptor& heuristic = make(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
      heuristic.link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
          .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode)
          .finalize();
      std::vector<void*> room(heuristic.countOf(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR));
      for (void*& slot : room) slot = make(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR).get();
      if (!room.empty())
        count = heuristic.read(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, room).size();
    });
    for (size_t i = first; i < first + count; ++i) {
      if (isAcceptable(descriptors_[i], refusedNotes) && succeeds([&] { adopt(descriptors_[i]); })) return;
    }
  }
  throw unsupported(reason);
}

bool GraphPlan::isAcceptable(const Descriptor& configuration, const std::vector<int>& refusedNotes) const {
  const Descriptor engine(context_.api, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  configuration.read<void*>(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, {engine.get()});
  const auto notes = engine.read(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                                 std::vector<int>(CUDNN_NUMERICAL_NOTE_TYPE_COUNT));
  return std::find_first_of(notes.begin(), notes.end(), refusedNotes.begin(), refusedNotes.end()) == notes.end();
}

void GraphPlan::adopt(const Descriptor& configuration) {
  execution_ = std::make_unique<Descriptor>(context_.api, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
  execution_->link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration.get())
      .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, context_.handle)
      .finalize();
  const Sizes bytes = execution_->read(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, Sizes(1));
  workspaceBytes = static_cast<size_t>(bytes.at(0));
}

void GraphPlan::enqueue(const SquallArguments& arguments) {
  std::vector<int64_t> ids = arrayIds_;
  std::vector<void*> pointers(arguments.arrays, arguments.arrays + ids.size());
  for (size_t i = 0; i < values_.size(); ++i) {
    if (i < scalarCount_) values_[i] = static_cast<float>(arguments.scalars[i]);
    ids.push_back(valueIds_[i]);
    pointers.push_back(&values_[i]);
  }
  Descriptor pack(context_.api, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  pack.set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers)
      .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, ids)
      .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, arguments.workspace);
  context_.api.call(context_.api.execute, context_.handle, execution_->get(), pack.finalize());
}

}  // namespace squall::cudnn
