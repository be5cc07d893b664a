// f32 products so small that the way to the kernel would take longer than the kernel.

#ifndef POLYOPS_GEMM_TINY_H_
#define POLYOPS_GEMM_TINY_H_

#include "product.h"

namespace polyops::gemm {

constexpr size_t kTinySide = 16;

// The arguments of polyops_sgemm, which ends by jumping here, with trans_b of 0. Returns 0.
using TinyKernel = decltype(&polyops_sgemm);

// Writes the transposed matrix with rows of kTinySide.
using TinyTranspose = void (*)(const float* matrix, size_t rows, size_t columns, size_t stride,
                               float* transposed);

// One target's kernels.
struct TinyKernels {
  [[gnu::always_inline]] TinyKernel of(size_t m, size_t n) const {
    static constexpr uint8_t kWidthOf[kTinySide] = {0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3};
    return kernels[m - 1][kWidthOf[n - 1]];
  }

  TinyKernel kernels[kTinySide][4];  // For each m, and n up to 1, 4, 8 and 16.
  TinyTranspose transpose;
};

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_TINY_H_
