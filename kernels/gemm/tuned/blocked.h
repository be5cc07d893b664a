// The blocked product: packs blocks of b and strips of a, and covers them with tiles.

#ifndef POLYOPS_GEMM_TUNED_BLOCKED_H_
#define POLYOPS_GEMM_TUNED_BLOCKED_H_

#include "../parts.h"
#include "blocking.h"
#include "finish.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Packed columns of b.
struct Streams {
  const char* data;
  Index stride;
  const int32_t* column_sums;  // For integers.
};

// A whole b as the cache keeps it: the streams, then the sums of the columns.
template <class Step>
struct WeightsLayout {
  POLYISA_INLINE explicit WeightsLayout(const Product& p)
      : stream(stream_bytes<Step>(p.k)),
        sums(divide_up(p.n, Step::kColumns) * stream),
        bytes(sums + (kIsFloat<Step> ? 0 : round_up(4 * p.n, kLine))) {}
  Index stream, sums, bytes;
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
    return run_in_parts(p_, {p_.m, n_, blocking_.rows, blocking_.vectors * Step::kColumns, steps,
                             scratch_bytes_, run_part, this});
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
    Tile<Sum> tile;
    tile.steps = divide_up(depth, Step::kDepth);
    tile.alpha = static_cast<Sum>(p_.alpha);
    tile.beta = block.terms.begin == 0 ? static_cast<Sum>(p_.beta) : 1;
    tile.clamp = p_.clamp && block.terms.end == p_.k;
    tile.low = static_cast<Sum>(p_.low);
    tile.high = static_cast<Sum>(p_.high);

    const Input source = from(part.item.b, block.terms.begin, block.columns.begin);
    char* const packed = part.scratch + b_at_;
    Streams streams{packed, b_stride_, nullptr};
    // The first row of tiles packs b as it goes, where b has the layout for that.
    bool reads_source = kIsFloat<Step> && source.column == kSumSize;
    if (blocking_.b == SourceOfB::kCached) {
      streams = cached_streams(part.item, block.terms.begin, block.columns.begin);
      reads_source = false;
    } else if (!reads_source) {
      pack_b<Step>(source, depth, width, p_.b_type, packed, b_stride_);
    }
    const Sum* starts = column_starts(part, block, streams);
    tile.b_step = source.row;
    tile.b_copy_vector = b_stride_;
    tile.b_vector = streams.stride;
    Ahead ahead = next_block(part, block);

    Rows a{};
    for (Index row = block.rows.begin, strip_end = row; row < block.rows.end;) {
      if (row == strip_end) {
        strip_end = block.rows.end - row < kStrip + kMostRows ? block.rows.end : row + kStrip;
        a = prepare_strip(part, block, {row, strip_end});
        tile.a_row = a.group;
        tile.a_step = a.step;
      }
      const Index rows = next_height(strip_end - row);
      tile.a = a.data;
      tile.in_place = reads_source;
      const bool copies = reads_source && blocking_.b == SourceOfB::kPacked;
      for (Index vector = 0, left = divide_up(width, Step::kColumns); left > 0;) {
        const Index vectors = next_width(left);
        const Index column = vector * Step::kColumns;
        const Index columns = smaller(width - column, vectors * Step::kColumns);
        tile.b = reads_source ? source.data + vector * kVectorBytes
                              : streams.data + vector * streams.stride;
        tile.b_copy = copies ? packed + vector * b_stride_ : nullptr;
        tile.start = starts ? starts + column : nullptr;
        tile.last_columns = columns - (vectors - 1) * Step::kColumns;
        const bool prefetches = ahead.vectors > 0 && !reads_source && row >= ahead.from_row;
        tile.ahead = prefetches ? ahead.data : tile.a;
        tile.ahead_step = prefetches ? ahead.step : 0;
        if (prefetches) {
          ahead.data += ahead.vector;
          --ahead.vectors;
        }
        run_one(tile, rows, vectors, columns, from(part.item.c, row, block.columns.begin + column),
                block.columns.begin + column, a.terms);
        vector += vectors;
        left -= vectors;
      }
      if (copies) reads_source = false;
      row += rows;
      a.data += rows / Step::kHeight * a.group;
      if (a.terms) a.terms += rows;
    }
  }

  // The last two tiles share what is left, since a very small one would be slow.
  POLYISA_INLINE Index next_height(Index left) const {
    if (left >= 2 * blocking_.rows) return blocking_.rows;
    return left <= blocking_.rows ? left : round_up(divide_up(left, 2), Step::kHeight);
  }

  POLYISA_INLINE Index next_width(Index left) const {
    const Index widest = left >= blocking_.vectors ? blocking_.vectors : smaller(left, 4);
    return left == widest + 1 && (widest == 3 || widest == 4) ? widest - 1 : widest;
  }

  POLYISA_INLINE Streams cached_streams(const Item& item, Index term, Index column) const {
    const WeightsLayout<Step> layout(p_);
    const char* matrix = weights_ + item.b_index * layout.bytes;
    return {matrix + column / Step::kColumns * layout.stream +
                term / Step::kDepth * kStepBytesOfB<Step>,
            layout.stream, as_pointer<int32_t>(matrix + layout.sums) + column};
  }

  // The next block of b, which the last tiles of this one prefetch, a vector of columns each.
  struct Ahead {
    const char* data;
    Index vector, step;
    Index vectors;
    Index from_row;
  };

  POLYISA_INLINE Ahead next_block(const Part& part, const Block& block) const {
    const bool wraps = block.columns.end == part.columns.end;
    const Index term = wraps ? block.terms.end : block.terms.begin;
    if (term == p_.k) return {};
    const Index column = wraps ? part.columns.begin : block.columns.end;
    const Index vectors =
        divide_up(smaller(part.columns.end - column, blocking_.width), Step::kColumns);
    const Index from_row = block.rows.end - 2 * blocking_.vectors * blocking_.rows;
    if (blocking_.b == SourceOfB::kCached) {
      const Streams next = cached_streams(part.item, term, column);
      return {next.data, next.stride, kStepBytesOfB<Step>, vectors, from_row};
    }
    const Input next = from(part.item.b, term, column);
    if (!kIsFloat<Step> || next.column != kSumSize) return {};
    return {next.data, kVectorBytes, next.row, vectors, from_row};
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

  POLYISA_INLINE void run_one(Tile<Sum>& tile, Index rows, Index vectors, Index columns,
                              const Output& c, Index column, const int32_t* row_terms) const {
    const auto kernel = TileKernels<Step>::of(rows, vectors);
    const bool is_final = kIsFloat<Step> || (p_.c_type == Type::kI32 && !p_.clamp && !row_terms);
    const bool fits = (simd::kHasMaskedMemory || tile.last_columns == Step::kColumns) &&
                      rows % Step::kHeight == 0;
    if (is_final && fits && c.column == kSumSize) {
      tile.c = c.data;
      tile.c_row = c.row;
      return kernel(tile);
    }
    alignas(64) char sums[kRegisters * kVectorBytes];
    const Index row_bytes = vectors * kVectorBytes;
    tile.c = sums;
    tile.c_row = row_bytes;
    if constexpr (kIsFloat<Step>) {
      if (tile.beta != 0)
        copy_to_rows<Sum>({c.data, c.row, c.column}, rows, columns, sums, row_bytes);
      kernel(tile);
      copy_from_rows<Sum>(sums, row_bytes, rows, columns, c);
    } else {
      kernel(tile);
      const RawSums raw{sums, row_bytes, rows, columns, column, row_terms};
      const Index size = size_of(p_.c_type);
      const bool contiguous = c.column == size;
      finish(p_, raw, contiguous ? c.data : sums, contiguous ? c.row : row_bytes);
      if (!contiguous) copy_elements({sums, row_bytes, size}, c, rows, columns, size);
    }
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
