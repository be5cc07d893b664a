// How a small tile reaches the columns of b and c, and the rows of a.

#ifndef POLYOPS_GEMM_TUNED_SMALL_OPERANDS_H_
#define POLYOPS_GEMM_TUNED_SMALL_OPERANDS_H_

#include "held.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// The n columns of a tile, which fill all but the last of its vectors. Without masks, that one
// overlaps the one before it, and a lone vector is two halves that overlap.
template <class T, size_t N, int kVectors>
struct TileColumns {
  static constexpr Index kLanes = N;
  static constexpr int kLast = kVectors - 1;

  POLYISA_INLINE Vec<T, N> load(const T* values, int v) const {
    if (v < kLast) return simd::load<N>(values + v * kLanes);
    if constexpr (simd::kHasMaskedMemory) {
      return simd::load_first<N>(values + kLast * kLanes, static_cast<size_t>(n - kLast * kLanes));
    } else if constexpr (kVectors > 1) {
      return simd::load<N>(values + n - kLanes);
    } else {
      return simd::join(simd::load<N / 2>(values), simd::load<N / 2>(values + n - kLanes / 2));
    }
  }

  POLYISA_INLINE void store(T* values, int v, Vec<T, N> sums) const {
    if (v < kLast) return simd::store(values + v * kLanes, sums);
    if constexpr (simd::kHasMaskedMemory) {
      simd::store_first(values + kLast * kLanes, sums, static_cast<size_t>(n - kLast * kLanes));
    } else if constexpr (kVectors > 1) {
      simd::store(values + n - kLanes, sums);
    } else {
      simd::store(values, simd::lower(sums));
      simd::store(values + n - kLanes / 2, simd::upper(sums));
    }
  }

  Index n;
};

// One column of a tile's rows of a. An x86 address scales its index by 2 or 4, so a pointer and the
// odd multiples of the stride reach several rows. That spares registers, which would be saved.
template <int kRows>
struct TileRows {
  static constexpr int kPointers = divide_up(kRows, 8), kReach = divide_up(kRows, kPointers);
  static constexpr int kMultiples = larger(kReach / 2, 1);

  POLYISA_INLINE TileRows(const char* a, Index a_row) {
#pragma GCC unroll 4
    for (int i = 0; i < kMultiples; ++i) odd[i] = i == 0 ? a_row : held((2 * i + 1) * a_row);
#pragma GCC unroll 4
    for (int i = 0; i < kPointers; ++i) first[i] = i == 0 ? a : first[i - 1] + held(kReach * a_row);
  }

  POLYISA_INLINE const char* row(int r) {
    const int step = r % kReach, scale = step == 0 ? 1 : step & -step;
    if (step == 0) return first[r / kReach];
    Index& multiple = odd[step / scale / 2];
    // Or the compiler would keep the scaled multiple in another register.
    if (scale > 1) __asm__ volatile("" : "+r"(multiple));
    return first[r / kReach] + scale * multiple;
  }

  POLYISA_INLINE void move(Index bytes) {
#pragma GCC unroll 4
    for (const char*& pointer : first) advance(pointer, bytes);
  }

  const char* first[kPointers];
  Index odd[kMultiples];
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_OPERANDS_H_
