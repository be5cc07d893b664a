// Takes a tile of integer sums, still in the first cache, to their final form in c.

#ifndef POLYOPS_GEMM_TUNED_FINISH_H_
#define POLYOPS_GEMM_TUNED_FINISH_H_

#include "held.h"
#include "step.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// The formula of `requantised` in 32-bit lanes, for some columns. The result is i8, so u8 is
// moved down by 128 until the end.
template <size_t kLanes>
class Requantiser {
 public:
  using Sums = Vec<int32_t, kLanes>;
  using Bytes = Vec<int8_t, kLanes>;

  POLYISA_INLINE Requantiser(const Product& p, Index column, Index count) {
    const Sums shift = channels(p, p.exponent, column, count) - kHighestSmallExponent;
    multiplier_ = channels(p, p.multiplier, column, count);
    left_ = simd::max(shift, 0);
    right_ = left_ - shift;
    const int32_t lowered = p.c_type == Type::kU8 ? 128 : 0;
    addend_ = simd::broadcast<kLanes>(static_cast<int16_t>(1 + 2 * (p.c_zero_point - lowered)));
    low_ = simd::broadcast<kLanes>(static_cast<int8_t>(p.low - lowered));
    high_ = simd::broadcast<kLanes>(static_cast<int8_t>(p.high - lowered));
    flip_ = simd::broadcast<kLanes>(static_cast<int8_t>(-lowered));
  }

  // With a small exponent, the high half of the product holds the result and one bit more, to
  // round by. Larger ones take bits of the low half too.
  template <bool kLargeExponents>
  POLYISA_INLINE Bytes apply(Sums sums) const {
    Sums doubled = simd::mul_high(sums, multiplier_) >> right_;
    if constexpr (kLargeExponents) {
      const auto low_bits = simd::reinterpret<uint32_t>(sums * multiplier_) >>
                            simd::reinterpret<uint32_t>(32 - left_);
      doubled =
          (simd::clamp(doubled, -kFarOut, kFarOut) << left_) | simd::reinterpret<int32_t>(low_bits);
    }
    const auto rounded = simd::add_sat(simd::saturate<int16_t>(doubled), addend_) >> 1;
    return simd::clamp(simd::saturate<int8_t>(rounded), low_, high_) ^ flip_;
  }

 private:
  static constexpr int32_t kFarOut = 1 << 16;

  POLYISA_INLINE static Sums channels(const Product& p, const int32_t* values, Index column,
                                      Index count) {
    return p.per_channel ? load_some<kLanes>(values + column, count)
                         : simd::broadcast<kLanes>(*values);
  }

  Sums multiplier_, left_, right_;
  Vec<int16_t, kLanes> addend_;
  Bytes low_, high_, flip_;
};

struct RawSums {
  const char* data;  // In whole vectors.
  Index row_bytes;
  Index rows, columns;
  Index first_column;        // Of c.
  const int32_t* row_terms;  // To add to each row, or null.

  template <size_t kLanes>
  POLYISA_INLINE Vec<int32_t, kLanes> load(Index row, Index column) const {
    const auto sums = simd::load<kLanes>(as_pointer<int32_t>(data + row * row_bytes) + column);
    return held(row_terms) ? sums + row_terms[row] : sums;
  }
};

// Each of these takes up to kLanes columns, from `column` on.
template <size_t kLanes>
POLYISA_INLINE void clamp_columns(const Product& p, const RawSums& raw, Index column, char* c,
                                  Index c_row) {
  const Index count = smaller(raw.columns - column, kLanes);
  const auto low = static_cast<int32_t>(p.low), high = static_cast<int32_t>(p.high);
  for (Index row = 0; row < raw.rows; ++row, c += c_row) {
    store_some(as_pointer<int32_t>(c) + column,
               simd::clamp(raw.load<kLanes>(row, column), low, high), held(count));
  }
}

template <size_t kLanes, bool kLargeExponents>
POLYISA_INLINE void requantise_columns(const Product& p, const RawSums& raw, Index column, char* c,
                                       Index c_row) {
  const Index count = smaller(raw.columns - column, kLanes);
  const Requantiser<kLanes> requantiser(p, raw.first_column + column, count);
  for (Index row = 0; row < raw.rows; ++row, c += c_row) {
    const auto bytes = requantiser.template apply<kLargeExponents>(raw.load<kLanes>(row, column));
    store_some(as_pointer<int8_t>(c) + column, bytes, held(count));
  }
}

// c may be the sums themselves.
[[gnu::noinline, maybe_unused]] void finish(const Product& p, const RawSums& raw, char* c,
                                            Index c_row) {
  constexpr Index kLanes = simd::kLanes<int32_t>;
  // Narrowing several vectors at once fills the lanes of the later steps.
  constexpr Index kWide = kLanes * (kRegisters == 32 ? 4 : 2);
  for (Index column = 0; column < raw.columns; column += kLanes) {
    if (p.c_type == Type::kI32) {
      clamp_columns<kLanes>(p, raw, column, c, c_row);
    } else if (p.has_large_exponent) {
      requantise_columns<kLanes, true>(p, raw, column, c, c_row);
    } else if (raw.columns - column > kWide - kLanes) {
      requantise_columns<kWide, false>(p, raw, column, c, c_row);
      column += kWide - kLanes;
    } else {
      requantise_columns<kLanes, false>(p, raw, column, c, c_row);
    }
  }
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_FINISH_H_
