// Attention as the graph that cuDNN documents as "fused flash attention". It runs as one kernel only in just this form.
#include <limits>

#include "graph.h"

namespace squall::cudnn {
namespace {

class AttentionPlan : public GraphPlan {
 public:
  AttentionPlan(Context context, const Settings& settings) : GraphPlan(context, settings) {
    const int type = dataTypeOf(settings);
    const auto sizesOf = [&](const char* heads, const char* rows, const char* columns) {
      return Sizes{settings.whole("batch"), settings.whole(heads), settings.whole(rows), settings.whole(columns)};
    };
    const Sizes queries = sizesOf("heads", "queries", "headSize");
    const Sizes keys = sizesOf("keyHeads", "keys", "headSize");
    const Sizes keyStrides = packedStrides(keys);
    const Tensor q = array(type, queries, packedStrides(queries));
    const Tensor transposedK =
        array(type, sizesOf("keyHeads", "headSize", "keys"), {keyStrides[0], keyStrides[1], 1, keys[3]});
    const Tensor v = array(type, keys, keyStrides);
    const Tensor output = array(type, queries, packedStrides(queries));

    const Tensor products = intermediate(CUDNN_DATA_FLOAT, sizesOf("heads", "queries", "keys"));
    multiply(q, transposedK, products);
    const Tensor scores = apply(CUDNN_POINTWISE_MUL, {products, scalar()});
    multiply(softmax(settings.flag("causal") ? hideLaterKeys(scores) : scores, type), v, output);
    build({});
  }

 private:
  Tensor hideLaterKeys(const Tensor& scores) {
    const Tensor query = apply(CUDNN_POINTWISE_GEN_INDEX, {scores}, CUDNN_DATA_INT32, CUDNN_DATA_INT32, 2);
    const Tensor key = apply(CUDNN_POINTWISE_GEN_INDEX, {scores}, CUDNN_DATA_INT32, CUDNN_DATA_INT32, 3);
    const Tensor isSeen = apply(CUDNN_POINTWISE_CMP_GE, {query, key}, CUDNN_DATA_BOOLEAN, CUDNN_DATA_BOOLEAN);
    return apply(CUDNN_POINTWISE_BINARY_SELECT, {scores, constant(std::numeric_limits<float>::lowest()), isSeen});
  }

  Tensor softmax(const Tensor& scores, int type) {
    const Tensor top = reduceRows(CUDNN_REDUCE_TENSOR_MAX, scores);
    const Tensor weights = apply(CUDNN_POINTWISE_EXP, {apply(CUDNN_POINTWISE_SUB, {scores, top})});
    const Tensor total = reduceRows(CUDNN_REDUCE_TENSOR_ADD, weights);
    // Nothing reads these statistics for a backward pass, but without them cuDNN 9.14 finds no engine.
    apply(CUDNN_POINTWISE_ADD, {top, apply(CUDNN_POINTWISE_LOG, {total})});
    return apply(CUDNN_POINTWISE_DIV, {weights, total}, type);
  }

  void multiply(const Tensor& a, const Tensor& b, const Tensor& product) {
    void* how = make(CUDNN_BACKEND_MATMUL_DESCRIPTOR)
                    .set(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
                    .finalize();
    add(make(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR)
            .link(CUDNN_ATTR_OPERATION_MATMUL_ADESC, a.descriptor)
            .link(CUDNN_ATTR_OPERATION_MATMUL_BDESC, b.descriptor)
            .link(CUDNN_ATTR_OPERATION_MATMUL_CDESC, product.descriptor)
            .link(CUDNN_ATTR_OPERATION_MATMUL_DESC, how));
  }

  Tensor reduceRows(int mode, const Tensor& input) {
    const Tensor result = intermediate(CUDNN_DATA_FLOAT, {input.sizes[0], input.sizes[1], input.sizes[2], 1});
    void* how = make(CUDNN_BACKEND_REDUCTION_DESCRIPTOR)
                    .set(CUDNN_ATTR_REDUCTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
                    .set(CUDNN_ATTR_REDUCTION_OPERATOR, CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, mode)
                    .finalize();
    add(make(CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR)
            .link(CUDNN_ATTR_OPERATION_REDUCTION_DESC, how)
            .link(CUDNN_ATTR_OPERATION_REDUCTION_XDESC, input.descriptor)
            .link(CUDNN_ATTR_OPERATION_REDUCTION_YDESC, result.descriptor));
    return result;
  }

  // The result has the sizes of the first operand.
  Tensor apply(int mode, const std::vector<Tensor>& operands, int resultType = CUDNN_DATA_FLOAT,
               int arithmetic = CUDNN_DATA_FLOAT, int64_t axis = -1) {
    constexpr int kOperands[] = {CUDNN_ATTR_OPERATION_POINTWISE_XDESC, CUDNN_ATTR_OPERATION_POINTWISE_BDESC,
                                 CUDNN_ATTR_OPERATION_POINTWISE_TDESC};
    const Tensor result = intermediate(resultType, operands[0].sizes);
    Descriptor& how = make(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
                          .set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode)
                          .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, arithmetic);
    if (axis >= 0) how.set(CUDNN_ATTR_POINTWISE_AXIS, CUDNN_TYPE_INT64, axis);
    Descriptor& operation = make(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR)
                                .link(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, how.finalize())
                                .link(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result.descriptor);
    for (size_t i = 0; i < operands.size(); ++i) operation.link(kOperands[i], operands[i].descriptor);
    add(operation);
    return result;
  }
};

}  // namespace

std::unique_ptr<Plan> planAttention(Context context, const Settings& settings) {
  if (settings.whole("alignment") < 16) throw unsupported("the arrays must be aligned to 16 bytes");
  return std::make_unique<AttentionPlan>(context, settings);
}

}  // namespace squall::cudnn
