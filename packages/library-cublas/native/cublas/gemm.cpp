// cuBLASLt is column-major, and so sees each of our matrices transposed. It is asked for the transpose of the product,
// which is that of b times that of a.
#include "lt_api.h"

namespace squall {
namespace cublaslt {

using cublas::CUBLAS_OP_N;
using cublas::CUBLAS_OP_T;

class GemmPlan : public Plan {
 public:
  GemmPlan(const Api& api, Handle handle, Stream stream, const Settings& settings)
      : api_(api),
        handle_(handle),
        stream_(stream),
        isWide_(settings.text("typeA") == "f64"),
        hasBias_(settings.flag("bias")),
        operation_(describeOperation(settings)),
        a_(describeMatrix(settings, "A", "m", "k", settings.flag("transposeA"))),
        b_(describeMatrix(settings, "B", "k", "n", settings.flag("transposeB"))),
        c_(describeMatrix(settings, "C", "m", "n", false)),
        candidate_(chooseAlgorithm(settings)) {
    workspaceBytes = candidate_.workspaceSize;
  }

  void enqueue(const SquallArguments& arguments) override {
    void* const* arrays = arguments.arrays;
    const Factor alpha(arguments.scalars[0], isWide_);
    const Factor beta(arguments.scalars[1], isWide_);
    if (hasBias_) api_.set(api_.setOperation, operation_, CUBLASLT_MATMUL_DESC_BIAS_POINTER, arrays[3]);
    api_.call(api_.matmul, handle_, operation_.get(), alpha.get(), arrays[1], b_.get(), arrays[0], a_.get(), beta.get(),
              arrays[2], c_.get(), arrays[2], c_.get(), &candidate_.algo, arguments.workspace, workspaceBytes, stream_);
  }

 private:
  Owned<Operation> describeOperation(const Settings& settings) const {
    const int narrow = settings.flag("tf32") ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    auto operation = api_.create(api_.createOperation, api_.destroyOperation, isWide_ ? CUBLAS_COMPUTE_64F : narrow,
                                 isWide_ ? CUDA_R_64F : CUDA_R_32F);
    const auto set = [&](int attribute, int value) { api_.set(api_.setOperation, operation, attribute, value); };
    set(CUBLASLT_MATMUL_DESC_TRANSA, settings.flag("transposeB") ? CUBLAS_OP_T : CUBLAS_OP_N);
    set(CUBLASLT_MATMUL_DESC_TRANSB, settings.flag("transposeA") ? CUBLAS_OP_T : CUBLAS_OP_N);
    const int steps =
        settings.code("activation", {{"none", 0}, {"relu", CUBLASLT_EPILOGUE_RELU}, {"gelu", CUBLASLT_EPILOGUE_GELU}}) |
        (hasBias_ ? CUBLASLT_EPILOGUE_BIAS : 0);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, steps ? steps : CUBLASLT_EPILOGUE_DEFAULT);
    // With FP8 factors, the default need not be the product's type.
    if (hasBias_ && cudaTypeOf(settings, "typeA") >= CUDA_R_8F_E4M3) {
      set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, cudaTypeOf(settings, "typeC"));
    }
    return operation;
  }

  Owned<Layout> describeMatrix(const Settings& settings, const std::string& name, const char* rows, const char* columns,
                               bool isTransposed) const {
    const int width = settings.narrow(isTransposed ? rows : columns);
    const int height = settings.narrow(isTransposed ? columns : rows);
    auto layout = api_.create(api_.createLayout, api_.destroyLayout, cudaTypeOf(settings, "type" + name),
                              static_cast<uint64_t>(width), static_cast<uint64_t>(height), width);
    if (settings.whole("batch") > 1) {
      api_.set(api_.setLayout, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, settings.narrow("batch"));
      api_.set(api_.setLayout, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, settings.whole("stride" + name));
    }
    return layout;
  }

  Candidate chooseAlgorithm(const Settings& settings) const {
    const auto alignment = static_cast<uint32_t>(settings.whole("alignment"));
    // There is no way to tell it of the bias's.
    if (hasBias_ && alignment < 16) throw unsupported("with a bias, the arrays must be aligned to 16 bytes");
    const auto preference = api_.create(api_.createPreference, api_.destroyPreference);
    api_.set(api_.setPreference, preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
             uint64_t{cublas::kWorkspaceBytes});
    for (const int matrix : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                             CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
      api_.set(api_.setPreference, preference, matrix, alignment);
    }
    // An algorithm that splits a long sum may otherwise round each part to the product's narrow type.
    if (const int type = cudaTypeOf(settings, "typeC"); type == CUDA_R_16F || type == CUDA_R_16BF) {
      api_.set(api_.setPreference, preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
               uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    }
    Candidate best{};
    int count = 0;
    const int status = api_.findCandidates.function(handle_, operation_.get(), b_.get(), a_.get(), c_.get(), c_.get(),
                                                    preference.get(), 1, &best, &count);
    // It calls some combinations of types invalid, and others unsupported.
    if (status != 0) throw unsupported(api_.error(api_.findCandidates.name, status).what());
    if (count == 0) throw unsupported("it has no algorithm for these types and sizes");
    return best;
  }

  const Api& api_;
  const Handle handle_;
  const Stream stream_;
  const bool isWide_;
  const bool hasBias_;
  const Owned<Operation> operation_;
  const Owned<Layout> a_;
  const Owned<Layout> b_;
  const Owned<Layout> c_;
  const Candidate candidate_;
};

class LtSession : public Session {
 public:
  LtSession(const std::vector<std::string>& paths, const SquallHost& host)
      : api_(paths),
        handle_(api_.create(api_.createHandle, api_.destroyHandle)),
        stream_(static_cast<Stream>(host.stream)) {}

  std::unique_ptr<Plan> plan(const std::string&, const Settings& settings) override {
    return std::make_unique<GemmPlan>(api_, handle_.get(), stream_, settings);
  }

 private:
  const Api api_;
  const Owned<Handle> handle_;
  const Stream stream_;
};

}  // namespace cublaslt

std::unique_ptr<Session> openSession(const std::vector<std::string>& paths, const SquallHost& host) {
  return std::make_unique<cublaslt::LtSession>(paths, host);
}

}  // namespace squall
