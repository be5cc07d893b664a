// Reads and packs lines of terms: the rows of a, or the short operand of dot products.

#ifndef POLYOPS_GEMM_TUNED_PACK_A_H_
#define POLYOPS_GEMM_TUNED_PACK_A_H_

#include "transpose.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// How many terms a vector of them holds.
template <class Step>
constexpr Index kSpan = Step::kColumns* Step::kDepth;

// Loops that only convert bytes prefetch so far, since the hardware stops at each page.
constexpr Index kPackingAhead = 2048;

// Bytes that are not contiguous go through the stack, in squares of this side.
constexpr Index kSquare = 64;

template <class To, size_t N>
POLYISA_INLINE Vec<To, N> recode(Vec<uint8_t, N> bytes, Vec<uint8_t, N> flips) {
  using Byte = std::conditional_t<std::is_signed_v<To>, int8_t, uint8_t>;
  return simd::convert<To>(simd::reinterpret<Byte>(bytes ^ flips));
}

// `count` terms, at most a vector of them, as type To. The lanes after them hold zero.
template <class To, size_t N>
POLYISA_INLINE Vec<To, N> load_terms(const char* line, Index count, uint8_t flip) {
  if constexpr (std::is_floating_point_v<To>) {
    return count >= Index{N} ? simd::load<N>(as_pointer<To>(line))
                             : load_some<N>(as_pointer<To>(line), count);
  } else {
    const auto flips = simd::broadcast<N>(flip);
    if (count >= Index{N}) return recode<To>(simd::load<N>(as_pointer<uint8_t>(line)), flips);
    const auto inside = simd::first_lanes<uint8_t, N>(static_cast<size_t>(count));
    return recode<To>(load_some<N>(as_pointer<uint8_t>(line), count), flips & inside);
  }
}

// Of the lanes.
template <class T, size_t N>
POLYISA_INLINE T total(Vec<T, N> sums) {
  if constexpr (N == 1) {
    return simd::lane<0>(sums);
  } else {
    return total(simd::lower(sums) + simd::upper(sums));
  }
}

// The sum of a line of bytes, each less its zero point.
[[maybe_unused]] uint32_t centred_sum(const char* line, Index count, Recoding code) {
  constexpr Index kWidth = kSpan<ByteStep>;
  const auto ones = simd::broadcast<kWidth>(ByteStep::OfB::Element{1});
  ByteStep::Sums sums{};
  for (Index i = 0; i < count; i += kWidth) {
    const auto terms = load_terms<ByteStep::A, kWidth>(line + i, count - i, code.flip);
    sums = sums + ByteStep::multiply_add(ByteStep::Sums{}, terms, ones);
  }
  return total(simd::reinterpret<uint32_t>(sums)) -
         static_cast<uint32_t>(count) * static_cast<uint32_t>(code.zero_point);
}

// The bytes from one packed line, or group of them, to the next. An odd number of cache lines keeps
// them from crowding into a few sets.
constexpr Index packed_stride(Index bytes) { return round_up(bytes, kLine) | kLine; }

// Terms that are packed wider than a byte have room to lose their zero point on the way.
template <class To>
constexpr bool kPacksCentred = std::is_same_v<To, int16_t>;

// Packs contiguous lines as type To, padded with zeros. With a height of 2, pairs of lines take
// turns, eight terms at a time.
template <class To, Index kHeight>
void pack_contiguous(const Input& lines, Index count, Index length, Recoding code, char* to,
                     Index to_stride) {
  constexpr Index kWidth = simd::kLanes<To>;
  const Index ahead = divide_up(kPackingAhead, length) * lines.row;
  for (Index index = 0; index < count; ++index) {
    const char* line = from(lines, index, 0).data;
    To* packed = as_pointer<To>(to + index / kHeight * to_stride) + index % kHeight * 8;
    for (Index i = 0; i < length; i += kWidth, packed += kHeight * kWidth) {
      __builtin_prefetch(line + ahead + i);
      auto terms = load_terms<To, kWidth>(line + i, length - i, code.flip);
      if constexpr (kPacksCentred<To>) {
        terms = terms - static_cast<To>(code.zero_point);
        if (length - i < kWidth)
          terms = terms & simd::first_lanes<To, kWidth>(static_cast<size_t>(length - i));
      }
      if constexpr (kHeight == 1) {
        simd::store(packed, terms);
      } else {
        simd::store(packed, simd::lower(terms));
        simd::store(packed + kWidth, simd::upper(terms));
      }
    }
  }
}

// Packs at most kSquare lines of `length` terms, unless `to` is null. For integers, `sums` may ask
// for each line's centred sum.
template <class To, Index kHeight>
void pack_lines(const Input& lines, Index count, Index length, Type type, int32_t zero_point,
                char* to, Index to_stride, uint32_t* sums) {
  if constexpr (std::is_floating_point_v<To>) {
    copy_to_rows<To>(lines, count, length, to, to_stride);
  } else {
    const bool contiguous = lines.column == 1;
    const Index piece = contiguous ? length : kSquare;
    alignas(64) char square[kSquare * kSquare];
    for (Index i = 0; i < length; i += piece) {
      const Index terms = smaller(length - i, piece);
      Input source = from(lines, 0, i);
      if (!contiguous) {
        copy_to_rows<uint8_t>(source, count, terms, square, kSquare);
        source = {square, kSquare, 1};
      }
      if (to) {
        pack_contiguous<To, kHeight>(source, count, terms, recoding<To>(type, zero_point),
                                     to + i * kHeight * Index{sizeof(To)}, to_stride);
      }
      for (Index line = 0; sums && line < count; ++line) {
        sums[line] =
            (i == 0 ? 0 : sums[line]) +
            centred_sum(from(source, line, 0).data, terms, recoding<ByteStep::A>(type, zero_point));
      }
    }
  }
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_PACK_A_H_
