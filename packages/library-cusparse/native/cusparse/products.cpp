#include "api.h"

namespace squall {
namespace cusparse {

// Descriptors hold addresses, and may remember a matrix's structure, so each call makes its own.
class ProductPlan : public Plan {
 public:
  ProductPlan(const Api& api, Handle handle, bool isVector, const Settings& settings)
      : api_(api),
        handle_(handle),
        isVector_(isVector),
        type_(cudaTypeOf(settings, "type")),
        rows_(settings.narrow("rows")),
        columns_(settings.narrow("columns")),
        entries_(settings.narrow("entries")),
        n_(settings.narrow("n")) {
    if (settings.whole("alignment") < 16) throw unsupported("the arrays must be aligned to 16 bytes");
    if (entries_ == 0 || entries_ > rows_ * columns_) throw unsupported("it has no entries, or more than fit");
    // Measuring reads no array, but refuses null.
    alignas(256) static char placeholder;
    void* const arrays[] = {&placeholder, &placeholder, &placeholder, &placeholder, &placeholder};
    const double factors[] = {1, 1};
    call(api.measureSpmv, api.measureSpmm, {arrays, factors, nullptr}, &workspaceBytes);
  }

  void enqueue(const SquallArguments& arguments) override {
    call(api_.spmv, api_.spmm, arguments, arguments.workspace);
  }

 private:
  template <typename Last>
  void call(const Symbol<Api::Spmv<Last>>& spmv, const Symbol<Api::Spmm<Last>>& spmm, const SquallArguments& arguments,
            Last last) const {
    constexpr int kAsStored = CUSPARSE_OPERATION_NON_TRANSPOSE;
    void* const* arrays = arguments.arrays;
    const Factor alpha(arguments.scalars[0], type_ == CUDA_R_64F);
    const Factor beta(arguments.scalars[1], type_ == CUDA_R_64F);
    const auto a = api_.create(api_.createCsr, api_.destroySparse, rows_, columns_, entries_, arrays[0], arrays[1],
                               arrays[2], CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type_);
    if (isVector_) {
      const auto x = api_.create(api_.createVector, api_.destroyVector, columns_, arrays[3], type_);
      const auto y = api_.create(api_.createVector, api_.destroyVector, rows_, arrays[4], type_);
      return api_.call(spmv, handle_, kAsStored, alpha.get(), a.get(), x.get(), beta.get(), y.get(), type_,
                       CUSPARSE_SPMV_ALG_DEFAULT, last);
    }
    const auto b =
        api_.create(api_.createMatrix, api_.destroyMatrix, columns_, n_, n_, arrays[3], type_, CUSPARSE_ORDER_ROW);
    const auto c =
        api_.create(api_.createMatrix, api_.destroyMatrix, rows_, n_, n_, arrays[4], type_, CUSPARSE_ORDER_ROW);
    api_.call(spmm, handle_, kAsStored, kAsStored, alpha.get(), a.get(), b.get(), beta.get(), c.get(), type_,
              CUSPARSE_SPMM_ALG_DEFAULT, last);
  }

  const Api& api_;
  const Handle handle_;
  const bool isVector_;
  const int type_;
  const int64_t rows_;
  const int64_t columns_;
  const int64_t entries_;
  const int64_t n_;
};

class SparseSession : public Session {
 public:
  SparseSession(const std::vector<std::string>& paths, const SquallHost& host)
      : api_(paths), handle_(api_.create(api_.createHandle, api_.destroyHandle)) {
    api_.call(api_.setStream, handle_.get(), static_cast<Stream>(host.stream));
  }

  std::unique_ptr<Plan> plan(const std::string& entry, const Settings& settings) override {
    return std::make_unique<ProductPlan>(api_, handle_.get(), entry == "spmv", settings);
  }

 private:
  const Api api_;
  const Owned<Handle> handle_;
};

}  // namespace cusparse

std::unique_ptr<Session> openSession(const std::vector<std::string>& paths, const SquallHost& host) {
  return std::make_unique<cusparse::SparseSession>(paths, host);
}

}  // namespace squall
