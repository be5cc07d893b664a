// Copies between elements that are spread in a regular pattern and a buffer where they are
// adjacent.

#ifndef POLYISA_TENSOR_PATTERN_H_
#define POLYISA_TENSOR_PATTERN_H_

#include <polyisa/tensor/layout.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

namespace polyisa::tensor {
namespace {

// In elements. Up to here, it is always best to take many planes to a tile.
constexpr size_t kTinyPlane = 64;

// Items lie `step` bytes apart. Each is a few runs, of `length` elements `stride` bytes apart.
struct Pattern {
  static constexpr size_t kMaxRuns = 32;
  static constexpr size_t kMaxShuffled = 256;  // Elements in an item.

  size_t size;
  ptrdiff_t step, stride;
  size_t length, run_count;
  ptrdiff_t runs[kMaxRuns];
  bool is_transposed;  // An item is a matrix that the movers can transpose.
  size_t group;        // The items that `shuffle` collects at once; 0 if there is no shuffle.
  Shuffle shuffle;

  size_t item_bytes() const { return run_count * length * size; }
};

// An item spans the dimensions below `rank`, and with none it is one element.
inline void find_pattern(Pattern& pattern, const Layout& layout, const Operand& operand, int rank) {
  pattern.size = operand.size;
  pattern.step = operand.strides[rank];
  pattern.stride = operand.strides[0];
  pattern.length = rank > 0 ? layout.extents[0] : 1;
  pattern.group = 0;
  pattern.runs[0] = 0;
  size_t count = 1;
  for (int d = 1; d < rank; count *= layout.extents[d++]) {
    for (size_t i = count; i < count * layout.extents[d]; ++i) {
      pattern.runs[i] = pattern.runs[i - count] + operand.strides[d];
    }
  }
  pattern.run_count = count;
  pattern.is_transposed = rank == 2 && static_cast<size_t>(operand.strides[1]) == operand.size &&
                          smaller(count, pattern.length) * operand.size >= kBlockBytes;
}

// How many of these offsets, from the first on, fit one window. Sets the piece's bounds.
inline size_t fit_piece(Shuffle::Piece& piece, const ptrdiff_t* offsets, size_t count, size_t size,
                        size_t window) {
  ptrdiff_t low = offsets[0], high = low;
  size_t taken = 1;
  for (; taken < count && taken * size < window; ++taken) {
    const ptrdiff_t lower = offsets[taken] < low ? offsets[taken] : low;
    const ptrdiff_t higher = offsets[taken] > high ? offsets[taken] : high;
    if (static_cast<size_t>(higher - lower) >= window) break;
    low = lower;
    high = higher;
  }
  piece.from = low;
  piece.span = static_cast<uint32_t>(static_cast<size_t>(high - low) + size);
  return taken;
}

// Extends the piece of one item to as many items as fit, and returns their number.
inline size_t fill_window(Shuffle::Piece& piece, const Pattern& pattern, size_t window,
                          unsigned shift) {
  const size_t bytes = pattern.item_bytes(), apart = magnitude(pattern.step);
  size_t group = window / bytes;
  if ((group - 1) * smaller(apart, window) > window - piece.span)
    group = (window - piece.span) / apart + 1;
  const size_t reach = (group - 1) * apart, units = bytes >> shift;
  const bool descends = pattern.step < 0;
  const size_t step = descends ? -(apart >> shift) : apart >> shift;
  for (size_t i = 0; i < units; ++i) {
    size_t unit = piece.units[i] + (descends ? reach >> shift : 0);
    for (size_t at = i; at < group * units; at += units, unit += step) {
      piece.units[at] = static_cast<uint8_t>(unit);
    }
  }
  if (descends) piece.from -= static_cast<ptrdiff_t>(reach);
  piece.span += static_cast<uint32_t>(reach);
  return group;
}

// Gives the pattern a shuffle, if one would move at least two elements with each store.
inline void find_shuffle(Pattern& pattern, const Movers& movers) {
  Shuffle& shuffle = pattern.shuffle;
  const size_t size = pattern.size, item = pattern.run_count * pattern.length;
  shuffle.of_words = size >= 4 && movers.word_window != 0;
  const size_t window = shuffle.of_words ? movers.word_window : movers.byte_window;
  // An item that only repeats is too brief a job to repay many pieces.
  if (window < 2 * size || item > (pattern.step != 0 ? Pattern::kMaxShuffled : kTinyPlane)) return;
  if (pattern.is_transposed && item * size > window) return;

  ptrdiff_t offsets[Pattern::kMaxShuffled];
  offsets[0] = 0;  // GCC cannot see that an item is never empty.
  size_t count = 0;
  for (size_t run = 0; run < pattern.run_count; ++run) {
    ptrdiff_t offset = pattern.runs[run];
    for (size_t i = 0; i < pattern.length; ++i, offset += pattern.stride) offsets[count++] = offset;
  }

  const unsigned shift = shuffle.of_words ? 2 : 0;
  size_t pieces = 0;
  for (size_t done = 0; done < count; ++pieces) {
    if (pieces == Shuffle::kMaxPieces) return;
    Shuffle::Piece& piece = shuffle.pieces[pieces];
    piece.to = static_cast<uint32_t>(done * size);
    const size_t end = done + fit_piece(piece, offsets + done, count - done, size, window);
    memset(piece.units, 0, sizeof piece.units);
    for (uint8_t* unit = piece.units; done < end; ++done) {
      const size_t first = static_cast<size_t>(offsets[done] - piece.from) >> shift;
      for (size_t i = 0; i < size >> shift; ++i) *unit++ = static_cast<uint8_t>(first + i);
    }
  }
  const size_t group = pieces == 1 ? fill_window(shuffle.pieces[0], pattern, window, shift) : 1;
  if (2 * pieces > group * count) return;
  shuffle.piece_count = pieces;
  shuffle.from_step = pattern.step * static_cast<ptrdiff_t>(group);
  shuffle.to_step = group * count * size;
  shuffle.ahead = 0;
  shuffle.prefetched = 0;
  pattern.group = group;
}

// Or memory would be idle while the other operands have their turn.
inline void add_prefetches(Pattern& pattern) {
  constexpr ptrdiff_t kAhead = 8192;
  if (pattern.group == 0) return;
  Shuffle& shuffle = pattern.shuffle;
  shuffle.ahead = pattern.step < 0 ? -kAhead : kAhead;
  shuffle.prefetched = smaller(magnitude(pattern.step), shuffle.piece_count * kLineBytes);
}

enum class Direction { kGather, kScatter };

template <Direction kDirection, size_t kSize>
void copy_items(char* buffer, char* spread, size_t items, const Pattern& pattern) {
  const auto copy_run = [&buffer](char* at, size_t length, ptrdiff_t stride) {
    if (stride == kSize && length > 8) {
      const size_t bytes = length * kSize;
      kDirection == Direction::kGather ? memcpy(buffer, at, bytes) : memcpy(at, buffer, bytes);
      buffer += bytes;
      return;
    }
    const auto copy = [](char* slot, char* element) {
      kDirection == Direction::kGather ? memcpy(slot, element, kSize)
                                       : memcpy(element, slot, kSize);
    };
    for (; length >= 4; length -= 4, buffer += 4 * kSize, at += 4 * stride) {
      for (ptrdiff_t i = 0; i < 4; ++i) copy(buffer + i * ptrdiff_t{kSize}, at + i * stride);
      __asm__("" : "+r"(at));  // Or each element would wait for the address of the last.
    }
    for (; length > 0; --length, buffer += kSize, at += stride) copy(buffer, at);
  };
  const size_t length = pattern.length, runs = pattern.run_count;
  const ptrdiff_t step = pattern.step, stride = pattern.stride;
  if (length * runs == 1) return copy_run(spread, items, step);
  for (; items > 0; --items, spread += step) {
    for (size_t run = 0; run < runs; ++run) copy_run(spread + pattern.runs[run], length, stride);
  }
}

// One element at a time. The loops are so tight that their place in a cache line sets their speed.
template <Direction kDirection>
__attribute__((aligned(64))) void copy_items(char* buffer, char* spread, size_t items,
                                             const Pattern& pattern) {
  switch (pattern.size) {
    case 1:
      return copy_items<kDirection, 1>(buffer, spread, items, pattern);
    case 2:
      return copy_items<kDirection, 2>(buffer, spread, items, pattern);
    case 4:
      return copy_items<kDirection, 4>(buffer, spread, items, pattern);
    case 8:
      return copy_items<kDirection, 8>(buffer, spread, items, pattern);
    default:
      return copy_items<kDirection, 16>(buffer, spread, items, pattern);
  }
}

// Fills a buffer with copies of its first item.
inline void repeat_item(char* buffer, size_t item_bytes, size_t items) {
  for (size_t done = item_bytes, all = items * item_bytes; done < all; done *= 2) {
    memcpy(buffer + done, buffer, smaller(done, all - done));
  }
}

inline void gather(char* buffer, char* spread, size_t items, const Pattern& pattern,
                   const Movers& movers) {
  const size_t item_bytes = pattern.item_bytes();
  if (pattern.is_transposed && pattern.group == 0) {
    return movers.transpose(
        buffer, spread,
        {pattern.size, pattern.run_count, pattern.length, items, pattern.stride, pattern.step});
  }
  if (pattern.group != 0 && items >= pattern.group) {
    const size_t groups = items / pattern.group, last = items - pattern.group;
    movers.shuffle(buffer, spread, groups, pattern.shuffle);
    if (groups * pattern.group == items) return;
    return movers.shuffle(buffer + last * item_bytes,
                          spread + static_cast<ptrdiff_t>(last) * pattern.step, 1, pattern.shuffle);
  }
  if (pattern.step != 0 || items * item_bytes <= 32 * pattern.size) {
    return copy_items<Direction::kGather>(buffer, spread, items, pattern);
  }
  copy_items<Direction::kGather>(buffer, spread, 1, pattern);
  repeat_item(buffer, item_bytes, items);
}

inline void scatter(char* buffer, char* spread, size_t items, const Pattern& pattern,
                    const Movers& movers) {
  size_t done = 0;
  if (pattern.group != 0 && pattern.shuffle.of_words && pattern.shuffle.piece_count == 1 &&
      items >= 4 * pattern.group) {
    done = items - items % pattern.group;
    movers.unshuffle(spread, buffer, done / pattern.group, pattern.shuffle);
    if (done == items) return;
  }
  copy_items<Direction::kScatter>(buffer + done * pattern.item_bytes(),
                                  spread + static_cast<ptrdiff_t>(done) * pattern.step,
                                  items - done, pattern);
}

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_PATTERN_H_
