// Plain sums of few terms, whose tiles are over so soon that a call for each would show. A loop of
// tiles takes each band of rows from end to end, which also writes c nearly in order.

#ifndef POLYOPS_GEMM_TUNED_SMALL_BANDS_H_
#define POLYOPS_GEMM_TUNED_SMALL_BANDS_H_

#include "small_tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

constexpr Index kMostBandRows = kRegisters == 32 ? 6 : 4;

// The last two tiles of a row share their columns, since a very narrow one is slow.
template <class T>
POLYISA_INLINE Index share_of_columns(Index left, Index widest) {
  constexpr Index kLanes = simd::kLanes<T>;
  if (left >= 2 * widest) return widest;
  return left <= widest ? left : divide_up(left, 2 * kLanes) * kLanes;
}

template <class T, int kRows>
struct Bands {
  static constexpr Index kLanes = simd::kLanes<T>;
  // A lower band takes wider tiles, since a narrow pass down b costs nearly as much.
  static constexpr int kUsualVectors =
      smaller(kRegisters == 32 ? larger(15 / kRows, 4) : 12 / kRows, 8);
  // A lone row of narrow vectors fills the registers with sums, to read a short row of b whole.
  static constexpr int kVectors = kRegisters == 16 && kRows == 1 ? kRegisters - 1 : kUsualVectors;

  template <int kSome = kVectors>
  POLYISA_INLINE static void run_tile(const SmallProduct<T>& p, const T* b, T* c, Index n) {
    if constexpr (kSome == kVectors && kSome > kUsualVectors) {
      if (__builtin_expect(n <= kUsualVectors * kLanes, true))
        return run_tile<kUsualVectors>(p, b, c, n);
    }
    if constexpr (kSome > 2 && kSome != kUsualVectors + 1) {
      if (__builtin_expect(n <= (kSome - 1) * kLanes, false))
        return run_tile<kSome - 1>(p, b, c, n);
    }
    SmallTile<T, kLanes, kRows, kSome, TileColumns<T, kLanes, kSome, Edge::kWhole>> tile(
        p.a, p.a_row, p.a_column, b, p.b_line, n);
    tile.store(tile.template sum<false>(p.k), c, p.c_row);
  }

  // A PanelKernel for plain sums. m is a multiple of kRows, and n is over a vector.
  static int run(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a, Index a_column,
                 Index m, const Scaling<T>* /*scaling*/, T* c, Index c_row) {
    constexpr Index kWidth = kVectors * kLanes;
    SmallProduct<T> p{m, n, k, a, a_row, a_column, b, b_row, c, c_row, nullptr};
    for (;; p.a = held(p.a + kRows * a_row), p.c = held(p.c + kRows * c_row)) {
      const T* of_b = b;
      T* of_c = p.c;
      Index left = n;
      for (;;) {
        const Index columns = share_of_columns<T>(left, kWidth);
        run_tile(p, of_b, of_c, columns);
        if ((left = held(left - columns)) == 0) break;
        of_b = held(of_b + columns);
        of_c = held(of_c + columns);
      }
      if ((m -= kRows) == 0) return POLYOPS_OK;
    }
  }
};

template <class T, size_t... kIndex>
constexpr PanelKernel<T> kBandsByHeight[] = {Bands<T, kIndex + 1>::run...};

template <class T, size_t... kIndex>
constexpr PanelKernel<T> bands_kernel(Index rows, std::index_sequence<kIndex...>) {
  return kBandsByHeight<T, kIndex...>[rows - 1];
}

template <class T>
constexpr PanelKernel<T> bands_kernel(Index rows) {
  return bands_kernel<T>(rows, std::make_index_sequence<kMostBandRows>{});
}

// With 16 registers, four vectors are one tile only under three rows.
template <class T>
constexpr bool needs_low_bands(Index n) {
  return kRegisters == 16 && divide_up(n, simd::kLanes<T>) == 4;
}

// The heights differ by one at most, since a very low band is slow.
template <class T>
[[gnu::noinline]] int run_bands(SmallProduct<T>& p) {
  const Index m = p.m,
              count = needs_low_bands<T>(p.n) ? divide_up(m, 3) : divide_up(m, kMostBandRows);
  const Index rows = static_cast<uint32_t>(m) / static_cast<uint32_t>(count);
  if ((p.m = (m - rows * count) * (rows + 1)) != 0) {
    run_small_panel(bands_kernel<T>(rows + 1), p, 0, p.n);
    p.a += p.m * p.a_row;
    p.c += p.m * p.c_row;
  }
  p.m = m - p.m;
  return run_small_panel(bands_kernel<T>(rows), p, 0, p.n);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_BANDS_H_
