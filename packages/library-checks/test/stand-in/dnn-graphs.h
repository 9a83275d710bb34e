// cuDNN's graph API, as an interpreter with two engines. The first uses tensor cores, and rounds f32 as they do.
#pragma once

#include <memory>

#include "dnn-layers.h"

namespace dnn {

struct Node : Attributes {
  int kind;
  bool usesTensorCores = false;
  const Node* graph = nullptr;

  const Node& operator[](int name) const { return *all<Node*>(name).at(0); }
};

inline size_t sizeOf(cudnnBackendAttributeType_t type) {
  if (type == CUDNN_TYPE_BOOLEAN) return 1;
  const bool isPointer =
      type == CUDNN_TYPE_HANDLE || type == CUDNN_TYPE_VOID_PTR || type == CUDNN_TYPE_BACKEND_DESCRIPTOR;
  return isPointer || type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_DOUBLE ? 8 : 4;
}

// One run of a graph. Virtual tensors, and copies of those passed by value, are doubles of its own.
class Run {
 public:
  Run(const Node& engine, const Node& pack) : engine_(engine) {
    const auto ids = pack.all<int64_t>(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
    const auto pointers = pack.all<void*>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
    for (size_t i = 0; i < ids.size(); ++i) pointers_[ids[i]] = pointers.at(i);
    for (const Node* operation : engine.graph->all<Node*>(CUDNN_ATTR_OPERATIONGRAPH_OPS))
      steps_.push_back(stepOf(*operation));
  }

  void operator()() const {
    for (const auto& [output, valueAt] : steps_) output.fill(valueAt);
  }

 private:
  using Step = std::pair<Tensor, std::function<double(Place)>>;

  Tensor tensorOf(const Node& node) {
    const auto placeOf = [&](int name) {
      const auto all = node.all<int64_t>(name);
      return Place{all.at(0), all.at(1), all.at(2), all.at(3)};
    };
    const auto id = node.get<int64_t>(CUDNN_ATTR_TENSOR_UNIQUE_ID);
    Tensor tensor{placeOf(CUDNN_ATTR_TENSOR_DIMENSIONS), placeOf(CUDNN_ATTR_TENSOR_STRIDES), {}};
    const bool isVirtual = node.get<char>(CUDNN_ATTR_TENSOR_IS_VIRTUAL);
    if (!isVirtual) tensor.values = {pointers_.at(id), floatTypeOf(node.get<int>(CUDNN_ATTR_TENSOR_DATA_TYPE))};
    if (isVirtual || node.get<char>(CUDNN_ATTR_TENSOR_IS_BY_VALUE)) {
      own_[id].resize(tensor.sizes[0] * tensor.strides[0], isVirtual ? NAN : tensor.values[0]);
      tensor.values = {own_[id].data(), CUDA_R_64F};
    }
    return tensor;
  }

  Step stepOf(const Node& operation) {
    if (operation.kind == CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR) return product(operation);
    if (operation.kind == CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR) return reduction(operation);
    return operation.kind == CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR ? pointwise(operation)
                                                                          : convolution(operation);
  }

  Step product(const Node& operation) {
    const Tensor a = tensorOf(operation[CUDNN_ATTR_OPERATION_MATMUL_ADESC]),
                 b = tensorOf(operation[CUDNN_ATTR_OPERATION_MATMUL_BDESC]);
    return {tensorOf(operation[CUDNN_ATTR_OPERATION_MATMUL_CDESC]), [=](Place at) {
              double sum = 0;
              for (int64_t p = 0; p < a.sizes[3]; ++p)
                sum += a[{at[0], at[1], at[2], p}] * b[{at[0], at[1] * b.sizes[1] / a.sizes[1], p, at[3]}];
              return sum;
            }};
  }

  Step reduction(const Node& operation) {
    const Tensor x = tensorOf(operation[CUDNN_ATTR_OPERATION_REDUCTION_XDESC]);
    const int mode = operation[CUDNN_ATTR_OPERATION_REDUCTION_DESC].get<int>(CUDNN_ATTR_REDUCTION_OPERATOR);
    return {tensorOf(operation[CUDNN_ATTR_OPERATION_REDUCTION_YDESC]), [=](Place at) {
              double total = x[at];
              while (++at[3] < x.sizes[3])
                total = mode == CUDNN_REDUCE_TENSOR_MAX ? std::max(total, x[at]) : total + x[at];
              return total;
            }};
  }

  Step pointwise(const Node& operation) {
    const Tensor x = tensorOf(operation[CUDNN_ATTR_OPERATION_POINTWISE_XDESC]);
    const auto optional = [&](int name) { return operation.bytes.count(name) ? tensorOf(operation[name]) : x; };
    const Tensor second = optional(CUDNN_ATTR_OPERATION_POINTWISE_BDESC),
                 third = optional(CUDNN_ATTR_OPERATION_POINTWISE_TDESC);
    const Node& how = operation[CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR];
    const int mode = how.get<int>(CUDNN_ATTR_POINTWISE_MODE);
    const auto axis = how.get<int64_t>(CUDNN_ATTR_POINTWISE_AXIS);
    return {tensorOf(operation[CUDNN_ATTR_OPERATION_POINTWISE_YDESC]), [=](Place at) -> double {
              const double a = x[at], b = second.spreadOver(x.sizes, at);
              switch (mode) {
                case CUDNN_POINTWISE_ADD:
                  return a + b;
                case CUDNN_POINTWISE_SUB:
                  return a - b;
                case CUDNN_POINTWISE_MUL:
                  return a * b;
                case CUDNN_POINTWISE_DIV:
                  return a / b;
                case CUDNN_POINTWISE_EXP:
                  return std::exp(a);
                case CUDNN_POINTWISE_LOG:
                  return std::log(a);
                case CUDNN_POINTWISE_CMP_GE:
                  return a >= b;
                case CUDNN_POINTWISE_GEN_INDEX:
                  return at[axis];
                case CUDNN_POINTWISE_BINARY_SELECT:
                  return third[at] ? a : b;
                default:
                  return NAN;
              }
            }};
  }

  Step convolution(const Node& operation) {
    const Tensor x = tensorOf(operation[CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X]);
    const Tensor w = tensorOf(operation[CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W]);
    const Node& how = operation[CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC];
    const auto padding = how.all<int64_t>(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
    const auto stride = how.all<int64_t>(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
    const auto dilation = how.all<int64_t>(CUDNN_ATTR_CONVOLUTION_DILATIONS);
    const bool rounds = engine_.usesTensorCores && x.values.type == CUDA_R_32F;
    return {tensorOf(operation[CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y]), [=](Place at) {
              const int64_t group = at[1] * (x.sizes[1] / w.sizes[1]) / w.sizes[0];
              double sum = 0;
              for (int64_t tap = 0; tap < w.sizes[1] * w.sizes[2] * w.sizes[3]; ++tap) {
                const int64_t c = tap / w.sizes[3] / w.sizes[2], i = tap / w.sizes[3] % w.sizes[2],
                              j = tap % w.sizes[3];
                const Place from{at[0], group * w.sizes[1] + c, at[2] * stride[0] - padding[0] + i * dilation[0],
                                 at[3] * stride[1] - padding[1] + j * dilation[1]};
                if (x.has(from)) sum += (rounds ? std::round(x[from] * 1024) / 1024 : x[from]) * w[{at[1], c, i, j}];
              }
              return sum;
            }};
  }

  const Node& engine_;
  std::map<int64_t, void*> pointers_;
  std::map<int64_t, std::vector<double>> own_;
  std::vector<Step> steps_;
};

}  // namespace dnn

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t kind, cudnnBackendDescriptor_t* made) {
  return *made = new dnn::Node{{}, kind}, dnn::kDone;
}
cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t node) {
  return delete static_cast<dnn::Node*>(node), dnn::kDone;
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t node) {
  const bool isPlan = static_cast<dnn::Node*>(node)->kind == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR;
  return isPlan && fails(__func__) ? CUDNN_STATUS_NOT_SUPPORTED : dnn::kDone;
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t node, cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t count, const void* values) {
  return static_cast<dnn::Node*>(node)->set(name, values, count * dnn::sizeOf(type)), dnn::kDone;
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t, int64_t room, int64_t* count, void* values) {
  const auto& node = *static_cast<dnn::Node*>(descriptor);
  const auto nodes = static_cast<dnn::Node**>(values);
  *count = 1;
  if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS) {
    *count = 2;
    for (int i = 0; i < room; ++i)
      nodes[i]->usesTensorCores = i == 0, nodes[i]->graph = &node[CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH];
  } else if (name == CUDNN_ATTR_ENGINECFG_ENGINE) {
    nodes[0]->usesTensorCores = node.usesTensorCores;
  } else if (name == CUDNN_ATTR_ENGINE_NUMERICAL_NOTE) {
    *count = node.usesTensorCores;
    *static_cast<int*>(values) = CUDNN_NUMERICAL_NOTE_TENSOR_CORE;
  } else {
    *static_cast<int64_t*>(values) = 0;
  }
  return dnn::kDone;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan, cudnnBackendDescriptor_t pack) {
  const dnn::Node& engine = (*static_cast<dnn::Node*>(plan))[CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG];
  enqueue(handle->stream, [run = std::make_shared<dnn::Run>(engine, *static_cast<dnn::Node*>(pack))] { (*run)(); });
  return dnn::kDone;
}
