// Runs the register tile over a block's terms, and prefetches or packs on the way.

#ifndef POLYOPS_GEMM_TUNED_TILE_LOOPS_H_
#define POLYOPS_GEMM_TUNED_TILE_LOOPS_H_

#include "tile.h"
#include "tile_work.h"
#include "winograd.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// The most rows of a tile so wide, or 0 if there is no such tile.
template <class Step>
constexpr Index tile_height(Index vectors) {
  if (kKeepsNarrow<Step> && vectors > 2) return vectors <= 4 ? 2 : 0;
  if (kIsWinograd<Step> && vectors > 2) return 0;  // It never has just a few rows.
  // With 16 registers, the wider tiles fit only by holding a and taking b in turn.
  const Index holding_a = (kRegisters - 1) / (vectors + 1);
  // These widths only spare a row or two of floats another pass through b.
  if (vectors > 4 && vectors < kMostVectors) return kIsFloat<Step> ? smaller(holding_a, 2) : 0;
  return kRegisters == 16 && Step::kIsFused && vectors == 4 ? holding_a
                                                            : rows_that_fit<Step>(vectors);
}

template <class Step, int kGroups, int kVectors>
class TileLoops {
 public:
  using Sum = typename Step::Sum;

  // Without masks, it takes c and the starts in whole vectors.
  static void run(Tile<Sum>& tile, Index count) {
    do {
      Sums sums;
      const Columns<Edge::kPadded> columns{tile.columns};
      sums.start(columns, tile.start);
      if constexpr (kIsFloat<Step>) {
        // Or each of the loops would have its own code to copy the starts into the sums.
#pragma GCC unroll 32
        for (int i = 0; i < kGroups * kVectors; ++i) sums.at(i) = simd::opaque(sums.at(i));
        tile.b_is_plain ? add_plain(sums, tile) : add_in_place(sums, tile);
        scale_sums(sums, tile, columns);
      } else {
        add_plain(sums, tile);
      }
      sums.store(columns, tile.c, tile.c_row);
      if (kIsFloat<Step> && __builtin_expect(tile.walks_rows, 0)) {
        tile.b += kVectors * tile.b_vector;
        tile.c += kVectors * kStepBytesOfB<Step>;
        if (tile.start) tile.start += kVectors * Step::kColumns;
      } else {
        tile.a += kGroups * tile.a_row;
        tile.c += kGroups * Step::kHeight * tile.c_row;
        tile.ahead.b += tile.ahead.b_vector;
      }
      forget_loads();  // Or the compiler would unswitch this loop into many copies.
    } while (--count != 0);
  }

 private:
  using Sums = RegisterTile<Step, kGroups, kVectors>;
  template <Edge kEdge>
  using Columns = TileColumns<Sum, Step::kColumns, kVectors, kEdge>;

  // Lesser tiles are bound by their loads already, and Winograd's b has just been written.
  static constexpr bool kPrefetches =
      !kIsWinograd<Step> && kVectors > 1 && kVectors <= 4 && kGroups* Step::kHeight* kVectors >= 8;

  // Wider tiles hold all the rows of their product, so no other would read the copy.
  static constexpr bool kCopies = kVectors <= 4;

  struct Place {
    Lines<kGroups> a;
    StreamsOfB<Step, kVectors> b;
    const char* ahead;
  };

  // Its last vector may be slow to load, so that is done once. The others follow in falling order:
  // a prefetcher loses track of any order but rising or falling.
  struct RowInPlace {
    POLYISA_INLINE typename Sums::Row load(int v) const {
      return v < kVectors - 1 ? Step::load_b(row + v * kStepBytesOfB<Step>) : last;
    }

    const char* row;
    typename Sums::Row last;
  };

  POLYISA_INLINE static void add_plain(Sums& sums, const Tile<Sum>& tile) {
    const Ahead& ahead = tile.ahead;
    Place place{{tile.a, tile.a_row}, {{tile.b, tile.b_vector}}, ahead.b};
    Index steps = tile.steps;
    // Lower tiles are those at an edge, and too few to matter.
    if constexpr (kIsFloat<Step> && !kIsRareTarget && kPrefetches &&
                  kGroups == tile_height<Step>(kVectors)) {
      if (__builtin_expect(ahead.steps != 0, 0)) {
#pragma GCC unroll 1
        for (Index row = 0; row < kGroups; ++row) {
          prefetch_to_l2(tile.a + ahead.a_offset + row * tile.a_row, ahead.a_lines);
          prefetch_to_l2(tile.c + row * tile.c_row, ahead.c_lines);
          add_steps(sums, tile, place, ahead.steps);
        }
        steps -= kGroups * ahead.steps;
      }
    }
    if constexpr (kIsWinograd<Step> && kGroups * kVectors == 8) {
      // Its step fills the front of the core, which has no room for the instructions of a loop.
      static_assert(Lines<kGroups>::kPointers == 1 && Lines<kVectors>::kPointers == 1);
      for (; steps > 4; steps = held(steps - 4)) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
          sums.step(place.a, place.b);
          place.a.first[0] += kStepBytesOfA<Step>;
          place.b.first[0] += kStepBytesOfB<Step>;
        }
      }
    }
    add_steps(sums, tile, place, steps);
    if constexpr (kIsWinograd<Step>) {
#pragma GCC unroll 8
      for (int r = 0; r < kGroups; ++r) {
        const auto term = Step::load_row_term(place.a.at(r));
#pragma GCC unroll 2
        for (auto& sum : sums.sums[r]) sum = sum + term;
      }
    }
  }

  POLYISA_INLINE static void add_steps(Sums& sums, const Tile<Sum>& tile, Place& place,
                                       Index steps) {
    const Index a_step = kIsFloat<Step> ? tile.a_step : kStepBytesOfA<Step>;
    const Index b_step = kIsFloat<Step> ? tile.b_step : kStepBytesOfB<Step>;
    const Index ahead_step = tile.ahead.b_step;
    const char* const end = place.b.at(0) + steps * b_step;
    do {
      sums.step(place.a, place.b);
      if constexpr (kPrefetches) {
        __builtin_prefetch(place.ahead);
        advance(place.ahead, ahead_step);
      }
      place.a.move(a_step);
      place.b.move(b_step);
    } while (place.b.at(0) != end);
  }

  POLYISA_INLINE static void add_in_place(Sums& sums, const Tile<Sum>& tile) {
    Lines<kGroups> a(tile.a, tile.a_row);
    const char* b = tile.b;
    char* copy = tile.b_copy;
    Columns<Edge::kPartial> columns{tile.columns};
    const Index a_step = tile.a_step, b_step = tile.b_step, copy_vector = tile.b_vector;
    bool is_in_memory = !kIsRareTarget && tile.b_is_in_memory;
    Index steps = tile.steps;
    do {
      if (kIsRareTarget) columns.n = held(columns.n);  // Or each count would get its own loop.
      if constexpr (simd::kHasMaskedMemory) {  // Nor would copies of this loop be any quicker.
        is_in_memory = held(is_in_memory);
        if (kCopies) copy = held(copy);
      }
      const RowInPlace row{b, columns.load(b, kVectors - 1)};
      if (__builtin_expect(is_in_memory, 0)) {
#pragma GCC unroll 16
        for (Index i = 0; i < kVectors * kStepBytesOfB<Step>; i += kLine) {
          __builtin_prefetch(b + 2 * larger(kVectors * kStepBytesOfB<Step>, kLine) + i, 0, 2);
        }
      }
      if (kCopies && __builtin_expect(copy != nullptr, 0)) {
#pragma GCC unroll 16
        for (int v = 0; v < kVectors; ++v)
          simd::store(as_pointer<Sum>(copy + v * copy_vector), row.load(v));
        copy += kStepBytesOfB<Step>;
      }
      sums.template step</*kStartsFromLast=*/true>(a, row);
      a.move(a_step);
      advance(b, b_step);
    } while (--steps != 0);
  }
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TILE_LOOPS_H_
