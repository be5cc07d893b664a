// Runs a layout whose inputs one of the variant's loops can take as they lie, a plane at a time.

#ifndef POLYISA_TENSOR_DIRECT_H_
#define POLYISA_TENSOR_DIRECT_H_

#include <polyisa/tensor/bands.h>
#include <polyisa/tensor/engine.h>
#include <polyisa/tensor/layout.h>
#include <polyisa/tensor/suits.h>
#include <polyisa/tensor/tiling.h>
#include <polyisa/tensor/variant.h>
#include <polyisa/threads/pool.h>
#include <stddef.h>

namespace polyisa::tensor {
namespace {

__attribute__((noinline)) inline bool packs_planes(Layout layout, size_t lanes) {
  Tiling tiling;
  choose_rows(tiling, layout, lanes);
  return tiling.packed;
}

// Whether the rows are so short, or so alike, that they are better packed into long runs.
inline bool is_better_packed(size_t rows, size_t length, size_t lanes, bool periodic) {
  constexpr size_t kFewRows = 16;
  return rows > kFewRows &&
         (length < lanes || (periodic && rows >= kManyRows && length <= kLongestPacked));
}

inline bool suits_rows(const Layout& layout, size_t lanes) {
  if (!are_rows(layout)) return false;
  if (layout.rank > 2) return !packs_planes(layout, lanes);
  return !is_better_packed(layout.extents[1], layout.extents[0], lanes, is_periodic(layout, 1));
}

// Whether the next dimension would give far more rows to a plane, and so save calls. The order of
// the rows is free only within the first cache.
inline bool has_few_rows(const Layout& layout) {
  return layout.rank > 2 && layout.extents[2] > 2 * layout.extents[1] &&
         layout.elements <= kBufferBytes / layout.lead().size;
}

// NULL if none suits. `in_place` says that an output is an input too.
inline RowLoop* choose_loop(Layout& layout, const Variant& variant, bool in_place, bool stream) {
  for (size_t i = layout.first_output; i < layout.count; ++i) {
    if (!is_dense(layout, layout.operands[i], 1)) return nullptr;
  }
  if (suits_rows(layout, variant.lanes)) {
    if (has_few_rows(layout)) layout.swap(1, 2);
    return variant.rows;
  }
  if (in_place || variant.blocks == nullptr) return nullptr;
  if (suits_short_rows(layout, variant.lanes)) return variant.short_rows;
  return suits_blocks(layout, stream) ? variant.blocks : nullptr;
}

// Tiles of whole rows stream better, where the buffers hold them or the plane is small.
inline bool suits_bands(const Layout& layout) {
  constexpr size_t kSmallestPlane = 8192;
  const size_t length = layout.extents[0];
  return length > kLongestPacked &&
         length * layout.extents[1] * layout.lead().size >= kSmallestPlane;
}

template <class A>
struct PlaneLoop {
  void operator()(const Strip* strips, size_t rows, size_t length) const {
    in_bands != nullptr ? Bands<A>::run(strips, rows, length, *in_bands)
                        : loop(strips, rows, length);
  }

  RowLoop* loop;
  const Variant* in_bands;  // Unless NULL, its blocks take the place of `loop`.
};

// The part from `first` to `end` of the outermost dimension.
template <class A>
void run_planes(const Layout& layout, PlaneLoop<A> loop, size_t first, size_t end) {
  const int outermost = layout.rank - 1;
  const Operand* operands = layout.operands;
  Strip strips[A::kCount];
  for (size_t i = 0; i < A::kCount; ++i) {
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
      for (size_t i = 0; i < A::kCount; ++i) strips[i].data -= operands[i].strides[d] * steps;
    }
    if (d == outermost && ++position[d] == end) return;
    for (size_t i = 0; i < A::kCount; ++i) strips[i].data += operands[i].strides[d];
  }
}

// Returns false, having done nothing, if the outermost dimension is too short to share.
template <class A>
__attribute__((noinline)) bool share_planes(Layout layout, PlaneLoop<A> loop,
                                            const Resources& resources) {
  constexpr size_t kFewestRows = 16;  // Enough for any loop.
  const size_t extent = layout.extents[layout.rank - 1];
  const size_t pieces = static_cast<size_t>(resources.threads) * kPiecesForEachThread;
  const size_t share = extent / pieces & -(layout.rank == 2 ? kFewestRows : 1);
  if (share == 0) return false;
  struct Job {
    const Layout& layout;
    PlaneLoop<A> loop;
    size_t extent, share;
  } job{layout, loop, extent, share};
  const auto task = [](void* data, size_t piece, int) {
    const Job& shared = *static_cast<Job*>(data);
    const size_t first = piece * shared.share, end = first + shared.share;
    const bool is_last = shared.extent - end < shared.share;
    run_planes<A>(shared.layout, shared.loop, first, is_last ? shared.extent : end);
  };
  threads::parallel_for(resources.pool, extent / share, resources.threads, task, &job);
  return true;
}

// Returns whether the layout was such.
template <class A>
bool try_direct(Layout& layout, const Variant& variant, bool in_place, const Resources& resources) {
  const PlaneLoop<A> loop{choose_loop(layout, variant, in_place, resources.stream),
                          resources.stream ? &variant : nullptr};
  if (loop.loop == nullptr) return false;
  if (resources.stream && (loop.loop != variant.blocks || !suits_bands(layout))) return false;
  if (resources.threads > 1) return share_planes<A>(layout, loop, resources);
  run_planes<A>(layout, loop, 0, layout.extents[layout.rank - 1]);
  return true;
}

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_DIRECT_H_
