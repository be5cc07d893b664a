// Plain sums of so few terms that a panel of b fits the registers. The rows of a pass one at a
// time, so the stores come in order and overlap the arithmetic, where a tile's would come in a
// burst.

#ifndef POLYOPS_GEMM_TUNED_SMALL_SHALLOW_H_
#define POLYOPS_GEMM_TUNED_SMALL_SHALLOW_H_

#include "small_tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

constexpr bool kHasDeepPanels = simd::kHasMaskedMemory;
// Past 12, pairs of floats are as quick. Pairs of doubles take longer to load.
template <class T>
constexpr Index kMostShallowTerms = !kHasDeepPanels  ? 6
                                    : sizeof(T) == 4 ? 12
                                                     : 16;

// Beside the panel, the registers hold a row of sums and an element of a. Past 8 terms, the stores
// take so little of a tile's time that it is as quick.
constexpr Index most_shallow_terms(Index vectors) {
  return smaller((kRegisters - 1) / vectors - 1, vectors == 1 ? 6 : 8);
}

// Every count of terms has its own loop over the rows, and they share the loading of b.
template <class T, size_t N, int kVectors, Edge kEdge, int kMostTerms>
class ShallowPanel {
 public:
  POLYISA_INLINE explicit ShallowPanel(const SmallProduct<T>& p)
      : columns_{p.n},
        a_(reinterpret_cast<const char*>(p.a)),
        a_row_(p.a_row * kSize),
        a_column_(held(p.a_column * kSize)),
        c_(p.c),
        c_row_(p.c_row),
        rows_left_(p.m) {}

  template <int kTerms = 1>
  POLYISA_INLINE int run(const T* b, Index b_row, Index k) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) of_b_[kTerms - 1][v] = simd::opaque(columns_.load(b, v));
    if constexpr (kTerms < kMostTerms) {
      // Without this hint, GCC would take the deeper loops for cold ones.
      if (__builtin_expect_with_probability(k != kTerms, true, 0.8))
        return run<kTerms + 1>(held(b + b_row), b_row, k);
    }
    Lines<kTerms> terms(a_, a_column_);
    while (store_rows<rows_in_a_loop(kTerms)>(terms)) continue;
    return POLYOPS_OK;
  }

 private:
  using Step = FloatStep<T, N>;
  static constexpr Index kSize = sizeof(T);

  // A jump back for each of the lightest rows would take longer than the row.
  static constexpr int rows_in_a_loop(int terms) {
    if (!simd::kHasMaskedMemory && kEdge == Edge::kOverlaps) return 1;
    return kVectors == 1 && terms <= 2 ? 4 : terms * kVectors <= 3 ? 2 : 1;
  }

  // False once there are no more.
  template <int kRows, int kTerms>
  POLYISA_INLINE bool store_rows(Lines<kTerms>& terms) {
    Vec<T, N> sums[kVectors];
#pragma GCC unroll 16
    for (int t = 0; t < kTerms; ++t) {
      const auto of_a = Step::load_a(terms.at(t));
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        sums[v] = simd::opaque(t == 0 ? of_a * of_b_[t][v]
                                      : Step::multiply_add(sums[v], of_a, of_b_[t][v]));
      }
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v, keep_order()) columns_.store(c_, v, sums[v]);
    terms.move(a_row_);
    c_ = held(c_ + c_row_);
    if (__builtin_expect(--rows_left_ == 0, false)) return false;
    if constexpr (kRows > 1) return store_rows<kRows - 1>(terms);
    return true;
  }

  TileColumns<T, N, kVectors, kEdge> columns_;
  const char* a_;
  Index a_row_, a_column_;
  T* c_;
  Index c_row_, rows_left_;
  Vec<T, N> of_b_[kMostTerms][kVectors];
};

// A PanelKernel. With the fewest terms, a lone vector is stored in one piece if it can be, and as a
// narrow one, which seldom straddles two cache lines.
template <class T, size_t N, int kVectors>
[[gnu::noinline]] int run_shallow(Index a_row, Index b_row, const T* b, Index n, Index k,
                                  const T* a, Index a_column, Index m,
                                  const Scaling<T>* /*scaling*/, T* c, Index c_row) {
  constexpr int kFewest = 4;
  constexpr int kMost =
      kVectors == 1 && N == simd::kLanes<T> ? kMostShallowTerms<T> : most_shallow_terms(kVectors);
  const SmallProduct<T> p{m, n, k, a, a_row, a_column, b, b_row, c, c_row, nullptr};
  if constexpr (kVectors == 1 && !simd::kHasMaskedMemory) {
    if (n == N && k <= kFewest)
      return ShallowPanel<T, N, 1, Edge::kWhole, kFewest>(p).run(b, b_row, k);
  } else if constexpr (N < simd::kLanes<T>) {
    if (n <= Index{N / 2} && k <= kFewest)
      return ShallowPanel<T, N / 2, 1, Edge::kOverlaps, kFewest>(p).run(b, b_row, k);
  }
  constexpr Edge kEdge = kVectors == 1 ? Edge::kOverlaps : Edge::kWhole;
  return ShallowPanel<T, N, kVectors, kEdge, kMost>(p).run(b, b_row, k);
}

constexpr int kShallowBandVectors = kRegisters == 32 ? 4 : 3;

// Some panels side by side. Under a few rows, a call for each would take as long as a row or two.
template <class T>
[[gnu::noinline]] void run_shallow_band(const SmallProduct<T>& product, Index panels) {
  constexpr int kVectors = kShallowBandVectors;
  using Panel =
      ShallowPanel<T, simd::kLanes<T>, kVectors, Edge::kWhole, most_shallow_terms(kVectors)>;
  SmallProduct<T> p = in_registers(product);
  p.n = kVectors * simd::kLanes<T>;
  do {
    Panel(p).run(p.b, p.b_line, held(p.k));
    p.b = held(p.b + p.n);
    p.c = held(p.c + p.n);
  } while (--panels != 0);
}

template <int kVectors, class T, int kRows>
POLYISA_INLINE void store_multiples(const Vec<T> (&factors)[kRows], const T* b, T* const* c,
                                    Index column) {
  constexpr Index kLanes = simd::kLanes<T>;
  Vec<T> of_b[kVectors];
#pragma GCC unroll 2
  for (int v = 0; v < kVectors; ++v)
    of_b[v] = simd::opaque(simd::load<kLanes>(b + column + v * kLanes));
#pragma GCC unroll 4
  for (int i = 0; i < kRows * kVectors; ++i, keep_order())
    simd::store(c[i / kVectors] + column + i % kVectors * kLanes,
                factors[i / kVectors] * of_b[i % kVectors]);
}

// One term leaves loads to spare, so b takes the misalignment and the stores are aligned. Rows that
// are a multiple of the lanes apart are aligned alike, and share those loads.
template <class T, int kRows>
POLYISA_INLINE void run_outer_rows(const SmallProduct<T>& p, Index first, Index count) {
  constexpr Index kLanes = simd::kLanes<T>;
  const T* const b = p.b;
  const Index last = p.n - kLanes;
  for (Index row = first; row < first + count; ++row) {
    Vec<T> factors[kRows];
    T* c[kRows];
#pragma GCC unroll 2
    for (int r = 0; r < kRows; ++r) {
      factors[r] = simd::broadcast<kLanes>(p.a[(row + r * count) * p.a_row]);
      c[r] = held(p.c + (row + r * count) * p.c_row);
    }
    store_multiples<1>(factors, b, c, 0);
    Index i = kLanes - static_cast<Index>(reinterpret_cast<uintptr_t>(c[0]) / sizeof(T) % kLanes);
    for (; i + kLanes < last; i = held(i + 2 * kLanes)) store_multiples<2>(factors, b, c, i);
    if (i < last) store_multiples<1>(factors, b, c, i);
    store_multiples<1>(factors, b, c, last);
  }
}

// A row must fill a vector.
template <class T>
[[gnu::noinline]] int run_outer_product(const SmallProduct<T>& product) {
  const SmallProduct<T> p = in_registers(product);
  const Index pairs = p.m / 2 & -Index{simd::kLanes<T>};
  run_outer_rows<T, 2>(p, 0, pairs);
  run_outer_rows<T, 1>(p, 2 * pairs, p.m - 2 * pairs);
  return POLYOPS_OK;
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_SHALLOW_H_
