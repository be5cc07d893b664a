// Runs a kernel's loops over a layout, on as many threads as the work repays.

#ifndef POLYISA_TENSOR_ENGINE_H_
#define POLYISA_TENSOR_ENGINE_H_

#include <polyisa/tensor/layout.h>
#include <polyisa/tensor/routes.h>
#include <polyisa/tensor/suits.h>
#include <polyisa/tensor/tiling.h>
#include <polyisa/tensor/walk.h>
#include <polyisa/threads/pool.h>
#include <stddef.h>
#include <stdint.h>

namespace polyisa::tensor {
namespace {

struct Resources {
  threads::Pool* pool;  // May be NULL.
  int threads;
  bool stream;  // The outputs will not stay in the cache, so they need not be read into it.
};

// Enough that a slow thread holds nobody up for long.
constexpr size_t kPiecesForEachThread = 8;

// `cost` is an element's, in the time that it takes to move one byte in the second cache.
inline int useful_threads(const threads::Pool* pool, size_t elements, size_t cost) {
  constexpr size_t kCostForEachThread = size_t{1} << 19;
  if (pool == nullptr) return 1;
  size_t total;
  if (__builtin_mul_overflow(elements, cost, &total)) total = SIZE_MAX;
  const auto most = static_cast<size_t>(pool->max_threads());
  return static_cast<int>(larger(1, smaller(most, total / kCostForEachThread)));
}

// The layout is sorted and merged, and no input overlaps an output except element for element.
__attribute__((noinline)) inline void run(Layout& layout, const Loops& loops,
                                          const Resources& resources) {
  const size_t pieces = static_cast<size_t>(resources.threads) * kPiecesForEachThread;
  const bool alone = resources.threads == 1;

  Tiling tiling;
  tiling.routes = POLYISA_ON_STACK(Route, layout.count);
  const Variant& variant = loops.variant;
  if (resources.stream && variant.short_rows != nullptr &&
      suits_short_rows(layout, variant.lanes)) {
    choose_planes(tiling, layout, variant.short_rows);
  } else if (resources.stream && variant.blocks != nullptr && suits_streamed_blocks(layout)) {
    choose_planes(tiling, layout, variant.blocks);
  } else if (suits_singly(layout, variant)) {
    choose_planes(tiling, layout, variant.singly);
  } else {
    choose_rows(tiling, layout, variant.lanes);
    tiling.loop = variant.rows;
  }
  choose_routes(tiling, layout, variant, resources.stream);
  choose_tiles(tiling, layout, variant,
               alone ? layout.elements : divide_up(layout.elements, pieces));

  const Walk walk(layout, tiling, loops);
  const size_t tiles = walk.tiles();
  if (alone) return walk.run(0, tiles);

  struct Job {
    const Walk& walk;
    size_t tiles, share;
  } job{walk, tiles, larger(1, tiles / pieces)};
  const auto task = [](void* data, size_t piece, int) {
    const Job& shared = *static_cast<Job*>(data);
    const size_t first = piece * shared.share;
    shared.walk.run(first, smaller(shared.share, shared.tiles - first));
  };
  threads::parallel_for(resources.pool, divide_up(tiles, job.share), resources.threads, task, &job);
}

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_ENGINE_H_
