#pragma once

#include <cudnn.h>

#include <array>

#include "common.h"

namespace dnn {

constexpr auto kDone = CUDNN_STATUS_SUCCESS;

using Place = std::array<int64_t, 4>;

inline cudaDataType floatTypeOf(int type) {
  if (type == CUDNN_DATA_HALF) return CUDA_R_16F;
  return type == CUDNN_DATA_BFLOAT16 ? CUDA_R_16BF : type == CUDNN_DATA_DOUBLE ? CUDA_R_64F : CUDA_R_32F;
}

struct Tensor {
  Place sizes, strides;
  Floats values;

  // A smaller axis is shared: by all if it has one element, and otherwise by runs of neighbours.
  double spreadOver(const Place& larger, Place place) const {
    for (int axis = 0; axis < 4; ++axis) place[axis] = place[axis] * sizes[axis] / larger[axis];
    return (*this)[place];
  }

  double operator[](const Place& place) const { return values[indexOf(place)]; }

  bool has(const Place& place) const {
    return place[2] >= 0 && place[2] < sizes[2] && place[3] >= 0 && place[3] < sizes[3];
  }

  void fill(const std::function<double(Place)>& valueAt) const {
    for (int64_t i = 0; i < sizes[0] * sizes[1] * sizes[2] * sizes[3]; ++i) {
      const Place place{i / sizes[3] / sizes[2] / sizes[1], i / sizes[3] / sizes[2] % sizes[1], i / sizes[3] % sizes[2],
                        i % sizes[3]};
      values.set(indexOf(place), valueAt(place));
    }
  }

  int64_t indexOf(const Place& p) const {
    return p[0] * strides[0] + p[1] * strides[1] + p[2] * strides[2] + p[3] * strides[3];
  }
};

}  // namespace dnn

struct cudnnContext {
  cudaStream_t stream;
};

struct cudnnTensorStruct : dnn::Tensor {};

struct cudnnPoolingStruct {
  bool isMax;
  int height, width, top, left, down, across;
};

struct cudnnActivationStruct {
  cudnnActivationMode_t mode;
  double coefficient;
};

namespace dnn {

inline cudnnStatus_t forward(cudnnHandle_t handle, const void* alpha, Tensor x, const void* input, const void* beta,
                             Tensor y, void* output, std::function<double(const Tensor&, Place)> valueAt) {
  x.values.data = input;
  y.values.data = output;
  enqueue(handle->stream, [=, blend = Blend(alpha, beta, x.values.type)] {
    y.fill([&](Place place) { return blend(valueAt(x, place), y[place]); });
  });
  return kDone;
}

}  // namespace dnn

const char* cudnnGetErrorString(cudnnStatus_t) { return "CUDNN_STATUS_NOT_SUPPORTED"; }
void cudnnGetLastErrorString(char* message, size_t room) { std::strncpy(message, "the stand-in's reason", room); }
cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) { return *handle = new cudnnContext, dnn::kDone; }
cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) { return delete handle, dnn::kDone; }
cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) { return handle->stream = stream, dnn::kDone; }

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* made) {
  return *made = new cudnnTensorStruct, dnn::kDone;
}
cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t tensor) { return delete tensor, dnn::kDone; }
cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w) {
  const auto strides =
      format == CUDNN_TENSOR_NCHW ? dnn::Place{c * h * w, h * w, w, 1} : dnn::Place{c * h * w, 1, w * c, c};
  return *tensor = {{{n, c, h, w}, strides, {nullptr, dnn::floatTypeOf(type)}}}, dnn::kDone;
}

cudnnStatus_t cudnnCreatePoolingDescriptor(cudnnPoolingDescriptor_t* made) {
  return *made = new cudnnPoolingStruct, dnn::kDone;
}
cudnnStatus_t cudnnDestroyPoolingDescriptor(cudnnPoolingDescriptor_t pooling) { return delete pooling, dnn::kDone; }
cudnnStatus_t cudnnSetPooling2dDescriptor(cudnnPoolingDescriptor_t pooling, cudnnPoolingMode_t mode,
                                          cudnnNanPropagation_t, int height, int width, int top, int left, int down,
                                          int across) {
  return *pooling = {mode == CUDNN_POOLING_MAX, height, width, top, left, down, across}, dnn::kDone;
}

cudnnStatus_t cudnnPoolingForward(cudnnHandle_t handle, cudnnPoolingDescriptor_t pooling, const void* alpha,
                                  cudnnTensorDescriptor_t from, const void* input, const void* beta,
                                  cudnnTensorDescriptor_t to, void* output) {
  return dnn::forward(handle, alpha, *from, input, beta, *to, output,
                      [p = *pooling](const dnn::Tensor& x, dnn::Place at) {
                        double top = -INFINITY, sum = 0;
                        for (int i = 0; i < p.height * p.width; ++i) {
                          const dnn::Place place{at[0], at[1], at[2] * p.down - p.top + i / p.width,
                                                 at[3] * p.across - p.left + i % p.width};
                          if (x.has(place)) top = std::max(top, x[place]), sum += x[place];
                        }
                        return p.isMax ? top : sum / (p.height * p.width);
                      });
}

cudnnStatus_t cudnnCreateActivationDescriptor(cudnnActivationDescriptor_t* made) {
  return *made = new cudnnActivationStruct{}, dnn::kDone;
}
cudnnStatus_t cudnnDestroyActivationDescriptor(cudnnActivationDescriptor_t activation) {
  return delete activation, dnn::kDone;
}
cudnnStatus_t cudnnSetActivationDescriptor(cudnnActivationDescriptor_t activation, cudnnActivationMode_t mode,
                                           cudnnNanPropagation_t, double coefficient) {
  return *activation = {mode, coefficient}, dnn::kDone;
}

cudnnStatus_t cudnnActivationForward(cudnnHandle_t handle, cudnnActivationDescriptor_t activation, const void* alpha,
                                     cudnnTensorDescriptor_t from, const void* input, const void* beta,
                                     cudnnTensorDescriptor_t to, void* output) {
  return dnn::forward(handle, alpha, *from, input, beta, *to, output,
                      [a = *activation](const dnn::Tensor& in, dnn::Place at) {
                        const double x = in[at];
                        if (a.mode == CUDNN_ACTIVATION_SIGMOID) return (1 + std::tanh(x / 2)) / 2;
                        if (a.mode == CUDNN_ACTIVATION_TANH) return std::tanh(x);
                        return x > 0 ? x : a.mode == CUDNN_ACTIVATION_ELU ? a.coefficient * std::expm1(x) : 0;
                      });
}

cudnnStatus_t cudnnSoftmaxForward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t,
                                  const void* alpha, cudnnTensorDescriptor_t from, const void* input, const void* beta,
                                  cudnnTensorDescriptor_t to, void* output) {
  return dnn::forward(handle, alpha, *from, input, beta, *to, output, [=](const dnn::Tensor& x, dnn::Place at) {
    double sum = 0;
    for (int64_t i = 0; i < x.strides[0]; ++i) sum += std::exp(x.values[at[0] * x.strides[0] + i]);
    return algorithm == CUDNN_SOFTMAX_LOG ? x[at] - std::log(sum) : std::exp(x[at]) / sum;
  });
}
