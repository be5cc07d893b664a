// The register tile: a few rows by a few vectors of c, summed in registers.

#ifndef POLYOPS_GEMM_TUNED_TILE_H_
#define POLYOPS_GEMM_TUNED_TILE_H_

#include "held.h"
#include "tile_work.h"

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

// With 16 registers, three rows by four vectors fit only by holding a and taking b in turn.
template <class Step>
constexpr Index tile_height(Index vectors) {
  return kRegisters == 16 && Step::kIsFused && vectors == 4 ? 3 : rows_that_fit<Step>(vectors);
}

POLYISA_INLINE void prefetch_to_l2(const char* line, Index count) {
#pragma GCC unroll 1
  for (; count != 0; --count, advance(line, kLine)) __builtin_prefetch(line, 0, 2);
}

// Multiples of a stride. The compiler would work them out at each step, which the small tiles of
// 16 registers cannot hide. It doubles an index for free.
template <int kCount>
struct Offsets {
  POLYISA_INLINE explicit Offsets(Index stride) {
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) {
      Index offset = i * stride;
      if (kRegisters == 16 && i > 2 && !__builtin_constant_p(offset)) offset = held(offset);
      of[i] = offset;
    }
  }

  Index of[kCount];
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

  POLYISA_INLINE void add_plain(const Tile<Sum>& tile) {
    const Ahead& ahead = tile.ahead;
    Place place{tile.a, tile.b, ahead.b};
    Index steps = tile.steps;
    // Lower tiles are those at an edge, and too few to matter.
    if constexpr (kIsFloat<Step> && kPrefetches && kGroups == tile_height<Step>(kVectors)) {
      if (__builtin_expect(ahead.steps != 0, 0)) {
#pragma GCC unroll 1
        for (Index row = 0; row < kGroups; ++row) {
          prefetch_to_l2(tile.a + ahead.a_offset + row * tile.a_row, ahead.a_lines);
          prefetch_to_l2(tile.c + row * tile.c_row, ahead.c_lines);
          add_steps(tile, place, ahead.steps);
        }
        steps -= kGroups * ahead.steps;
      }
    }
    add_steps(tile, place, steps);
  }

  POLYISA_INLINE void add_in_place(const Tile<Sum>& tile) {
    const char *a = tile.a, *b = tile.b;
    char* copy = tile.b_copy;
    const Offsets<kGroups> rows(tile.a_row);
    const Offsets<kVectors> vectors(kStepBytesOfB<Step>);
    const Index a_step = tile.a_step, b_step = tile.b_step;
    const Index copy_vector = tile.b_vector, last_columns = tile.last_columns;
    const bool is_in_memory = tile.b_is_in_memory;
    Index steps = tile.steps;
    do {
      const OfB last = load_some<kLanes>(as_pointer<Sum>(b) + kLast * kLanes, last_columns);
      if (__builtin_expect(is_in_memory, 0)) {
#pragma GCC unroll 16
        for (Index i = 0; i < kVectors * kStepBytesOfB<Step>; i += kLine) {
          __builtin_prefetch(b + 2 * larger(kVectors * kStepBytesOfB<Step>, kLine) + i, 0, 2);
        }
      }
      if (__builtin_expect(copy != nullptr, 0)) {
#pragma GCC unroll 16
        for (int v = 0; v < kVectors; ++v) {
          simd::store(as_pointer<Sum>(copy + v * copy_vector),
                      v < kLast ? Step::load_b(b + vectors.of[v]) : last);
        }
        copy += kStepBytesOfB<Step>;
      }
      step(a, rows, b, vectors, last);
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
  // Lesser tiles are bound by their loads already.
  static constexpr bool kPrefetches =
      kVectors > 1 && kVectors <= 4 && kGroups* Step::kHeight* kVectors >= 8;

  struct Place {
    const char *a, *b, *ahead;
  };

  // Holds whichever operand takes the fewer registers. The last vector of b is loaded already.
  POLYISA_INLINE void step(const char* a, const Offsets<kGroups>& rows, const char* b,
                           const Offsets<kVectors>& vectors, const OfB& last) {
    decltype(Step::load_a(nullptr)) of_a[kGroups];
    OfB of_b[kVectors];
#pragma GCC unroll 32
    for (int i = 0; i < kGroups * kVectors; ++i) {
      constexpr bool kHoldsA = kGroups < kVectors;
      const int r = kHoldsA ? i % kGroups : i / kVectors;
      const int v = kLast - (kHoldsA ? i / kGroups : i % kVectors);
      if (v == kLast) of_a[r] = Step::load_a(a + rows.of[r]);
      if (r == 0) of_b[v] = v == kLast ? last : Step::load_b(b + vectors.of[v]);
      if constexpr (kIsFloat<Step> && kHoldsA && kGroups > 1) {
        if (r == 0) of_b[v] = simd::opaque(of_b[v]);  // One load, not one for each use.
      }
      sums[r][v] = Step::multiply_add(sums[r][v], of_a[r], of_b[v]);
    }
  }

  POLYISA_INLINE void add_steps(const Tile<Sum>& tile, Place& place, Index steps) {
    const Offsets<kGroups> rows(tile.a_row);
    const Offsets<kVectors> vectors(tile.b_vector);
    const Index a_step = kIsFloat<Step> ? tile.a_step : kStepBytesOfA<Step>;
    const Index b_step = kIsFloat<Step> ? tile.b_step : kStepBytesOfB<Step>;
    const Index ahead_step = tile.ahead.b_step;
    const char* const end = place.b + steps * b_step;
    do {
      step(place.a, rows, place.b, vectors, Step::load_b(place.b + vectors.of[kLast]));
      if constexpr (kPrefetches) {
        __builtin_prefetch(place.ahead);
        advance(place.ahead, ahead_step);
      }
      advance(place.a, a_step);
      advance(place.b, b_step);
    } while (place.b != end);
  }

  POLYISA_INLINE typename Step::Sums& at(int i) { return sums[i / kVectors][i % kVectors]; }

  POLYISA_INLINE static Row load_last(const Sum* values, Index count) {
    return simd::kHasMaskedMemory ? load_some<kLanes>(values, count) : simd::load<kLanes>(values);
  }
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TILE_H_
