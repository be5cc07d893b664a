// Which of a variant's loops can take a layout's inputs as they lie.

#ifndef POLYISA_TENSOR_SUITS_H_
#define POLYISA_TENSOR_SUITS_H_

#include <polyisa/tensor/layout.h>
#include <polyisa/tensor/tiling.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>

namespace polyisa::tensor {
namespace {

// Whether a variant's `rows` can take the inputs as they lie.
inline bool are_rows(const Layout& layout) {
  bool has_array = false;
  for (size_t i = 0; i < layout.first_scalar; ++i) {
    if (!is_adjacent_or_splat(layout.operands[i])) return false;
    has_array |= layout.operands[i].strides[0] != 0;
  }
  return has_array;
}

// Whether a variant's `short_rows` can take the planes, and is the fastest way.
inline bool suits_short_rows(const Layout& layout, size_t lanes) {
  constexpr size_t kSmallPlane = 256;
  const size_t length = layout.extents[0], plane = length * layout.extents[1];
  if (length >= lanes || (layout.rank > 2 && plane < kSmallPlane) || !are_rows(layout))
    return false;
  size_t columns = 0;
  for (size_t i = 0; i < layout.count; ++i) {
    const Operand& operand = layout.operands[i];
    const auto row_stride = static_cast<size_t>(operand.strides[1]);
    const bool is_column = operand.strides[0] == 0 && row_stride == operand.size;
    const bool repeats = i < layout.first_output && (row_stride == 0 || is_column);
    if (!repeats && !is_dense(layout, operand, 2)) return false;
    columns += is_column;
  }
  return columns < 2;
}

// The same for its `blocks`.
inline bool suits_blocks(Layout& layout, bool in_bands = false) {
  const size_t size = layout.lead().size;
  if (layout.extents[0] * size < kBlockBytes || !find_transposed(layout)) return false;
  size_t others = 0;
  for (const Operand& operand : layout) others += is_adjacent_or_splat(operand);
  if (others + 1 != layout.count) return false;
  // Blocks of so few rows are narrow too, which a buffer's are not. Memory hides that.
  const bool is_narrow = layout.extents[1] * size < 2 * kBlockBytes && !in_bands;
  if ((is_narrow && layout.extents[0] > kLongestPacked / 2) || has_thin_planes(layout))
    return false;
  // Many tiny planes repay the set-up of packing them.
  constexpr size_t kManyPlanes = 32;
  return !has_tiny_planes(layout) ||
         layout.elements < kManyPlanes * layout.extents[0] * layout.extents[1];
}

// For tiles of whole rows on their way past the caches. A buffer is faster than narrow blocks, and
// than blocks that wait for the rows of a second input.
inline bool suits_streamed_blocks(Layout& layout) {
  if (layout.extents[0] > kLongestPacked || !suits_blocks(layout)) return false;
  size_t planes = 0;
  for (size_t i = 0; i < layout.first_scalar; ++i) {
    planes += layout.operands[i].strides[0] != 0 && layout.operands[i].strides[1] != 0;
  }
  return planes == 1 && layout.extents[1] * layout.lead().size >= 2 * kBlockBytes;
}

// Whether `singly`, at a cycle for each element, is faster than buffers. Those take about three for
// each window that they shuffle, and keep memory idle meanwhile.
inline bool suits_singly(Layout& layout, const Variant& variant) {
  constexpr size_t kShortestRow = 16, kCachedBytes = size_t{1} << 22, kHiddenByMemory = 8;
  if (variant.singly == nullptr || layout.extents[0] < kShortestRow) return false;
  const size_t size = layout.lead().size;
  const bool is_cached = layout.elements * size <= kCachedBytes;
  size_t passed = 0;  // The bytes of windows that an element takes.
  size_t far_apart = 0;
  for (size_t i = 0; i < layout.count; ++i) {
    const Operand& operand = layout.operands[i];
    const bool buffer_lasts = operand.strides[1] == 0 && layout.extents[1] > 1;
    if (is_adjacent_or_splat(operand) || buffer_lasts) continue;
    const size_t apart = smaller(magnitude(operand.strides[0]), kLineBytes);
    far_apart += apart >= variant.movers->byte_window;
    if (i >= layout.first_output && !is_cached) {
      passed += kLineBytes;
    } else if (i >= layout.first_output && variant.movers->unshuffle == nullptr) {
      passed += larger(apart / 2, 2 * size);
    } else {
      passed += apart;
    }
  }
  const size_t most = is_cached ? variant.movers->word_window / 3 : kHiddenByMemory;
  // Narrower elements take over two cycles, and a buffer one for each that it cannot shuffle.
  return (size >= 4 ? passed > most : far_apart > 2) && !find_transposed(layout);
}

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_SUITS_H_
