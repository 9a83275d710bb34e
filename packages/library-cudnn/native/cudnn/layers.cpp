// Pooling, activations and softmax, which cuDNN does in one call with no plan.
#include <array>
#include <climits>

#include "api.h"

namespace squall::cudnn {
namespace {

// Batch, channels, height and width.
using Extents = std::array<int, 4>;

class LayerPlan : public Plan {
 protected:
  LayerPlan(Context context, const Settings& settings, int format, Extents from, Extents to)
      : api_(context.api),
        handle_(context.handle),
        type_(dataTypeOf(settings)),
        from_(describe(format, from)),
        to_(describe(format, to)) {}

  template <typename Signature, typename... How>
  void forward(const Symbol<Signature>& layer, const SquallArguments& arguments, How... how) const {
    const Factor one(1, type_ == CUDNN_DATA_DOUBLE);
    const Factor zero(0, type_ == CUDNN_DATA_DOUBLE);
    api_.call(layer, handle_, how..., one.get(), from_.get(), arguments.arrays[0], zero.get(), to_.get(),
              arguments.arrays[1]);
  }

  const Api& api_;

 private:
  Owned<Shape> describe(int format, Extents extents) const {
    const auto [n, c, h, w] = extents;
    if (1.0 * n * c * h * w > INT_MAX) throw unsupported("an array has 2^31 elements or more");
    auto shape = api_.create(api_.createShape, api_.destroyShape);
    api_.call(api_.setShape, shape.get(), format, type_, n, c, h, w);
    return shape;
  }

  const Handle handle_;
  const int type_;
  const Owned<Shape> from_;
  const Owned<Shape> to_;
};

class PoolingPlan : public LayerPlan {
 public:
  PoolingPlan(Context context, const Settings& settings)
      : LayerPlan(context, settings,
                  settings.code("layout", {{"nchw", CUDNN_TENSOR_NCHW}, {"nhwc", CUDNN_TENSOR_NHWC}}),
                  images(settings, "height", "width"), images(settings, "outHeight", "outWidth")),
        pooling_(api_.create(api_.createPooling, api_.destroyPooling)) {
    const int mode =
        settings.code("mode", {{"max", CUDNN_POOLING_MAX}, {"average", CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING}});
    api_.call(api_.setPooling, pooling_.get(), mode, CUDNN_PROPAGATE_NAN, settings.narrow("windowY"),
              settings.narrow("windowX"), settings.narrow("paddingY"), settings.narrow("paddingX"),
              settings.narrow("strideY"), settings.narrow("strideX"));
  }

  void enqueue(const SquallArguments& arguments) override { forward(api_.pool, arguments, pooling_.get()); }

 private:
  static Extents images(const Settings& settings, const char* height, const char* width) {
    return {settings.narrow("batch"), settings.narrow("channels"), settings.narrow(height), settings.narrow(width)};
  }

  const Owned<Pooling> pooling_;
};

class ActivationPlan : public LayerPlan {
 public:
  ActivationPlan(Context context, const Settings& settings, Extents extents)
      : LayerPlan(context, settings, CUDNN_TENSOR_NCHW, extents, extents),
        activation_(api_.create(api_.createActivation, api_.destroyActivation)) {
    const int mode = settings.code("kind", {{"relu", CUDNN_ACTIVATION_RELU},
                                            {"sigmoid", CUDNN_ACTIVATION_SIGMOID},
                                            {"tanh", CUDNN_ACTIVATION_TANH},
                                            {"elu", CUDNN_ACTIVATION_ELU}});
    api_.call(api_.setActivation, activation_.get(), mode, CUDNN_PROPAGATE_NAN, 1.0);
  }

  void enqueue(const SquallArguments& arguments) override { forward(api_.activate, arguments, activation_.get()); }

 private:
  const Owned<Activation> activation_;
};

class SoftmaxPlan : public LayerPlan {
 public:
  SoftmaxPlan(Context context, const Settings& settings, Extents extents)
      : LayerPlan(context, settings, CUDNN_TENSOR_NCHW, extents, extents),
        algorithm_(settings.flag("log") ? CUDNN_SOFTMAX_LOG : CUDNN_SOFTMAX_ACCURATE) {}

  void enqueue(const SquallArguments& arguments) override {
    forward(api_.softmax, arguments, algorithm_, CUDNN_SOFTMAX_MODE_INSTANCE);
  }

 private:
  const int algorithm_;
};

}  // namespace

std::unique_ptr<Plan> planPooling(Context context, const Settings& settings) {
  return std::make_unique<PoolingPlan>(context, settings);
}

std::unique_ptr<Plan> planActivation(Context context, const Settings& settings) {
  return std::make_unique<ActivationPlan>(context, settings, Extents{1, 1, 1, settings.narrow("length")});
}

std::unique_ptr<Plan> planSoftmax(Context context, const Settings& settings) {
  return std::make_unique<SoftmaxPlan>(context, settings,
                                       Extents{settings.narrow("rows"), settings.narrow("columns"), 1, 1});
}

}  // namespace squall::cudnn
