// Runs a layout whose planes one of the variant's loops can take as they lie, without buffers.

#ifndef POLYISA_TENSOR_DIRECT_H_
#define POLYISA_TENSOR_DIRECT_H_

#include <polyisa/tensor/engine.h>
#include <polyisa/tensor/layout.h>
#include <polyisa/tensor/tiling.h>
#include <polyisa/tensor/variant.h>
#include <polyisa/threads/pool.h>
#include <stddef.h>

namespace polyisa::tensor {
namespace {

inline bool is_adjacent_or_splat(const Operand& operand) {
  return operand.strides[0] == 0 || static_cast<size_t>(operand.strides[0]) == operand.size;
}

__attribute__((noinline)) inline bool packs_planes(Layout layout, size_t lanes) {
  Tiling tiling;
  choose_rows(tiling, layout, lanes);
  return tiling.packed;
}

// Whether the rows are so short, or so alike, that they are better packed into long runs.
inline bool is_better_packed(const Layout& layout, size_t lanes) {
  constexpr size_t kFewRows = 12;
  const size_t length = layout.extents[0], rows = layout.extents[1];
  if (layout.rank > 2) return packs_planes(layout, lanes);
  return (length < lanes && rows > kFewRows) ||
         (rows >= kManyRows && length <= kLongestPacked && is_periodic(layout, 1));
}

inline bool suits_rows(const Layout& layout, size_t lanes) {
  bool has_array = false;
  for (size_t i = 0; i < layout.first_scalar; ++i) {
    if (!is_adjacent_or_splat(layout.operands[i])) return false;
    has_array |= layout.operands[i].strides[0] != 0;
  }
  return has_array && !is_better_packed(layout, lanes);
}

inline bool suits_blocks(Layout& layout) {
  const size_t size = layout.lead().size;
  if (layout.extents[0] * size < kBlockBytes || !find_transposed(layout)) return false;
  for (const Operand& operand : layout) {
    if (!is_adjacent_or_splat(operand) && !runs_along(layout, operand, 1)) return false;
  }
  return layout.rank == 2 || layout.extents[0] * layout.extents[1] * size > kLineBytes;
}

// NULL if none suits. `in_place` says that an output is an input too.
inline RowLoop* choose_loop(Layout& layout, const Variant& variant, bool in_place) {
  for (size_t i = layout.first_output; i < layout.count; ++i) {
    if (!is_dense(layout, layout.operands[i], 1)) return nullptr;
  }
  if (suits_rows(layout, variant.lanes)) return variant.rows;
  if (in_place || variant.blocks == nullptr) return nullptr;
  if (suits_short_rows(layout, variant.lanes)) return variant.short_rows;
  return suits_blocks(layout) ? variant.blocks : nullptr;
}

// The part from `first` to `end` of the outermost dimension.
template <size_t kCount>
void run_planes(const Layout& layout, RowLoop* loop, size_t first, size_t end) {
  const int outermost = layout.rank - 1;
  const Operand* operands = layout.operands;
  Strip strips[kCount];
  for (size_t i = 0; i < kCount; ++i) {
    const ptrdiff_t* strides = operands[i].strides;
    strips[i] = {operands[i].data + static_cast<ptrdiff_t>(first) * strides[outermost], strides[1],
                 strides[0]};
  }
  if (outermost == 1) return loop(strips, end - first, layout.extents[0]);

  size_t position[kMaxDimensions];
  for (int d = 2; d <= outermost; ++d) position[d] = d == outermost ? first : 0;
  while (true) {
    loop(strips, layout.extents[1], layout.extents[0]);
    int d = 2;
    for (; d < outermost && ++position[d] == layout.extents[d]; position[d++] = 0) {
      const auto steps = static_cast<ptrdiff_t>(layout.extents[d] - 1);
      for (size_t i = 0; i < kCount; ++i) strips[i].data -= operands[i].strides[d] * steps;
    }
    if (d == outermost && ++position[d] == end) return;
    for (size_t i = 0; i < kCount; ++i) strips[i].data += operands[i].strides[d];
  }
}

// Returns false, having done nothing, if the outermost dimension is too short to share.
template <size_t kCount>
__attribute__((noinline)) bool share_planes(Layout layout, RowLoop* loop,
                                            const Resources& resources) {
  constexpr size_t kFewestRows = 16;  // Enough for any loop.
  const size_t extent = layout.extents[layout.rank - 1];
  const size_t pieces = static_cast<size_t>(resources.threads) * kPiecesForEachThread;
  const size_t share = extent / pieces & -(layout.rank == 2 ? kFewestRows : 1);
  if (share == 0) return false;
  struct Job {
    const Layout& layout;
    RowLoop* loop;
    size_t extent, share;
  } job{layout, loop, extent, share};
  const auto task = [](void* data, size_t piece, int) {
    const Job& shared = *static_cast<Job*>(data);
    const size_t first = piece * shared.share, end = first + shared.share;
    const bool is_last = shared.extent - end < shared.share;
    run_planes<kCount>(shared.layout, shared.loop, first, is_last ? shared.extent : end);
  };
  threads::parallel_for(resources.pool, extent / share, resources.threads, task, &job);
  return true;
}

// Returns whether the layout was such.
template <size_t kCount>
bool try_direct(Layout& layout, const Variant& variant, bool in_place, const Resources& resources) {
  RowLoop* loop = choose_loop(layout, variant, in_place);
  if (loop == nullptr) return false;
  if (resources.threads > 1) return share_planes<kCount>(layout, loop, resources);
  run_planes<kCount>(layout, loop, 0, layout.extents[layout.rank - 1]);
  return true;
}

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_DIRECT_H_
