// The blocked product: packs blocks of b and strips of a, and covers them with tiles.

#ifndef POLYOPS_GEMM_TUNED_BLOCKED_H_
#define POLYOPS_GEMM_TUNED_BLOCKED_H_

#include "../parts.h"
#include "blocking.h"
#include "panel.h"
#include "weights.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Packed columns of b.
struct Streams {
  const char* data;
  Index stride;
  const int32_t* column_sums;  // For integers.
};

template <class Step>
class Blocked {
 public:
  // It covers the first n columns of c.
  POLYISA_INLINE Blocked(const Product& p, Index n, const char* weights)
      : p_(p),
        n_(n),
        weights_(weights),
        blocking_(choose_blocking<Step>(p, n, weights != nullptr)) {
    const Index rows = round_up(smaller(blocking_.height + kMostRows, p.m), Step::kHeight);
    a_stride_ = packed_stride(round_up(blocking_.depth, kSpan<typename Step::Dot>) * Step::kHeight *
                              Index{sizeof(typename Step::A)});
    b_stride_ = stream_bytes<Step>(blocking_.depth);
    b_at_ = blocking_.packs_a ? rows / Step::kHeight * a_stride_ : 0;
    const bool packs_b = blocking_.b == SourceOfB::kPacked;
    starts_at_ = b_at_ + (packs_b ? divide_up(blocking_.width, Step::kColumns) * b_stride_ : 0);
    a_zero_ = recoding<typename Step::A>(p.a_type, p.a_zero_point).zero_point;
    b_zero_ = recoding<typename Step::B>(p.b_type, p.b_zero_point).zero_point;
    row_terms_at_ = starts_at_ + (a_zero_ ? round_up(4 * blocking_.width, kLine) : 0);
    scratch_bytes_ = row_terms_at_ + (b_zero_ ? round_up(4 * rows, kLine) : 0);
  }

  POLYISA_INLINE bool run() const {
    // Reading b takes as long as a few rows do.
    const double steps =
        static_cast<double>(p_.m + 4) *
        static_cast<double>(divide_up(n_, Step::kColumns) * divide_up(p_.k, Step::kDepth));
    return run_in_parts(
        p_, {p_.m, n_, TileKernels<Step>::height_of(blocking_.vectors),
             blocking_.vectors * Step::kColumns, steps, scratch_bytes_, run_part, this});
  }

 private:
  using Sum = typename Step::Sum;
  static constexpr Index kSumSize = sizeof(Sum), kVectorBytes = Step::kColumns * kSumSize;

  struct Block {
    Span terms, rows, columns;
    bool is_first;  // Of those that share its rows and terms.
  };

  static void run_part(const void* plan, const Part& part) {
    const Blocked& self = *static_cast<const Blocked*>(plan);
    const Blocking& blocking = self.blocking_;
    const Index k = self.p_.k;
    const Index height = blocking.width < self.n_ ? blocking.height : self.p_.m;
    for (Index term = 0; term < k; term += blocking.depth) {
      for (Index row = part.rows.begin; row < part.rows.end; row += height) {
        for (Index column = part.columns.begin; column < part.columns.end;
             column += blocking.width) {
          self.run_block(part, {{term, smaller(term + blocking.depth, k)},
                                {row, smaller(row + height, part.rows.end)},
                                {column, smaller(column + blocking.width, part.columns.end)},
                                column == part.columns.begin});
        }
      }
    }
  }

  POLYISA_INLINE void run_block(const Part& part, const Block& block) const {
    const Index depth = block.terms.end - block.terms.begin;
    const Index width = block.columns.end - block.columns.begin;
    Tile<Sum> tile = tile_for<Step>(p_, block.terms);
    const Input source = from(part.item.b, block.terms.begin, block.columns.begin);
    char* const packed = part.scratch + b_at_;
    Streams streams{packed, b_stride_, nullptr};
    bool is_packed = true;
    if (blocking_.b == SourceOfB::kCached) {
      streams = cached_streams(part.item, block.terms.begin, block.columns.begin);
    } else if (kIsFloat<Step> && source.column == kSumSize) {
      is_packed = false;  // The first tiles pack it as they go, if at all.
    } else {
      pack_b<Step>(source, depth, width, p_.b_type, packed, b_stride_);
    }
    const Sum* starts = column_starts(part, block, streams);
    tile.b_step = source.row;
    tile.c_is_far = blocking_.c_is_far;
    tile.b_vector = streams.stride;
    const bool is_one_strip = block.rows.end - block.rows.begin < blocking_.strip + kMostRows;

    for (Index row = block.rows.begin, rows; row < block.rows.end; row += rows, is_packed = true) {
      const bool walks_rows = blocking_.walks_rows && is_packed;
      const Index strip = walks_rows ? kStrip : blocking_.strip;
      rows = block.rows.end - row < strip + kMostRows ? block.rows.end - row : strip;
      const Rows a = prepare_strip(part, block, {row, row + rows});
      tile.a_row = a.group;
      tile.a_step = a.step;
      Index column = 0;
      if (kIsFloat<Step> && walks_rows) {
        tile.a = a.data;
        tile.b = streams.data;
        tile.start = starts;
        column = run_band<Step>(tile, from(part.item.c, row, block.columns.begin), rows, width,
                                blocking_.vectors);
      }
      for (Index columns; column < width; column += columns) {
        const Index vector = column / Step::kColumns, first = block.columns.begin + column;
        const Index vectors =
            next_width<Step>(divide_up(width - column, Step::kColumns), blocking_.vectors);
        columns = smaller(width - column, vectors * Step::kColumns);
        // What only one strip reads can take the place of the columns before it.
        const Index offset = !is_packed && is_one_strip ? 0 : vector * streams.stride;
        tile.a = a.data;
        tile.in_place = !is_packed;
        tile.b = is_packed ? streams.data + offset : source.data + vector * kVectorBytes;
        tile.b_copy = !is_packed && blocking_.b == SourceOfB::kPacked ? packed + offset : nullptr;
        tile.is_far = blocking_.b_is_in_memory;
        tile.start = starts ? starts + column : nullptr;
        tile.ahead = a.data;
        tile.ahead_step = tile.ahead_vector = 0;
        const bool next_is_new =
            column + columns < width ? row == block.rows.begin : row + rows == block.rows.end;
        if (blocking_.b_is_beyond_l2 && next_is_new) {
          prefetch_after(part, block, first + columns, tile);
        }
        run_panel<Step>(p_, tile, {from(part.item.c, row, first), rows, columns, first, a.terms});
      }
    }
  }

  POLYISA_INLINE Streams cached_streams(const Item& item, Index term, Index column) const {
    const WeightsLayout<Step> layout(p_);
    const char* matrix = weights_ + item.b_index * layout.bytes;
    return {matrix + column / Step::kColumns * layout.stream +
                term / Step::kDepth * kStepBytesOfB<Step>,
            layout.stream, as_pointer<int32_t>(matrix + layout.sums) + column};
  }

  // Has the tiles prefetch the columns of b that will be read for the first time next.
  POLYISA_INLINE void prefetch_after(const Part& part, const Block& block, Index column,
                                     Tile<Sum>& tile) const {
    const bool wraps = column == part.columns.end;
    const Index term = wraps ? block.terms.end : block.terms.begin;
    if (term == p_.k) return;
    if (wraps) column = part.columns.begin;
    if (blocking_.b == SourceOfB::kCached) {
      const Streams next = cached_streams(part.item, term, column);
      tile.ahead = next.data;
      tile.ahead_vector = next.stride;
      tile.ahead_step = kStepBytesOfB<Step>;
    } else if (kIsFloat<Step> && part.item.b.column == kSumSize) {
      tile.ahead = from(part.item.b, term, column).data;
      tile.ahead_vector = kVectorBytes;
      tile.ahead_step = part.item.b.row;
    }
  }

  // The sums start from the bias and, for integers, from what the zero point of a takes away.
  POLYISA_INLINE const Sum* column_starts(const Part& part, const Block& block,
                                          const Streams& streams) const {
    const Sum* bias = p_.bias && block.terms.begin == 0
                          ? as_pointer<Sum>(p_.bias) + block.columns.begin
                          : nullptr;
    if constexpr (!kIsFloat<Step>) {
      if (a_zero_ == 0) return bias;
      constexpr size_t kLanes = Step::kColumns;
      const Index width = block.columns.end - block.columns.begin;
      int32_t* starts = as_pointer<int32_t>(part.scratch + starts_at_);
      const int32_t* sums = streams.column_sums ? streams.column_sums : starts;
      if (sums == starts) sum_columns<Step>(streams.data, streams.stride, p_.k, width, starts);
      for (Index i = 0; i < width; i += Step::kColumns) {
        auto values = simd::load<kLanes>(sums + i) * -a_zero_;
        if (bias) values = values + load_some<kLanes>(bias + i, smaller(width - i, kLanes));
        simd::store(starts + i, values);
      }
      return starts;
    }
    return bias;
  }

  struct Rows {
    const char* data;
    Index group, step;
    const int32_t* terms;  // What the zero point of b takes from each row, or null.
  };

  POLYISA_INLINE Rows prepare_strip(const Part& part, const Block& block, Span strip) const {
    const Input source = from(part.item.a, strip.begin, block.terms.begin);
    const Index slot = blocking_.width < n_ ? strip.begin - block.rows.begin : 0;
    const Index count = strip.end - strip.begin;
    char* packed = blocking_.packs_a ? part.scratch + slot / Step::kHeight * a_stride_ : nullptr;
    uint32_t* terms = !kIsFloat<Step> && b_zero_
                          ? as_pointer<uint32_t>(part.scratch + row_terms_at_) + slot
                          : nullptr;
    if (block.is_first && (packed || terms)) {
      pack_lines<typename Step::A, Step::kHeight>(source, count,
                                                  block.terms.end - block.terms.begin, p_.a_type,
                                                  p_.a_zero_point, packed, a_stride_, terms);
      for (Index i = 0; terms && i < count; ++i) terms[i] *= static_cast<uint32_t>(-b_zero_);
    }
    const auto* row_terms = reinterpret_cast<const int32_t*>(terms);
    if (packed) return {packed, a_stride_, kStepBytesOfA<Step>, row_terms};
    return {source.data, source.row, source.column, row_terms};
  }

  const Product& p_;
  Index n_;
  const char* weights_;
  Blocking blocking_;
  Index a_stride_, b_stride_;
  int32_t a_zero_, b_zero_;                                // As they are after packing.
  Index b_at_, starts_at_, row_terms_at_, scratch_bytes_;  // Places in the scratch memory.
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_BLOCKED_H_
