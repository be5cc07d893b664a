// The register tile: a few rows by a few vectors of c, summed in registers.

#ifndef POLYOPS_GEMM_TUNED_TILE_H_
#define POLYOPS_GEMM_TUNED_TILE_H_

#include "step.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

constexpr int kMostRows = 8;
constexpr int kMostVectors = 8;

// The sums, a vector of b for each column of them, one of a, and perhaps one for a product.
template <class Step>
constexpr Index rows_that_fit(Index vectors) {
  const Index rows =
      (kRegisters - (Step::kIsFused ? 1 : 2) - vectors * Step::kRegistersOfB) / vectors;
  return larger(smaller(rows, kMostRows) / Step::kHeight, 1) * Step::kHeight;
}

// A column or a row of equal tiles. Strides are in bytes. Running it moves the pointers past it.
template <class Sum>
struct Tile {
  Index steps;
  const char* a;
  Index a_row, a_step;
  const char* b;
  Index b_vector, b_step;
  bool in_place;      // The strides are the caller's, and b ends with the last column.
  bool is_far;        // b comes from afar, so each step prefetches two tiles to its right.
  char* b_copy;       // If set, such a tile also packs b there as it reads it.
  const char* ahead;  // Otherwise, each tile prefetches one vector of columns from here.
  Index ahead_step, ahead_vector;
  const Sum* start;  // The first value of each column's sums, or null for zero.
  char* c;
  Index c_row;
  bool c_is_far;       // Each tile prefetches its part of c before it sums.
  bool walks_rows;     // The next tile is to the right, not below. b is packed.
  Index last_columns;  // How much of the last vector is there.
  Sum alpha, beta, low, high;
  bool clamp;
};

template <class Step, int kGroups, int kVectors>
struct Accumulators {
  using Sum = typename Step::Sum;
  using Row = Vec<Sum, Step::kColumns>;
  using OfB = decltype(Step::load_b(nullptr));
  static constexpr size_t kLanes = Step::kColumns;
  static constexpr int kLast = kVectors - 1;

  typename Step::Sums sums[kGroups][kVectors];

  POLYISA_INLINE void start(const Sum* values, Index last_columns) {
#pragma GCC unroll 16
    for (int v = 0; v < kVectors; ++v) {
      Row row{};
      if (values) {
        row = v < kLast ? simd::load<kLanes>(values + v * Step::kColumns)
                        : load_some<kLanes>(values + v * Step::kColumns, last_columns);
      }
#pragma GCC unroll 16
      for (int r = 0; r < kGroups; ++r) sums[r][v] = Step::start(row);
    }
  }

  POLYISA_INLINE void step(const char* a, Index a_row, const OfB (&b)[kVectors]) {
#pragma GCC unroll 16
    for (int r = 0; r < kGroups; ++r) {
      const auto of_a = Step::load_a(a + r * a_row);
#pragma GCC unroll 16
      for (int v = 0; v < kVectors; ++v) sums[r][v] = Step::multiply_add(sums[r][v], of_a, b[v]);
    }
  }

  POLYISA_INLINE void add_packed(const Tile<Sum>& tile) {
    const char *a = tile.a, *b = tile.b, *ahead = tile.ahead;
    const Index a_row = tile.a_row, b_vector = tile.b_vector, ahead_step = tile.ahead_step;
    const Index a_step = kIsFloat<Step> ? tile.a_step : kStepBytesOfA<Step>;
    const char* const end = b + tile.steps * kStepBytesOfB<Step>;
    do {
      OfB of_b[kVectors];
#pragma GCC unroll 16
      for (int v = 0; v < kVectors; ++v) of_b[v] = Step::load_b(b + v * b_vector);
      step(a, a_row, of_b);
      if constexpr (kGroups * Step::kHeight >= 4 && kVectors > 1) {
        __builtin_prefetch(ahead, 0, 2);
        advance(ahead, ahead_step);
      }
      advance(a, a_step);
      advance(b, kStepBytesOfB<Step>);
    } while (b != end);
  }

  POLYISA_INLINE void add_in_place(const Tile<Sum>& tile) {
    const char *a = tile.a, *b = tile.b;
    char* copy = tile.b_copy;
    const Index a_row = tile.a_row, a_step = tile.a_step, b_step = tile.b_step;
    const Index copy_vector = tile.b_vector, last_columns = tile.last_columns;
    const bool is_far = tile.is_far;
    Index steps = tile.steps;
    do {
      OfB of_b[kVectors];
#pragma GCC unroll 16
      for (int v = 0; v < kLast; ++v) of_b[v] = Step::load_b(b + v * kStepBytesOfB<Step>);
      of_b[kLast] = load_some<kLanes>(as_pointer<Sum>(b) + kLast * kLanes, last_columns);
      if (__builtin_expect(is_far, 0)) {
#pragma GCC unroll 16
        for (Index i = 0; i < kVectors * kStepBytesOfB<Step>; i += kLine) {
          __builtin_prefetch(b + 2 * larger(kVectors * kStepBytesOfB<Step>, kLine) + i, 0, 2);
        }
      }
      if (__builtin_expect(copy != nullptr, 0)) {
#pragma GCC unroll 16
        for (int v = 0; v < kVectors; ++v) {
          simd::store(as_pointer<Sum>(copy + v * copy_vector), of_b[v]);
        }
        copy += kStepBytesOfB<Step>;
      }
      step(a, a_row, of_b);
      advance(a, a_step);
      advance(b, b_step);
    } while (--steps != 0);
  }

  POLYISA_INLINE void scale(Sum alpha) {
    const Row factor = simd::broadcast<kLanes>(alpha);
#pragma GCC unroll 64
    for (int i = 0; i < kGroups * kVectors; ++i) at(i) = at(i) * factor;
  }

  POLYISA_INLINE void add_scaled(Sum beta, const char* c, Index c_row, Index last_columns) {
    const Row factor = simd::broadcast<kLanes>(beta);
#pragma GCC unroll 16
    for (int r = 0; r < kGroups; ++r, advance(c, c_row)) {
#pragma GCC unroll 16
      for (int v = 0; v < kVectors; ++v) {
        const Sum* old = as_pointer<Sum>(c) + v * Step::kColumns;
        sums[r][v] = simd::mul_add(
            factor, v < kLast ? simd::load<kLanes>(old) : load_last(old, last_columns), sums[r][v]);
      }
    }
  }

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

  POLYISA_INLINE void store(char* c, Index c_row, Index last_columns) const {
#pragma GCC unroll 16
    for (int r = 0; r < kGroups * Step::kHeight; ++r, c += c_row) {
#pragma GCC unroll 16
      for (int v = 0; v < kVectors; ++v) {
        const Row row = Step::row(sums[r / Step::kHeight][v], r % Step::kHeight);
        Sum* to = as_pointer<Sum>(c) + v * Step::kColumns;
        if (v < kLast || !simd::kHasMaskedMemory) {
          simd::store(to, row);
        } else {
          store_some(to, row, last_columns);
        }
      }
    }
  }

 private:
  POLYISA_INLINE typename Step::Sums& at(int i) { return sums[i / kVectors][i % kVectors]; }

  POLYISA_INLINE static Row load_last(const Sum* values, Index count) {
    return simd::kHasMaskedMemory ? load_some<kLanes>(values, count) : simd::load<kLanes>(values);
  }
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TILE_H_
