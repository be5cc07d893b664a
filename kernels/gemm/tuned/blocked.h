// The blocked product: covers blocks of b and strips of a with tiles.

#ifndef POLYOPS_GEMM_TUNED_BLOCKED_H_
#define POLYOPS_GEMM_TUNED_BLOCKED_H_

#include "operands.h"
#include "panel.h"
#include "staging.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

template <class Step>
class Blocked {
 public:
  // It covers the first n columns of c.
  POLYISA_INLINE Blocked(const Product& p, Index n, const char* weights)
      : p_(p),
        n_(n),
        blocking_(choose_blocking<Step>(p, n, weights != nullptr)),
        operands_(p, blocking_, weights),
        staging_(p) {}
  Blocked(const Blocked&) = delete;

  POLYISA_INLINE bool run() const {
    // Reading b takes as long as a few rows do.
    const double steps = static_cast<double>(p_.m + 4) *
                         static_cast<double>(divide_up(n_, Step::kColumns) *
                                             (divide_up(p_.k, Step::kDepth) + kStepsOfStoring));
    // Whole tiles of columns would leave the parts of a small product uneven.
    Work work{p_.m,
              n_,
              TileKernels<Step>::height_of(blocking_.vectors),
              2 * Step::kColumns,
              steps,
              operands_.scratch_bytes() + staging_.bytes(),
              run_part,
              this};
    // Each cut across the rows packs b once more.
    if (blocking_.b == SourceOfB::kPacked && !blocking_.packs_a) work.least_spare_rows *= 4;
    // Each cut across the columns shares a line of c in every row, which few terms cannot hide.
    if (kIsFloat<Step> && p_.k <= kFewTerms) work.least_spare_columns *= 64;
    return run_in_parts(p_, work);
  }

  // `c` begins with the part.
  [[gnu::noinline]] void cover(const Part& part, const Output& c) const {
    const Index k = p_.k;
    const Index height = blocking_.is_one_block_wide ? p_.m : blocking_.height;
    for (Index term = 0; term < k; term += blocking_.depth) {
      for (Index row = part.rows.begin; row < part.rows.end; row += height) {
        for (Index column = part.columns.begin; column < part.columns.end;
             column += blocking_.width) {
          run_block(part, from(c, row - part.rows.begin, column - part.columns.begin),
                    {{term, smaller(term + blocking_.depth, k)},
                     {row, smaller(row + height, part.rows.end)},
                     {column, smaller(column + blocking_.width, part.columns.end)}});
        }
      }
    }
  }

 private:
  using Sum = typename Step::Sum;

  static void run_part(const void* plan, const Part& part) {
    const Blocked& self = *static_cast<const Blocked*>(plan);
    if constexpr (kIsFloat<Step>) {
      if (self.staging_.bytes() != 0)
        return self.staging_.run(self, part, part.scratch + self.operands_.scratch_bytes());
    }
    self.cover(part, from(part.item.c, part.rows.begin, part.columns.begin));
  }

  // `c` begins with the block.
  POLYISA_INLINE void run_block(const Part& part, const Output& c, const Block& block) const {
    const Index width = block.columns.length();
    Streams b = operands_.prepare_b(part, block);
    const Sum* starts = operands_.column_starts(part, block, b);
    if constexpr (kIsWinograd<Step>) operands_.widen_b(part, width, b, starts);
    Tile<Sum> tile = tile_for<Step>(p_, block.terms);
    if constexpr (kHasPairedTile<Step>) {
      tile.takes_pairs = blocking_.takes_pairs && tile.steps > 1;
      tile.streams_a = blocking_.streams_a;
    }

    bool is_packed = !operands_.leaves_b_in_place();
    for (Span rows{0, block.rows.begin}; rows.end < block.rows.end;) {
      const bool walks_rows = kIsFloat<Step> && blocking_.walks_rows &&
                              (is_packed || blocking_.b == SourceOfB::kInPlace);
      const Index height = walks_rows ? kStrip : blocking_.strip;
      rows = {rows.end,
              block.rows.end - rows.end < height + kMostRows ? block.rows.end : rows.end + height};
      const Strip a = operands_.prepare_a(part, block, rows);
      tile.a_row = a.group;
      tile.a_step = a.step;
      const auto move_to = [&](Index column) {
        tile.a = a.data;
        read_packed<Step>(tile, b.data + column / Step::kColumns * b.stride, b.stride);
        tile.start = starts ? starts + column : nullptr;
        tile.ahead = {a.data, 0, 0, 0, 0, 0, 0};
      };
      Index column = 0;
      if (walks_rows) {
        move_to(0);
        if (!is_packed)
          read_whole_vectors<Step>(tile, from(part.item.b, block.terms.begin, block.columns.begin));
        column = run_band<Step>(tile, from(c, rows.begin - block.rows.begin, 0), rows.length(),
                                width, blocking_.vectors);
      }
      for (Index count; column < width; column += count) {
        const Index vectors =
            next_width<Step>(divide_up(width - column, Step::kColumns), blocking_.vectors);
        count = smaller(width - column, vectors * Step::kColumns);
        const Span columns{block.columns.begin + column, block.columns.begin + column + count};
        move_to(column);
        if (kIsFloat<Step> && !is_packed)
          read_in_place(part, block, {block.terms, rows, columns}, tile);
        if (kIsFloat<Step> && blocking_.c_is_far) prefetch_c(count, tile);
        if (kIsFloat<Step> && blocking_.a_is_far)
          prefetch_a(block, {block.terms, rows, columns}, tile);
        if (blocking_.prefetches_b) prefetch_b(part, block, {block.terms, rows, columns}, tile);
        run_panel<Step>(p_, tile,
                        {from(c, rows.begin - block.rows.begin, column), rows.length(), count,
                         columns.begin, a.row_terms});
      }
      is_packed = blocking_.b != SourceOfB::kInPlace;
    }
  }

  POLYISA_INLINE void read_in_place(const Part& part, const Block& block, const Block& panel,
                                    Tile<Sum>& tile) const {
    if (blocking_.b == SourceOfB::kPacked) {
      // What only one strip reads can take the place of the columns before it.
      const bool is_only_strip = panel.rows.end == block.rows.end;
      const Index vector = (panel.columns.begin - block.columns.begin) / Step::kColumns;
      tile.b_copy = operands_.packed_b(part) + (is_only_strip ? 0 : vector * tile.b_vector);
    }
    tile.b = from(part.item.b, panel.terms.begin, panel.columns.begin).data;
    tile.b_step = p_.b.row;
    tile.b_is_in_memory = blocking_.b_is_in_memory;
    tile.b_is_plain = !tile.b_copy && !tile.b_is_in_memory && tile.b_step != 0 &&
                      panel.columns.length() % Step::kColumns == 0;
    if (tile.b_is_plain) tile.b_vector = kStepBytesOfB<Step>;
  }

  POLYISA_INLINE static void prefetch_c(Index columns, Tile<Sum>& tile) {
    tile.ahead.steps = tile.steps / (kMostRows + 1);
    tile.ahead.c_lines = divide_up(columns * Index{sizeof(Sum)}, kLine) + 1;
  }

  // The panels of a strip share out the terms of the next strip.
  POLYISA_INLINE void prefetch_a(const Block& block, const Block& panel, Tile<Sum>& tile) const {
    const Index next = panel.rows.end < block.rows.end ? panel.rows.end : block.rows.begin;
    const Index bytes = tile.steps * tile.a_step, width = block.columns.length();
    tile.ahead.a_offset = (next - panel.rows.begin) * tile.a_row +
                          (panel.columns.begin - block.columns.begin) * bytes / width;
    tile.ahead.a_lines = divide_up(panel.columns.length() * bytes, width * kLine) + 1;
    tile.ahead.steps = tile.steps / (kMostRows + 1);
  }

  // The columns of b that will be read for the first time next.
  POLYISA_INLINE void prefetch_b(const Part& part, const Block& block, const Block& panel,
                                 Tile<Sum>& tile) const {
    if (kIsFloat<Step> && blocking_.b == SourceOfB::kInPlace) {
      tile.ahead.b = tile.b + 2 * panel.columns.length() * Index{sizeof(Sum)};
      tile.ahead.b_vector = kLine;
      tile.ahead.b_step = p_.b.row;
      return;
    }
    const bool next_is_new = panel.columns.end < block.columns.end
                                 ? panel.rows.begin == block.rows.begin
                                 : panel.rows.end == block.rows.end;
    const bool wraps = panel.columns.end == part.columns.end;
    const Index term = wraps ? block.terms.end : block.terms.begin;
    const Index column = wraps ? part.columns.begin : panel.columns.end;
    if (!next_is_new || term == p_.k) return;
    if (blocking_.b == SourceOfB::kCached) {
      const Streams next = operands_.cached_b(part.item, term, column);
      tile.ahead.b = next.data;
      tile.ahead.b_vector = next.stride;
      tile.ahead.b_step = kStepBytesOfB<Step>;
    } else if (operands_.leaves_b_in_place()) {
      tile.ahead.b = from(part.item.b, term, column).data;
      tile.ahead.b_vector = kStepBytesOfB<Step>;
      tile.ahead.b_step = p_.b.row;
    }
  }

  const Product& p_;
  Index n_;
  Blocking blocking_;
  Operands<Step> operands_;
  Staging<Step> staging_;
};

// Covers the first n columns of c. False if there is no scratch memory. It is cold so that the plan
// is compiled for size. There even `/ 2` is a slow instruction, so the plan avoids it.
template <class Step>
[[gnu::noinline, gnu::cold]] bool run_blocked(const Product& p, Index n, const Weights& weights) {
  if constexpr (kHasSevenBitStep<Step>) {
    // For a few rows, a search of short lines of b takes longer than it saves.
    const bool repays_search = p.m >= 2 * kMostRows || p.m * (p.b.column == 1 ? p.n : p.k) >= 256;
    if (weights.data ? weights.fit_seven_bits : repays_search && b_fits_seven_bits(p)) {
      return Blocked<SevenBitsOr<Step>>(p, n, weights.data).run();
    }
    if (repays_winograd(p.m, n, p.k)) return Blocked<WinogradOr<Step>>(p, n, weights.data).run();
  }
  return Blocked<Step>(p, n, weights.data).run();
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_BLOCKED_H_
