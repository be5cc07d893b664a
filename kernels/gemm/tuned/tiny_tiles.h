// The register tile again, for tiny f32 products: its arguments come in registers, and its vectors
// are no wider than they must be.

#ifndef POLYOPS_GEMM_TUNED_TINY_TILES_H_
#define POLYOPS_GEMM_TUNED_TINY_TILES_H_

#include "../tiny.h"
#include "tile.h"
#include "transpose.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// A row of n floats, from half a vector to a whole one. Without masks, its two halves overlap.
template <size_t N>
struct TinyRow {
  static constexpr bool kIsMasked = simd::kHasMaskedMemory && N > 1;

  POLYISA_INLINE static Vec<float, N> load(const float* row, size_t n) {
    if constexpr (kIsMasked) {
      return simd::load_first<N>(row, n);
    } else if constexpr (N == 1) {
      return simd::load<1>(row);
    } else {
      return simd::join(simd::load<N / 2>(row), simd::load<N / 2>(row + n - N / 2));
    }
  }

  POLYISA_INLINE static void store(float* row, Vec<float, N> values, size_t n) {
    if constexpr (kIsMasked) {
      simd::store_first(row, values, n);
    } else if constexpr (N == 1) {
      simd::store(row, values);
    } else {
      simd::store(row, simd::lower(values));
      simd::store(row + n - N / 2, simd::upper(values));
    }
  }
};

template <size_t N>
constexpr int kTinyRows = rows_that_fit<FloatStep<float>>(divide_up(N, simd::kLanes<float>));

template <int kRows, size_t N>
[[gnu::noinline]] int run_tiny(const float* a, size_t lda, size_t n, size_t k, const float* b,
                               size_t ldb, float alpha, float beta, float* c, size_t ldc) {
  if constexpr (kRows > kTinyRows<N>) {
    constexpr int kFirst = divide_up(kRows, divide_up(kRows, kTinyRows<N>));
    run_tiny<kFirst, N>(a, lda, n, k, b, ldb, alpha, beta, c, ldc);
    return run_tiny<kRows - kFirst, N>(a + kFirst * lda, lda, n, k, b, ldb, alpha, beta,
                                       c + kFirst * ldc, ldc);
  } else {
    Accumulators<FloatStep<float, N>, kRows, 1> tile;
    tile.start(nullptr, 0);
    const char* terms = reinterpret_cast<const char*>(a);
    const char* const end = terms + k * sizeof(float);
    do {
      const Vec<float, N> of_b[] = {TinyRow<N>::load(b, n)};
      tile.step(terms, static_cast<Index>(lda * sizeof(float)), of_b);
      advance(terms, sizeof(float));
      b += ldb;
    } while (terms != end);
    tile.scale(alpha);
    if (__builtin_expect(beta != 0, 0)) {
      const float* old = c;
#pragma GCC unroll 8
      for (int r = 0; r < kRows; ++r, old += ldc) {
        tile.sums[r][0] =
            simd::mul_add(simd::broadcast<N>(beta), TinyRow<N>::load(old, n), tile.sums[r][0]);
      }
    }
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r, c += ldc) TinyRow<N>::store(c, tile.sums[r][0], n);
    return POLYOPS_OK;
  }
}

// Four columns of a few rows at a time, which for so few is as quick as wider vectors.
[[maybe_unused]] void transpose_tiny(const float* matrix, size_t rows, size_t columns,
                                     size_t stride, float* to) {
  const auto height = static_cast<Index>(rows), width = static_cast<Index>(columns);
  const Input source{reinterpret_cast<const char*>(matrix), sizeof(float),
                     static_cast<Index>(stride * sizeof(float))};
  copy_to_rows<float>(source, width, height, reinterpret_cast<char*>(to),
                      kTinySide * sizeof(float));
}

template <int... kRow>
constexpr TinyKernels tiny_kernels(std::integer_sequence<int, kRow...>) {
  return {{{run_tiny<kRow + 1, 1>, run_tiny<kRow + 1, 4>, run_tiny<kRow + 1, 8>,
            run_tiny<kRow + 1, 16>}...},
          transpose_tiny};
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TINY_TILES_H_
