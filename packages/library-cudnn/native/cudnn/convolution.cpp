#include "graph.h"

namespace squall::cudnn {

std::unique_ptr<Plan> planConvolution(Context context, const Settings& settings) {
  auto plan = std::make_unique<GraphPlan>(context, settings);
  const int type = dataTypeOf(settings);
  const bool isWide = type == CUDNN_DATA_DOUBLE;
  const auto images = [&](const char* count, int64_t c, const char* height, const char* width) {
    const int64_t h = settings.whole(height);
    const int64_t w = settings.whole(width);
    const Sizes sizes{settings.whole(count), c, h, w};
    const bool channelsLast = settings.text("layout") == "nhwc";
    return plan->array(type, sizes, channelsLast ? Sizes{h * w * c, 1, w * c, c} : packedStrides(sizes)).descriptor;
  };
  const auto pair = [&](const std::string& name) {
    return Sizes{settings.whole(name + "Y"), settings.whole(name + "X")};
  };

  // cuDNN finds the number of groups from the channels of the first two.
  void* input = images("batch", settings.whole("channels"), "height", "width");
  void* weights = images("filters", settings.whole("channels") / settings.whole("groups"), "windowY", "windowX");
  void* output = images("batch", settings.whole("filters"), "outHeight", "outWidth");
  void* how = plan->make(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
                  .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, isWide ? type : CUDNN_DATA_FLOAT)
                  .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
                  .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, int64_t{2})
                  .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, pair("padding"))
                  .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, pair("padding"))
                  .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, pair("dilation"))
                  .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, pair("stride"))
                  .finalize();
  Descriptor& operation = plan->make(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)
                              .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, input)
                              .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, weights)
                              .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, output)
                              .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, how);
  const auto setFactor = [&](int attribute, float value) {
    isWide ? operation.set(attribute, CUDNN_TYPE_DOUBLE, double{value})
           : operation.set(attribute, CUDNN_TYPE_FLOAT, value);
  };
  setFactor(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, 1);
  setFactor(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, 0);
  plan->add(operation);

  std::vector<int> refused{CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS};
  if (type == CUDNN_DATA_FLOAT && !settings.flag("tf32")) refused.push_back(CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
  plan->build(refused);
  return plan;
}

}  // namespace squall::cudnn
