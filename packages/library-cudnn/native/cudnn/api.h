// The part of cuDNN 9 that is used. A test checks it against cudnn.h.
#pragma once

#include "constants.h"
#include "library/provider.h"

namespace squall::cudnn {

using Handle = struct OpaqueHandle*;
using Stream = struct OpaqueStream*;
using Shape = struct OpaqueShape*;
using Pooling = struct OpaquePooling*;
using Activation = struct OpaqueActivation*;

struct Api : StatusLibrary<Api> {
  using StatusLibrary::StatusLibrary;

  Symbol<const char*(int)> statusName = required("cudnnGetErrorString");
  Symbol<void(char*, size_t)> lastError = required("cudnnGetLastErrorString");
  Symbol<int(Handle*)> createHandle = required("cudnnCreate");
  Symbol<int(Handle)> destroyHandle = required("cudnnDestroy");
  Symbol<int(Handle, Stream)> setStream = required("cudnnSetStream");

  Symbol<int(Shape*)> createShape = required("cudnnCreateTensorDescriptor");
  Symbol<int(Shape)> destroyShape = required("cudnnDestroyTensorDescriptor");
  Symbol<int(Shape, int, int, int, int, int, int)> setShape = required("cudnnSetTensor4dDescriptor");
  Symbol<int(Pooling*)> createPooling = required("cudnnCreatePoolingDescriptor");
  Symbol<int(Pooling)> destroyPooling = required("cudnnDestroyPoolingDescriptor");
  Symbol<int(Pooling, int, int, int, int, int, int, int, int)> setPooling = required("cudnnSetPooling2dDescriptor");
  Symbol<int(Handle, Pooling, const void*, Shape, const void*, const void*, Shape, void*)> pool =
      required("cudnnPoolingForward");
  Symbol<int(Activation*)> createActivation = required("cudnnCreateActivationDescriptor");
  Symbol<int(Activation)> destroyActivation = required("cudnnDestroyActivationDescriptor");
  Symbol<int(Activation, int, int, double)> setActivation = required("cudnnSetActivationDescriptor");
  Symbol<int(Handle, Activation, const void*, Shape, const void*, const void*, Shape, void*)> activate =
      required("cudnnActivationForward");
  Symbol<int(Handle, int, int, const void*, Shape, const void*, const void*, Shape, void*)> softmax =
      required("cudnnSoftmaxForward");

  Symbol<int(int, void**)> createDescriptor = required("cudnnBackendCreateDescriptor");
  Symbol<int(void*)> destroyDescriptor = required("cudnnBackendDestroyDescriptor");
  Symbol<int(void*, int, int, int64_t, const void*)> setAttribute = required("cudnnBackendSetAttribute");
  Symbol<int(void*, int, int, int64_t, int64_t*, void*)> getAttribute = required("cudnnBackendGetAttribute");
  Symbol<int(void*)> finalize = required("cudnnBackendFinalize");
  Symbol<int(Handle, void*, void*)> execute = required("cudnnBackendExecute");

  DeviceError error(const char* call, int status) const;
};

// What every plan of one device needs.
struct Context {
  const Api& api;
  Handle handle;
};

int dataTypeOf(const Settings& settings);

std::unique_ptr<Plan> planActivation(Context context, const Settings& settings);
std::unique_ptr<Plan> planAttention(Context context, const Settings& settings);
std::unique_ptr<Plan> planConvolution(Context context, const Settings& settings);
std::unique_ptr<Plan> planPooling(Context context, const Settings& settings);
std::unique_ptr<Plan> planSoftmax(Context context, const Settings& settings);

}  // namespace squall::cudnn
