// Packs b. Each vector of columns becomes a stream of its steps, so that a tile of any width can
// read it.

#ifndef POLYOPS_GEMM_TUNED_PACK_B_H_
#define POLYOPS_GEMM_TUNED_PACK_B_H_

#include "pack_a.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

template <class Step>
constexpr Index stream_bytes(Index depth) {
  return packed_stride(divide_up(depth, Step::kDepth) * kStepBytesOfB<Step>);
}

// Puts the terms of one step side by side in each column. Missing terms are zero.
template <class Step, bool kWhole>
POLYISA_INLINE void interleave_step(const Input& b, Index terms, Index columns, uint8_t flip,
                                    char* to, Index stream) {
  using Word = simd::UnsignedOfSize<Step::kDepth>;
  constexpr size_t kLanes = Step::kColumns;
  for (Index column = 0; column < columns; column += Step::kColumns, to += stream) {
    Vec<Word, kLanes> words{};
    Word flips = 0;
#pragma GCC unroll 8
    for (Index term = 0; term < Step::kDepth; ++term) {
      if (!kWhole && term >= terms) break;
      const auto* bytes = as_pointer<uint8_t>(b.data + term * b.row + column);
      const auto row = kWhole ? simd::load<kLanes>(bytes)
                              : load_some<kLanes>(bytes, smaller(columns - column, kLanes));
      const auto shift = static_cast<Word>(
          8 * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? Step::kDepth - 1 - term : term));
      words = words | (simd::convert<Word>(row) << shift);
      flips = static_cast<Word>(flips | Word{flip} << shift);
    }
    simd::store(as_pointer<Word>(to), words ^ flips);
  }
}

template <class Step>
void interleave_rows(const Input& b, Index depth, Index columns, uint8_t flip, char* to,
                     Index stream) {
  for (Index i = 0; i < depth; i += Step::kDepth, to += kStepBytesOfB<Step>) {
    const Index vectors = depth - i < Step::kDepth ? 0 : columns / Step::kColumns;
    const Index whole = vectors * Step::kColumns;
    interleave_step<Step, true>(from(b, i, 0), Step::kDepth, whole, flip, to, stream);
    interleave_step<Step, false>(from(b, i, whole), depth - i, columns - whole, flip,
                                 to + vectors * stream, stream);
  }
}

// In a contiguous column the terms of a step are side by side already, so they can move as one
// word.
template <class Step>
constexpr bool kTransposesSteps = !kIsFloat<Step> && kStepBytesOfB<Step> >= 16;

// Returns how many terms it has packed.
template <class Step>
POLYISA_INLINE Index transpose_steps(const Input& b, Index depth, Index columns, uint8_t flip,
                                     char* to, Index stream) {
  constexpr Index kBytes = kStepBytesOfB<Step>;
  if constexpr (kTransposesSteps<Step>) {
    using Word = simd::UnsignedOfSize<Step::kDepth>;
    // A step may take more than one register.
    constexpr Index kLines = smaller(Step::kColumns, simd::kLanes<Word>);
    if (b.row != 1 || depth < 16) return 0;
    const Index steps = depth / Step::kDepth;
    for (Index column = 0; column < columns; column += Step::kColumns, to += stream) {
      for (Index part = 0; part < Step::kColumns; part += kLines) {
        const Index first = smaller(column + part, columns - 1);
        transpose_lines<Word, kLines>(from(b, 0, first).data, b.column,
                                      smaller(columns - first, kLines), steps,
                                      to + part * Step::kDepth, kBytes);
      }
      for (Index i = 0; flip != 0 && i < steps; ++i) {
        auto* const step = as_pointer<uint8_t>(to + i * kBytes);
        simd::store(step, simd::load<kBytes>(step) ^ flip);
      }
    }
    return steps * Step::kDepth;
  }
  return 0;
}

template <class Step>
void pack_b(const Input& b, Index depth, Index columns, Type type, char* to, Index stream) {
  if constexpr (kIsFloat<Step>) {
    const Index step = held(kStepBytesOfB<Step>);  // Or the compiler would make copies for it.
    for (Index column = 0; column < columns; column += Step::kColumns, to += stream) {
      copy_to_rows<typename Step::B>(from(b, 0, column), depth,
                                     smaller(columns - column, Step::kColumns), to, step);
    }
  } else {
    const uint8_t flip = recoding<typename Step::B>(type, 0).flip;
    if (b.column == 1) return interleave_rows<Step>(b, depth, columns, flip, to, stream);
    const Index done = transpose_steps<Step>(b, depth, columns, flip, to, stream);
    alignas(64) char square[kSquare * kSquare];
    for (Index column = 0; column < columns; column += kSquare) {
      for (Index i = done; i < depth; i += kSquare) {
        const Index height = smaller(depth - i, kSquare),
                    width = smaller(columns - column, kSquare);
        copy_to_rows<uint8_t>(from(b, i, column), height, width, square, kSquare);
        interleave_rows<Step>(
            {square, kSquare, 1}, height, width, flip,
            to + column / Step::kColumns * stream + i / Step::kDepth * kStepBytesOfB<Step>, stream);
      }
    }
  }
}

// The sum of each column of packed integers, in whole vectors.
template <class Step>
void sum_columns(const char* packed, Index stream, Index depth, Index columns, int32_t* sums) {
  const auto ones = simd::broadcast<decltype(Step::load_a(nullptr))::kSize>(typename Step::A{1});
  const Index bytes = divide_up(depth, Step::kDepth) * kStepBytesOfB<Step>;
  for (Index column = 0; column < columns; column += Step::kColumns, packed += stream) {
    Vec<int32_t, Step::kColumns> total{};
    for (Index i = 0; i < bytes; i += kStepBytesOfB<Step>) {
      total =
          total +
          Step::row(Step::multiply_add(typename Step::Sums{}, ones, Step::load_b(packed + i)), 0);
    }
    simd::store(sums + column, total);
  }
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_PACK_B_H_
