// The arguments of polyops_sgemm, and their full checks.

#ifndef POLYOPS_GEMM_BLAS_H_
#define POLYOPS_GEMM_BLAS_H_

#include "plain.h"
#include "small.h"

namespace polyops::gemm {

// The caller's sides and matrices, with lda as a_row. In this form a kernel can often take them.
using Call = SmallProduct<float>;

// A matrix as it lies in memory.
struct Stored {
  const float* data;
  size_t rows, columns, stride;

  Stored(const float* first, bool transposed, Index height, Index width, Index leading)
      : data(first),
        rows(static_cast<size_t>(transposed ? width : height)),
        columns(static_cast<size_t>(transposed ? height : width)),
        stride(static_cast<size_t>(leading)) {}

  Bounds bounds() const { return {data, ((rows - 1) * stride + columns) * sizeof(float)}; }

  // With the gap after the last row, which is quicker to work out.
  Bounds loose_bounds() const { return {data, rows * stride * sizeof(float)}; }

  Input matrix(bool transpose) const {
    const Input input{reinterpret_cast<const char*>(data),
                      rows > 1 ? static_cast<Index>(stride * sizeof(float)) : 0, sizeof(float)};
    return transpose ? transposed(input) : input;
  }
};

struct Matrices {
  Matrices(const Call& call, bool trans_a, bool trans_b)
      : a(call.a, trans_a, call.m, call.k, call.a_row),
        b(call.b, trans_b, call.k, call.n, call.b_line),
        c(call.c, false, call.m, call.n, call.c_row) {}

  Stored a, b, c;
};

// Takes any call whose transposes are 0 or 1, and names what is wrong with it.
int checked_sgemm(const Call& call, bool trans_a, bool trans_b, float alpha, float beta);

[[gnu::cold]] int refuse_transposes(int trans_a, int trans_b);

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_BLAS_H_
