// All that the engine, which is compiled once, knows of the code that is compiled for each target.
// Templates end here, and plain pointers begin.

#ifndef POLYISA_TENSOR_VARIANT_H_
#define POLYISA_TENSOR_VARIANT_H_

#include <polyisa/line_aligned.h>
#include <stddef.h>
#include <stdint.h>

namespace polyisa::tensor {

// One operand's rows. A loop gets those of the inputs, then the scalars, then the outputs.
struct Strip {
  char* data;
  ptrdiff_t row_stride, stride;  // In bytes. With a stride of 0, a row is a splat of one element.
};

// The index of the transposed one among the strips up to `last`. The others are adjacent or splats.
__attribute__((always_inline)) inline size_t find_turned(const Strip* strips, size_t last,
                                                         size_t size) {
  size_t i = 0;
  while (i < last && (static_cast<size_t>(strips[i].stride) & ~size) == 0) ++i;
  return i;
}

// For any length of adjacent elements.
using FlatLoop = void(const Strip* strips, size_t length);

// For at least one row. The elements of an output's row are adjacent, except for `singly`.
using RowLoop = void(const Strip* strips, size_t rows, size_t length);

// How to collect a group of elements with one load, shuffle and store for each piece.
struct Shuffle {
  static constexpr size_t kMaxPieces = 64, kMaxUnits = 16;

  struct Piece {
    ptrdiff_t from;  // Where its window starts, from the group's first element.
    uint32_t to;
    uint32_t span;  // The bytes of the window that it needs.
    uint8_t units[kMaxUnits];
  };

  bool of_words;  // The units are of 32 bits and fill a register; otherwise they are 16 bytes.
  ptrdiff_t from_step;
  ptrdiff_t ahead;    // From each group to the address that it prefetches.
  size_t prefetched;  // How many bytes there, outside the loop for single pieces.
  size_t to_step;
  size_t piece_count;
  Piece pieces[kMaxPieces];
};

// What is transposed at once: this many bytes of each of some columns.
constexpr size_t kBlockBytes = 16;

// Planes that lie `step` bytes apart. Each has `length` columns, `stride` bytes apart, of `rows`
// adjacent elements of `size` bytes. A column has at least kBlockBytes, and so has a row if
// there are several planes.
struct Columns {
  size_t size, rows, length, planes;
  ptrdiff_t stride, step;
};

// Loops that only move data, and so serve every kernel. The first two may write up to kSpillBytes
// past the end of `to`.
struct Movers {
  // Makes adjacent rows.
  void (*transpose)(char* to, const char* from, const Columns& columns);
  void (*shuffle)(char* to, const char* from, size_t groups, const Shuffle& shuffle);
  // The reverse, for one piece of words. NULL where no store can skip the gaps.
  void (*unshuffle)(char* to, const char* from, size_t groups, const Shuffle& shuffle);
  // Copies whole lines past the caches. `fence` must follow before another thread reads the result.
  // Meanwhile it prefetches as many lines from the address `ahead`, so that memory stays busy.
  void (*stream)(char* to, const char* from, size_t bytes, uintptr_t ahead);
  void (*fence)();
  size_t word_window, byte_window;  // In bytes; 0 where the target has no such shuffle.
};

constexpr size_t kSpillBytes = 64;

// A gap shorter than this, between two elements, can be read.
constexpr size_t kSmallestPage = 4096;

// One function on one target.
struct Variant {
  RowLoop* rows;  // Each input is adjacent or a splat, and not all are splats.
  // These two rearrange an input in registers, and so need no buffer. No output may be an
  // input. They are NULL unless the operands have one size, and the function and target suit them.
  RowLoop* short_rows;  // See short_rows.h.
  RowLoop* blocks;      // See blocks.h.
  // For any strides, also an output's. NULL unless it is a cheap function of one size of numbers.
  RowLoop* singly;
  size_t lanes;
  const Movers* movers;
};

}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_VARIANT_H_
