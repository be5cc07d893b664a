// The register tile for tiny f32 products: it takes the caller's own arguments, and its vectors are
// no wider than they must be.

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
  POLYISA_INLINE static Vec<float, N> load(const float* row, size_t n) {
    if constexpr (simd::kHasMaskedMemory) {
      return simd::load_first<N>(row, n);
    } else if constexpr (N == 1) {
      return simd::load<1>(row);
    } else {
      return simd::join(simd::load<N / 2>(row), simd::load<N / 2>(row + n - N / 2));
    }
  }

  POLYISA_INLINE static void store(float* row, Vec<float, N> values, size_t n) {
    if constexpr (simd::kHasMaskedMemory) {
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
constexpr int kTinyRows = simd::kHasMaskedMemory
                              ? kTinySide
                              : rows_that_fit<FloatStep<float>>(divide_up(N, simd::kLanes<float>));

// Where a register holds two rows of b, each column takes two lanes and a step takes two terms.
template <int kRows, size_t N, size_t... kLane>
POLYISA_INLINE void add_pairs_of_terms(const char* a, Index a_row, const float* b, size_t ldb,
                                       size_t n, size_t pairs,
                                       Accumulators<FloatStep<float, N>, kRows, 1>& tile,
                                       std::index_sequence<kLane...>) {
  using Pairs = Vec<float, 2 * N>;
  Pairs sums[kRows];
#pragma GCC unroll 16
  for (int r = 0; r < kRows; ++r) sums[r] = Pairs{};
  do {
    const Pairs of_b{__builtin_shufflevector(TinyRow<N>::load(b, n).raw,
                                             TinyRow<N>::load(b + ldb, n).raw,
                                             (kLane / 2 + kLane % 2 * N)...)};
#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r) {
      const auto of_a = simd::reinterpret<float>(simd::broadcast<N>(read<uint64_t>(a + r * a_row)));
      sums[r] = simd::mul_add(of_a, of_b, sums[r]);
    }
    advance(a, 2 * sizeof(float));
    b += 2 * ldb;
  } while (--pairs != 0);
#pragma GCC unroll 16
  for (int r = 0; r < kRows; ++r) {
    const Pairs halves{
        __builtin_shufflevector(sums[r].raw, sums[r].raw, (kLane % N * 2 + kLane / N)...)};
    tile.sums[r][0] = simd::lower(halves) + simd::upper(halves);
  }
}

template <int kRows, size_t N>
[[gnu::noinline]] int run_tiny(int trans_a, int trans_b, size_t m, size_t n, size_t k, float alpha,
                               const float* a, size_t lda, const float* b, size_t ldb, float beta,
                               float* c, size_t ldc) {
  const size_t a_row = trans_a ? 1 : lda;
  if constexpr (kRows > kTinyRows<N>) {
    constexpr int kFirst = divide_up(kRows, divide_up(kRows, kTinyRows<N>));
    run_tiny<kFirst, N>(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    return run_tiny<kRows - kFirst, N>(trans_a, trans_b, m, n, k, alpha, a + kFirst * a_row, lda, b,
                                       ldb, beta, c + kFirst * ldc, ldc);
  } else {
    constexpr size_t kLeastForPairs = 6;
    const auto row_bytes = static_cast<Index>(a_row * sizeof(float));
    const auto step_bytes = static_cast<Index>((trans_a ? lda : 1) * sizeof(float));
    const char* terms = reinterpret_cast<const char*>(a);
    Accumulators<FloatStep<float, N>, kRows, 1> tile;
    tile.start(nullptr, 0);
    if constexpr (N > 1 && 2 * N <= simd::kLanes<float>) {
      if (k >= kLeastForPairs && !trans_a) {
        add_pairs_of_terms(terms, row_bytes, b, ldb, n, k / 2, tile,
                           std::make_index_sequence<2 * N>{});
        terms += k / 2 * 2 * sizeof(float);
        b += k / 2 * 2 * ldb;
        k %= 2;
      }
    }
    for (; k != 0; --k, b += ldb) {
      const Vec<float, N> of_b[] = {TinyRow<N>::load(b, n)};
      tile.step(terms, Offsets<kRows>(row_bytes), of_b);
      advance(terms, step_bytes);
    }
    if (__builtin_expect(alpha != 1, 0)) tile.scale(alpha);
    if (__builtin_expect(beta != 0, 0)) {
      const char* old = reinterpret_cast<const char*>(c);
#pragma GCC unroll 16
      for (int r = 0; r < kRows; ++r, advance(old, static_cast<Index>(ldc * sizeof(float)))) {
        tile.sums[r][0] = simd::mul_add(
            simd::broadcast<N>(beta), TinyRow<N>::load(as_pointer<float>(old), n), tile.sums[r][0]);
      }
    }
#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r, c += ldc) TinyRow<N>::store(c, tile.sums[r][0], n);
    return POLYOPS_OK;
  }
}

template <size_t N = 4>
void transpose_tiny(const float* matrix, size_t rows, size_t columns, size_t stride, float* to) {
  if constexpr (N < simd::kLanes<float>) {
    if (rows > N) return transpose_tiny<2 * N>(matrix, rows, columns, stride, to);
  }
  for (size_t row = 0; row < rows; row += N) {
    transpose_lines<float, N>(
        reinterpret_cast<const char*>(matrix + row * stride),
        static_cast<Index>(stride * sizeof(float)), smaller(static_cast<Index>(rows - row), N),
        static_cast<Index>(columns), reinterpret_cast<char*>(to + row), kTinySide * sizeof(float));
  }
}

template <int... kRow>
constexpr TinyKernels tiny_kernels(std::integer_sequence<int, kRow...>) {
  constexpr size_t kNarrowest = simd::kHasMaskedMemory ? 4 : 1;
  return {{{run_tiny<kRow + 1, kNarrowest>, run_tiny<kRow + 1, 4>, run_tiny<kRow + 1, 8>,
            run_tiny<kRow + 1, 16>}...},
          transpose_tiny<>};
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TINY_TILES_H_
