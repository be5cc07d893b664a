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

// Beside the panel, the registers hold a row of sums and an element of a.
constexpr Index most_shallow_terms(Index vectors) {
  return smaller((kRegisters - 1) / vectors - 1, vectors == 1 ? 6 : 4);
}

template <class T, size_t N, int kVectors, int kTerms>
struct ShallowPanel {
  static constexpr Index kSize = sizeof(T);

  // A jump back for each of the lightest rows would take longer than the row.
  static constexpr int kRowsInALoop = kVectors == 1 && kTerms <= 2 ? 4
                                      : kTerms * kVectors <= 3     ? 2
                                                                   : 1;

  template <class Columns>
  static constexpr bool kIsInHalves =
      !simd::kHasMaskedMemory && std::is_same_v<Columns, TileColumns<T, N, 1, Edge::kOverlaps>>;

  template <size_t kLanes, class Columns>
  struct Rows {
    using Step = FloatStep<T, kLanes>;

    // False once there are no more.
    template <int kCount = kIsInHalves<Columns> ? 1 : kRowsInALoop>
    POLYISA_INLINE bool store_some() {
      Vec<T, kLanes> sums[kVectors];
#pragma GCC unroll 16
      for (int t = 0; t < kTerms; ++t) {
        const auto of_a = Step::load_a(terms.at(t));
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) {
          sums[v] = simd::opaque(t == 0 ? of_a * of_b[t][v]
                                        : Step::multiply_add(sums[v], of_a, of_b[t][v]));
        }
      }
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v, keep_order()) columns.store(c, v, sums[v]);
      terms.move(a_row);
      c = held(c + c_row);
      if (__builtin_expect(--left == 0, false)) return false;
      if constexpr (kCount > 1) return store_some<kCount - 1>();
      return true;
    }

    Columns columns;
    Lines<kTerms> terms;
    Index a_row;
    T* c;
    Index c_row, left;
    Vec<T, kLanes> of_b[kTerms][kVectors];
  };

  template <size_t kLanes, class Columns>
  POLYISA_INLINE static int run_rows(const SmallProduct<T>& p, const Columns& columns) {
    Rows<kLanes, Columns> rows{columns,
                               {reinterpret_cast<const char*>(p.a), held(p.a_column * kSize)},
                               p.a_row * kSize,
                               p.c,
                               p.c_row,
                               p.m,
                               {}};
    const T* b = p.b;
#pragma GCC unroll 16
    for (int t = 0; t < kTerms; ++t, b = held(b + p.b_line)) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) rows.of_b[t][v] = simd::opaque(columns.load(b, v));
    }
    while (rows.store_some()) continue;
    return POLYOPS_OK;
  }

  // A lone vector is stored in one piece if it can be, and as a narrow one, which seldom straddles
  // two cache lines.
  static int run(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a, Index a_column,
                 Index m, const Scaling<T>* /*scaling*/, T* c, Index c_row) {
    const SmallProduct<T> p{m, n, k, a, a_row, a_column, b, b_row, c, c_row, nullptr};
    if constexpr (kVectors > 1) {
      return run_rows<N>(p, TileColumns<T, N, kVectors, Edge::kWhole>{n});
    } else {
      if constexpr (kTerms <= 4 && !simd::kHasMaskedMemory) {
        if (n == N) return run_rows<N>(p, TileColumns<T, N, 1, Edge::kWhole>{N});
      } else if constexpr (kTerms <= 4 && N < simd::kLanes<T>) {
        if (n <= Index{N / 2})
          return run_rows<N / 2>(p, TileColumns<T, N / 2, 1, Edge::kOverlaps>{n});
      }
      return run_rows<N>(p, TileColumns<T, N, 1, Edge::kOverlaps>{n});
    }
  }
};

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
