// f32 products so small that the way to the kernel would take longer than the kernel.

#ifndef POLYOPS_GEMM_TINY_H_
#define POLYOPS_GEMM_TINY_H_

#include "product.h"

namespace polyops::gemm {

constexpr size_t kTinySide = 16;

// Row-major, with strides in elements. It returns 0, so that polyops_sgemm can end by jumping to
// it.
using TinyKernel = int (*)(const float* a, size_t lda, size_t n, size_t k, const float* b,
                           size_t ldb, float alpha, float beta, float* c, size_t ldc);

// Writes the transposed matrix with rows of kTinySide.
using TinyTranspose = void (*)(const float* matrix, size_t rows, size_t columns, size_t stride,
                               float* transposed);

// One target's kernels.
struct TinyKernels {
  static constexpr size_t kWidths = 4;
  static constexpr size_t width_index(size_t n) {
    return size_t{n > 1} + size_t{n > 4} + size_t{n > 8};
  }

  TinyKernel kernels[kTinySide][kWidths];  // By m - 1 and width_index(n).
  TinyTranspose transpose;
};

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_TINY_H_
