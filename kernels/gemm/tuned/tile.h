// The register tile: a few rows by a few vectors of c, summed in registers.

#ifndef POLYOPS_GEMM_TUNED_TILE_H_
#define POLYOPS_GEMM_TUNED_TILE_H_

#include "tile_operands.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

constexpr int kMostRows = kIsRareTarget ? 4 : 8;
constexpr int kMostVectors = kIsRareTarget ? 3 : 8;

// The sums, a vector of b for each column of them, one of a, and perhaps one for a product.
template <class Step>
constexpr Index rows_that_fit(Index vectors) {
  const Index rows = (kRegisters - (Step::kIsFused ? 1 : 2) * Step::kRegistersOfA -
                      vectors * Step::kRegistersOfB) /
                     vectors;
  return larger(smaller(rows, kMostRows) / Step::kHeight, 1) * Step::kHeight;
}

// Only polyops_sgemm takes one. Otherwise it is 1.
template <class T>
constexpr bool kHasAlpha = std::is_same_v<T, float>;

// `Columns` is a TileColumns. The stride of c counts in `Unit`, which is char or Sum.
template <class Step, int kGroups, int kVectors>
struct RegisterTile {
  using Sum = typename Step::Sum;
  using Row = Vec<Sum, Step::kColumns>;
  static constexpr size_t kLanes = Step::kColumns;

  // Each column starts from its value, or from zero if there are none.
  template <class Columns>
  POLYISA_INLINE void start(const Columns& columns, const Sum* values) {
#pragma GCC unroll 16
    for (int v = 0; v < kVectors; ++v) {
      const Row row = values ? columns.load(values, v) : Row{};
#pragma GCC unroll 16
      for (int r = 0; r < kGroups; ++r) sums[r][v] = Step::start(row);
    }
  }

  // Holds whichever operand takes the fewer registers.
  template <bool kStartsFromLast = false, class VectorsOfB>
  POLYISA_INLINE void step(Lines<kGroups>& a, VectorsOfB& b) {
    constexpr bool kHoldsA = kGroups < kVectors;
    decltype(Step::load_a(nullptr)) of_a[kGroups];
    decltype(Step::load_b(nullptr)) of_b[kVectors];
#pragma GCC unroll 32
    for (int i = 0; i < kGroups * kVectors; ++i) {
      const int r = kHoldsA ? i % kGroups : i / kVectors;
      const int turn = kHoldsA ? i / kGroups : i % kVectors;
      const int v = kStartsFromLast ? kVectors - 1 - turn : turn;
      if (r == 0) of_b[v] = b.load(v);
      if constexpr (kIsFloat<Step> && kGroups > 1) {
        if (r == 0) of_b[v] = simd::opaque(of_b[v]);  // One load, not one for each use.
      }
#if defined(__aarch64__)
      // GCC would load the terms of all the rows first, and spill sums to make room.
      if (kGroups * kVectors > 21 && i == kGroups / 2 * kVectors) __asm__ volatile("");
#endif
      if (turn == 0) of_a[r] = Step::load_a(a.at(r));
      sums[r][v] = Step::multiply_add(sums[r][v], of_a[r], of_b[v]);
    }
  }

  // These two do to every sum what `scaled` does to one.
  POLYISA_INLINE void multiply(Sum alpha) {
    if (!kHasAlpha<Sum>) return;
    const Row factor = simd::broadcast<kLanes>(alpha);
#pragma GCC unroll 64
    for (int i = 0; i < kGroups * kVectors; ++i) at(i) = at(i) * factor;
  }

  template <bool kAddsBias = true, class Columns, class Unit>
  POLYISA_INLINE void add_and_clamp(const Scaling<Sum>& scaling, const Columns& columns,
                                    const Unit* c, Index c_row) {
    if (scaling.adds) {
      const Row factor = simd::broadcast<kLanes>(scaling.beta);
      const bool is_bias = kAddsBias && scaling.bias;
      const Unit* added = is_bias ? reinterpret_cast<const Unit*>(scaling.bias) : c;
      const Index stride = held(is_bias ? 0 : c_row);
#pragma GCC unroll 16
      for (int r = 0; r < kGroups; ++r, added = held(added + stride)) {
#pragma GCC unroll 16
        for (int v = 0; v < kVectors; ++v)
          sums[r][v] = simd::mul_add(factor, columns.load(added, v), sums[r][v]);
      }
    }
    if (scaling.clamp) clamp(scaling.low, scaling.high);
  }

  template <class Columns, class Unit>
  POLYISA_INLINE void store(const Columns& columns, Unit* c, Index c_row) const {
#pragma GCC unroll 16
    for (int r = 0; r < kGroups * Step::kHeight; ++r, c = held(c + c_row)) {
#pragma GCC unroll 16
      for (int v = 0; v < kVectors; ++v) {
        columns.store(c, v, Step::row(sums[r / Step::kHeight][v], r % Step::kHeight));
        keep_order();
      }
    }
  }

  POLYISA_INLINE typename Step::Sums& at(int i) { return sums[i / kVectors][i % kVectors]; }

  typename Step::Sums sums[kGroups][kVectors];

 private:
  // In this order of operands, NaN stays NaN and each bound is one instruction.
  POLYISA_INLINE void clamp(Sum low, Sum high) {
    const auto lows = simd::broadcast<kLanes>(low).raw, highs = simd::broadcast<kLanes>(high).raw;
#pragma GCC unroll 64
    for (int i = 0; i < kGroups * kVectors; ++i) {
      auto value = at(i).raw;
      value = lows > value ? lows : value;
      at(i).raw = highs < value ? highs : value;
    }
  }
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TILE_H_
