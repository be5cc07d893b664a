// Brings the operands of a block into the form that tiles read, in the scratch memory if need be.

#ifndef POLYOPS_GEMM_TUNED_OPERANDS_H_
#define POLYOPS_GEMM_TUNED_OPERANDS_H_

#include "../parts.h"
#include "blocking.h"
#include "weights.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

struct Block {
  Span terms, rows, columns;
};

// Packed columns of b.
struct Streams {
  const char* data;
  Index stride;
  const int32_t* column_sums;  // For cached integers.
};

// Some rows of a. Strides are in bytes.
struct Strip {
  const char* data;
  Index group, step;
  const int32_t* row_terms;  // What the zero point of b takes from each row, or null.
};

template <class Step>
class Operands {
 public:
  using Sum = typename Step::Sum;
  using Packed = PackedFor<Step>;

  POLYISA_INLINE Operands(const Product& p, const Blocking& blocking, const char* weights)
      : p_(p), blocking_(blocking), weights_(weights) {
    const Index rows = round_up(smaller(blocking.height + kMostRows, p.m), Step::kHeight);
    const Index row_term = kIsWinograd<Step> ? 4 : 0;
    a_stride_ = packed_stride(round_up(blocking.depth, kSpan<typename Step::Dot>) * Step::kHeight *
                                  Index{sizeof(typename Step::A)} +
                              row_term);
    b_stride_ = stream_bytes<Packed>(blocking.depth);
    b_at_ = blocking.packs_a ? rows / Step::kHeight * a_stride_ : 0;
    const bool packs_b = blocking.b == SourceOfB::kPacked;
    const Index vectors = divide_up(blocking.width, Step::kColumns);
    wide_at_ = b_at_ + (packs_b ? vectors * b_stride_ : 0);
    starts_at_ = wide_at_ + (kIsWinograd<Step> ? vectors * stream_bytes<Step>(p.k) : 0);
    using A = typename Step::A;
    a_zero_ = kPacksCentred<A> ? 0 : recoding<A>(p.a_type, p.a_zero_point).zero_point;
    b_zero_ = recoding<typename Step::B>(p.b_type, p.b_zero_point).zero_point;
    row_terms_at_ =
        starts_at_ + (a_zero_ || kIsWinograd<Step> ? round_up(4 * blocking.width, kLine) : 0);
    scratch_bytes_ = row_terms_at_ + (b_zero_ ? round_up(4 * rows, kLine) : 0);
  }

  POLYISA_INLINE Index scratch_bytes() const { return scratch_bytes_; }

  // Contiguous floats are left for the first tiles to pack as they go, if at all. Tiles that take
  // pairs do not pack.
  POLYISA_INLINE bool leaves_b_in_place() const {
    if (kHasPairedTile<Step> && blocking_.takes_pairs) return blocking_.b == SourceOfB::kInPlace;
    return kIsFloat<Step> && !weights_ && p_.b.column == sizeof(Sum);
  }

  POLYISA_INLINE char* packed_b(const Part& part) const { return part.scratch + b_at_; }

  POLYISA_INLINE Streams cached_b(const Item& item, Index term, Index column) const {
    const WeightsLayout<Packed> layout(p_);
    const char* matrix = weights_ + item.b_index * layout.bytes;
    return {matrix + column / Step::kColumns * layout.stream +
                term / Packed::kDepth * kStepBytesOfB<Packed>,
            layout.stream, as_pointer<int32_t>(matrix + layout.sums) + column};
  }

  POLYISA_INLINE Streams prepare_b(const Part& part, const Block& block) const {
    if (weights_) return cached_b(part.item, block.terms.begin, block.columns.begin);
    if (!leaves_b_in_place()) {
      pack_b<Packed>(from(part.item.b, block.terms.begin, block.columns.begin),
                     block.terms.length(), block.columns.length(), p_.b_type, packed_b(part),
                     b_stride_);
    }
    return {packed_b(part), b_stride_, nullptr};
  }

  // The sums start from the bias and, for integers, from what the zero point of a takes away.
  POLYISA_INLINE const Sum* column_starts(const Part& part, const Block& block,
                                          const Streams& streams) const {
    const Sum* bias = p_.bias && block.terms.begin == 0
                          ? as_pointer<Sum>(p_.bias) + block.columns.begin
                          : nullptr;
    if constexpr (!kIsFloat<Step> && !kPacksCentred<typename Step::A>) {
      if (a_zero_ == 0) return bias;
      constexpr size_t kLanes = Step::kColumns;
      const Index width = block.columns.length();
      int32_t* starts = as_pointer<int32_t>(part.scratch + starts_at_);
      const int32_t* sums = streams.column_sums ? streams.column_sums : starts;
      if (sums == starts) sum_columns<Packed>(streams.data, streams.stride, p_.k, width, starts);
      for (Index i = 0; i < width; i += Step::kColumns) {
        auto values = simd::load<kLanes>(sums + i) * -a_zero_;
        if (bias) values = values + load_some<kLanes>(bias + i, smaller(width - i, kLanes));
        simd::store(starts + i, values);
      }
      return starts;
    }
    return bias;
  }

  // Replaces both with what WinogradStep needs.
  POLYISA_INLINE void widen_b(const Part& part, Index width, Streams& b, const Sum*& starts) const {
    constexpr Index kLanes = Step::kColumns;
    const Index stride = stream_bytes<Step>(p_.k);
    char* const wide = part.scratch + wide_at_;
    Sum* const new_starts = as_pointer<Sum>(part.scratch + starts_at_);
    for (Index i = 0; i < width; i += kLanes) {
      const auto terms =
          Step::widen(b.data + i / kLanes * b.stride, p_.k, wide + i / kLanes * stride);
      const auto start =
          starts ? load_some<kLanes>(starts + i, smaller(width - i, kLanes)) : Vec<Sum>{};
      simd::store(new_starts + i, start - terms);
    }
    b = {wide, stride, nullptr};
    starts = new_starts;
  }

  // The first block of columns packs the rows, and the others find them there.
  POLYISA_INLINE Strip prepare_a(const Part& part, const Block& block, Span rows) const {
    const Input source = from(part.item.a, rows.begin, block.terms.begin);
    const Index slot = blocking_.is_one_block_wide ? 0 : rows.begin - block.rows.begin;
    char* packed = blocking_.packs_a ? part.scratch + slot / Step::kHeight * a_stride_ : nullptr;
    uint32_t* terms = !kIsFloat<Step> && b_zero_
                          ? as_pointer<uint32_t>(part.scratch + row_terms_at_) + slot
                          : nullptr;
    if (block.columns.begin == part.columns.begin && (packed || terms)) {
      pack_lines<typename Step::A, Step::kHeight>(source, rows.length(), block.terms.length(),
                                                  p_.a_type, p_.a_zero_point, packed, a_stride_,
                                                  terms);
      for (Index i = 0; terms && i < rows.length(); ++i) {
        terms[i] *= static_cast<uint32_t>(-b_zero_);
      }
      if constexpr (kIsWinograd<Step>) {
        for (Index i = 0; i < rows.length(); ++i)
          Step::append_row_term(packed + i * a_stride_, divide_up(p_.k, Step::kDepth));
      }
    }
    const auto* row_terms = reinterpret_cast<const int32_t*>(terms);
    if (packed) return {packed, a_stride_, kStepBytesOfA<Step>, row_terms};
    return {source.data, source.row, source.column * Step::kDepth, row_terms};
  }

 private:
  const Product& p_;
  const Blocking& blocking_;
  const char* weights_;
  Index a_stride_, b_stride_;
  int32_t a_zero_, b_zero_;  // As they are after packing.
  Index b_at_, wide_at_, starts_at_, row_terms_at_,
      scratch_bytes_;  // Places in the scratch memory.
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_OPERANDS_H_
