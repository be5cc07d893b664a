// Copies a matrix of any strides into rows, transposing in registers where that is what it takes.

#ifndef POLYOPS_GEMM_TUNED_TRANSPOSE_H_
#define POLYOPS_GEMM_TUNED_TRANSPOSE_H_

#include <utility>

#include "held.h"
#include "step.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

POLYISA_INLINE void prefetch_to_l2(const char* line, Index count) {
#pragma GCC unroll 1
  for (; count != 0; --count, advance(line, kLine)) __builtin_prefetch(line, 0, 2);
}

// Interleaves the first or second halves of each 16 bytes of two vectors.
template <size_t kHalf, class T, size_t N, size_t... kLane>
POLYISA_INLINE Vec<T, N> interleave(Vec<T, N> a, Vec<T, N> b, std::index_sequence<kLane...>) {
  constexpr size_t kBlock = 16 / sizeof(T);
  return {__builtin_shufflevector(
      a.raw, b.raw,
      (kLane % 2 * N + kLane / kBlock * kBlock + kHalf * kBlock / 2 + kLane % kBlock / 2)...)};
}

// Transposes each square of 16 bytes a side.
template <class T, size_t N, size_t kBlock>
POLYISA_INLINE void transpose_blocks(Vec<T, N> (&rows)[kBlock]) {
  constexpr auto kAll = std::make_index_sequence<N>{};
#pragma GCC unroll 4
  for (size_t done = 1; done < kBlock; done *= 2) {
    Vec<T, N> next[kBlock];
#pragma GCC unroll 16
    for (size_t i = 0; i < kBlock / 2; ++i) {
      next[2 * i] = interleave<0>(rows[i], rows[i + kBlock / 2], kAll);
      next[2 * i + 1] = interleave<1>(rows[i], rows[i + kBlock / 2], kAll);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kBlock; ++i) rows[i] = next[i];
  }
}

// 16 bytes from line `first`, and from every kBlock-th after it. Loads put the blocks in place,
// which spares half the shuffles.
template <class T, size_t N = simd::kLanes<T>, class AnyLines>
POLYISA_INLINE Vec<T, N> gather_blocks(AnyLines& lines, int first, Index count = 16 / sizeof(T)) {
  constexpr size_t kBlock = 16 / sizeof(T);
  if constexpr (N == kBlock) {
    if (count < Index{kBlock})
      return simd::load_first<N>(as_pointer<T>(lines.at(first)), static_cast<size_t>(count));
    return simd::reinterpret<T>(simd::load<16>(as_pointer<uint8_t>(lines.at(first))));
  } else {
    return simd::join(gather_blocks<T, N / 2>(lines, first, count),
                      gather_blocks<T, N / 2>(lines, first + int{N / 2}, count));
  }
}

// The same place in each of some lines, however they are spaced.
template <size_t kCount>
struct ListedLines {
  POLYISA_INLINE const char* at(int line) const { return starts[line] + offset; }

  const char* starts[kCount];
  Index offset;
};

// Makes `length` rows of N elements from `count` contiguous lines. The last line stands in for
// those that are missing.
template <class T, size_t N>
[[gnu::noinline]] void transpose_lines(const char* first, Index line_stride, Index count,
                                       Index length, char* to, Index to_row) {
  constexpr size_t kBlock = 16 / sizeof(T);
  constexpr Index kSize = sizeof(T), kRows = kBlock;
  if (!std::is_floating_point_v<T> && length < kRows) {
    for (Index row = 0; row < length; ++row) {
      simd::store(as_pointer<T>(to + row * to_row), Vec<T, N>{});
    }
    return copy_elements({first, kSize, line_stride}, {to, to_row, kSize}, length, count, kSize);
  }
  ListedLines<N> lines;
  lines.offset = 0;
#pragma GCC unroll 32
  for (size_t i = 0; i < N; ++i) {
    lines.starts[i] = first + smaller(static_cast<Index>(i), count - 1) * line_stride;
  }
  if (std::is_floating_point_v<T> && length < kRows) {
    Vec<T, N> rows[kBlock];
#pragma GCC unroll 16
    for (int i = 0; i < kRows; ++i)
      rows[i] = gather_blocks<T, N>(lines, i, kBlock == 2 ? 1 : length);
    transpose_blocks(rows);
#pragma GCC unroll 16
    for (Index i = 0; i < kRows - 1; ++i) {
      if (i < length) simd::store(as_pointer<T>(to + i * to_row), rows[i]);
    }
    return;
  }
  for (Index next = 0; next < length; next += kRows) {
    const Index row = smaller(next, length - kRows);
    lines.offset = row * kSize;
    Vec<T, N> rows[kBlock];
#pragma GCC unroll 16
    for (int i = 0; i < kRows; ++i) rows[i] = gather_blocks<T, N>(lines, i);
    transpose_blocks(rows);
#pragma GCC unroll 16
    for (Index i = 0; i < kRows; ++i) simd::store(as_pointer<T>(to + (row + i) * to_row), rows[i]);
  }
}

// Each row of the copy is padded to whole vectors, with zeros or with its last element.
template <class T>
void copy_to_rows(const Input& matrix, Index rows, Index columns, char* to, Index to_row) {
  constexpr size_t kLanes = simd::kLanes<T>;
  constexpr Index kSize = sizeof(T), kWidth = kLanes;
  if (matrix.column != kSize && matrix.row == kSize) {
    // Short lines with gaps between them are over before the hardware would prefetch them.
    const bool prefetches = rows * kSize <= 8 * kLine && matrix.column > 16 * kLine;
    for (Index column = 0; column < columns; column += kWidth) {
      for (Index i = column + 16; prefetches && i < smaller(column + 16 + kWidth, columns); ++i)
        prefetch_to_l2(from(matrix, 0, i).data, divide_up(rows * kSize, kLine) + 1);
      transpose_lines<T, kLanes>(from(matrix, 0, column).data, matrix.column,
                                 smaller(columns - column, kWidth), rows, to + column * kSize,
                                 to_row);
    }
    return;
  }
  const Index last = (divide_up(columns, kWidth) - 1) * kWidth;
  for (Index row = 0; row < rows; ++row) {
    const Input line = from(matrix, row, 0);
    T* copy = as_pointer<T>(to + row * to_row);
    if (matrix.column == kSize) {
      const T* values = as_pointer<T>(line.data);
      for (Index i = 0; i < last; i += kWidth)
        simd::store(copy + i, simd::load<kLanes>(values + i));
      simd::store(copy + last, load_some<kLanes>(values + last, columns - last));
    } else {
      simd::store(copy + last, Vec<T>{});
      for (Index i = 0; i < columns; ++i) copy[i] = read<T>(line.data + i * matrix.column);
    }
  }
}

// The reverse of copy_to_rows, into contiguous rows.
template <class T>
[[gnu::noinline]] void copy_from_rows(const char* copy, Index copy_row, Index rows, Index columns,
                                      const Output& to) {
  constexpr Index kWidth = simd::kLanes<T>;
  for (Index i = 0; i < columns; i += kWidth) {
    const Index count = smaller(columns - i, kWidth);
    for (Index row = 0; row < rows; ++row) {
      store_some(as_pointer<T>(to.data + row * to.row) + i,
                 simd::load<kWidth>(as_pointer<T>(copy + row * copy_row) + i), count);
    }
  }
}

struct Transposer {
  Index lines;
  void (*run)(const char*, Index, Index, Index, char*, Index);
};

// The widest that so many lines fill, or else the narrowest.
template <class T, size_t N = simd::kLanes<T>>
POLYISA_INLINE Transposer transposer_for(Index lines) {
  if constexpr (N * sizeof(T) > 16) {
    if (lines < Index{N}) return transposer_for<T, N / 2>(lines);
  }
  return {N, transpose_lines<T, N>};
}

// The same, into a matrix whose rows are not contiguous. The last vector of each column overlaps
// the one before it.
template <class T>
[[gnu::noinline]] void scatter_from_rows(const char* copy, Index copy_row, Index rows,
                                         Index columns, const Output& to) {
  constexpr Index kSize = sizeof(T), kPiece = 64;
  const Input sums{copy, copy_row, kSize};
  const Transposer transposer = transposer_for<T>(rows);
  const Index lines = held(transposer.lines);  // Or the compiler would make copies for each.
  if (to.row != kSize || rows < lines) return copy_elements(sums, to, rows, columns, kSize);
  for (Index column = 0; column < columns; column += kPiece) {
    for (Index next = 0; next < rows; next += lines) {
      const Index row = smaller(next, rows - lines);
      transposer.run(from(sums, row, column).data, copy_row, lines,
                     smaller(columns - column, kPiece), from(to, row, column).data, to.column);
    }
  }
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TRANSPOSE_H_
