// Takes a tile of integer sums, still in the first cache, to their final form in c.

#ifndef POLYOPS_GEMM_TUNED_FINISH_H_
#define POLYOPS_GEMM_TUNED_FINISH_H_

#include "step.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// The formula of `requantised` in 32-bit lanes, for a vector of columns. The result is i8, so u8 is
// moved down by 128 until the end.
class Requantiser {
 public:
  using Sums = Vec<int32_t>;
  using Bytes = Vec<int8_t, Sums::kSize>;

  POLYISA_INLINE Requantiser(const Product& p, Index column, Index count) {
    const Sums shift = channels(p, p.exponent, column, count) - kHighestSmallExponent;
    multiplier_ = channels(p, p.multiplier, column, count);
    left_ = simd::max(shift, 0);
    right_ = left_ - shift;
    const int32_t lowered = p.c_type == Type::kU8 ? 128 : 0;
    addend_ = simd::broadcast<kLanes>(1 + 2 * (p.c_zero_point - lowered));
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
    return simd::clamp(simd::saturate<int8_t>((doubled + addend_) >> 1), low_, high_) ^ flip_;
  }

 private:
  static constexpr size_t kLanes = Sums::kSize;
  static constexpr int32_t kFarOut = 1 << 16;

  POLYISA_INLINE static Sums channels(const Product& p, const int32_t* values, Index column,
                                      Index count) {
    return p.per_channel ? load_some<kLanes>(values + column, count)
                         : simd::broadcast<kLanes>(*values);
  }

  Sums multiplier_, left_, right_, addend_;
  Bytes low_, high_, flip_;
};

struct RawSums {
  const char* data;  // In whole vectors.
  Index row_bytes;
  Index rows, columns;
  Index first_column;        // Of c.
  const int32_t* row_terms;  // To add to each row, or null.
};

template <Type kType, bool kLargeExponents = false>
void finish_as(const Product& p, const RawSums& raw, char* c, Index c_row) {
  constexpr Index kLanes = simd::kLanes<int32_t>;
  const Index rows = raw.rows, row_bytes = raw.row_bytes;
  const int32_t* row_terms = raw.row_terms;
  for (Index column = 0; column < raw.columns; column += kLanes) {
    const Index count = smaller(raw.columns - column, kLanes);
    const char* line = raw.data + column * 4;
    char* to = c + column * size_of(kType);
    if constexpr (kType == Type::kI32) {
      const auto low = static_cast<int32_t>(p.low), high = static_cast<int32_t>(p.high);
      for (Index row = 0; row < rows; ++row, line += row_bytes, to += c_row) {
        const auto sums =
            simd::load<kLanes>(as_pointer<int32_t>(line)) + (row_terms ? row_terms[row] : 0);
        store_some(as_pointer<int32_t>(to), simd::clamp(sums, low, high), count);
      }
    } else {
      const Requantiser requantiser(p, raw.first_column + column, count);
      for (Index row = 0; row < rows; ++row, line += row_bytes, to += c_row) {
        auto sums = simd::load<kLanes>(as_pointer<int32_t>(line));
        if (row_terms) sums = sums + row_terms[row];
        store_some(as_pointer<int8_t>(to), requantiser.apply<kLargeExponents>(sums), count);
      }
    }
  }
}

POLYISA_INLINE void finish(const Product& p, const RawSums& raw, char* c, Index c_row) {
  if (p.c_type == Type::kI32) return finish_as<Type::kI32>(p, raw, c, c_row);
  if (p.has_large_exponent) return finish_as<Type::kI8, true>(p, raw, c, c_row);
  finish_as<Type::kI8>(p, raw, c, c_row);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_FINISH_H_
