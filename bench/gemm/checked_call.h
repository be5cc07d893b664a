// The least that the interface of polyops adds to a product: a call into a shared library, and the
// checks. These take only dense operands and plain sums, and are told which kernel to jump to.

#ifndef POLYISA_BENCH_GEMM_CHECKED_CALL_H_
#define POLYISA_BENCH_GEMM_CHECKED_CALL_H_

#include <polyops.h>

namespace gemm_bench {

// In LIBXSMM's order, which is column-major.
using Kernel = void (*)(const void* b, const void* a, void* c);

// Both abort if a check fails. A null kernel leaves only the checks.
void checked_sgemm(int trans_a, int trans_b, size_t m, size_t n, size_t k, float alpha,
                   const float* a, size_t lda, const float* b, size_t ldb, float beta, float* c,
                   size_t ldc, Kernel kernel);
void checked_f64_matmul(Kernel kernel, const DLTensor* a, const DLTensor* b, const DLTensor* c,
                        const polyops_matmul_options* options);

}  // namespace gemm_bench

#endif  // POLYISA_BENCH_GEMM_CHECKED_CALL_H_
