// C = A^T B on tensor cores, through cuBLASLt. That is the one layout that every precision has.

#include <cublasLt.h>

#include <array>
#include <cstdint>
#include <memory>

#include "nvidia.h"

namespace {

constexpr size_t workspace_bytes = size_t{32} << 20;  // what NVIDIA advises from Hopper on

void* const lt = perfcal_cuda_library("cublasLt");

cublasLtHandle_t handle() {
    static cublasLtHandle_t made = nullptr;
    if (made == nullptr) PERFCAL_CALL(lt, cublasLtCreate, &made);
    return made;
}

void* workspace() {
    static Scratch memory;
    return memory.with_room_for(workspace_bytes);
}

/// The library makes its descriptors, since their sizes differ from one version to the next.
using Layout = std::shared_ptr<cublasLtMatrixLayoutOpaque_t>;

Layout layout_of(cudaDataType_t type, int rows, int columns) {
    cublasLtMatrixLayout_t made = nullptr;
    PERFCAL_CALL(lt, cublasLtMatrixLayoutCreate, &made, type, rows, columns, rows);
    return {made, [](cublasLtMatrixLayout_t each) { PERFCAL_CALL(lt, cublasLtMatrixLayoutDestroy, each); }};
}

/// It keeps the algorithm of the last shape, as a framework does, so that choosing one is not timed.
template <cudaDataType_t input, cudaDataType_t output, cublasComputeType_t compute, class Scale>
class Product {
public:
    Product() {
        const cublasOperation_t transposed = CUBLAS_OP_T;
        PERFCAL_CALL(lt, cublasLtMatmulDescCreate, &operation_, compute,
                     output == CUDA_R_32I ? CUDA_R_32I : CUDA_R_32F);
        PERFCAL_CALL(lt, cublasLtMatmulDescSetAttribute, operation_, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                     sizeof transposed);

        // Partial sums that are rounded to the output's type would be far less accurate than its tolerance.
        const uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
        PERFCAL_CALL(lt, cublasLtMatmulPreferenceCreate, &preference_);
        PERFCAL_CALL(lt, cublasLtMatmulPreferenceSetAttribute, preference_,
                     CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes, sizeof workspace_bytes);
        PERFCAL_CALL(lt, cublasLtMatmulPreferenceSetAttribute, preference_,
                     CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &reductions, sizeof reductions);
    }

    void run(int m, int n, int k, const void* a, const void* b, void* c, cudaStream_t stream) {
        if (shape_ != std::array{m, n, k}) choose(m, n, k);
        const Scale one = 1;
        const Scale zero = 0;
        PERFCAL_CALL(lt, cublasLtMatmul, handle(), operation_, &one, a, a_.get(), b, b_.get(), &zero, c,
                     c_.get(), c, c_.get(), &chosen_.algo, workspace(), workspace_bytes, stream);
    }

private:
    void choose(int m, int n, int k) {
        shape_ = {};
        a_ = layout_of(input, k, m);
        b_ = layout_of(input, k, n);
        c_ = layout_of(output, m, n);
        int found = 0;
        PERFCAL_CALL(lt, cublasLtMatmulAlgoGetHeuristic, handle(), operation_, a_.get(), b_.get(), c_.get(),
                     c_.get(), preference_, 1, &chosen_, &found);
        require(found == 1 ? 0 : CUBLAS_STATUS_NOT_SUPPORTED, "cublasLtMatmulAlgoGetHeuristic");
        shape_ = {m, n, k};
    }

    std::array<int, 3> shape_{};
    cublasLtMatmulDesc_t operation_ = nullptr;
    cublasLtMatmulPreference_t preference_ = nullptr;
    Layout a_;
    Layout b_;
    Layout c_;
    cublasLtMatmulHeuristicResult_t chosen_{};
};

}  // namespace

#define PERFCAL_DEFINE(name, ...)                                                                \
    void name(int m, int n, int k, const void* a, const void* b, void* c, cudaStream_t stream) { \
        static Product<__VA_ARGS__> product;                                                     \
        product.run(m, n, k, a, b, c, stream);                                                   \
    }

extern "C" {
PERFCAL_DEFINE(gemm_tf32, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, float)
PERFCAL_DEFINE(gemm_fp16, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, float)
PERFCAL_DEFINE(gemm_bf16, CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F, float)
PERFCAL_DEFINE(gemm_fp8, CUDA_R_8F_E4M3, CUDA_R_16BF, CUBLAS_COMPUTE_32F, float)
PERFCAL_DEFINE(gemm_int8, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, int32_t)
}
