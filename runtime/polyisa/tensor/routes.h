// Chooses how each operand reaches the kernel's loops.

#ifndef POLYISA_TENSOR_ROUTES_H_
#define POLYISA_TENSOR_ROUTES_H_

#include <polyisa/tensor/layout.h>
#include <polyisa/tensor/pattern.h>
#include <polyisa/tensor/tiling.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>

namespace polyisa::tensor {
namespace {

inline Method choose_method(const Tiling& tiling, const Layout& layout, size_t index, bool stream) {
  const Operand& operand = layout.operands[index];
  const bool adjacent = is_dense(layout, operand, tiling.packed ? tiling.row_dimension + 1 : 1);
  if (index >= layout.first_output) {
    if (!adjacent) return Method::kScatter;
    return stream && is_dense(layout, operand, layout.rank) ? Method::kStream : Method::kInPlace;
  }
  if (adjacent || index >= layout.first_scalar) return Method::kInPlace;
  if (!tiling.packed && operand.strides[0] == 0) return Method::kSplat;
  return tiling.row_dimension == 1 && runs_along(layout, operand, 1) ? Method::kTranspose
                                                                     : Method::kGather;
}

// For an input that is read from start to end, except within planes that the cache can hold.
inline size_t choose_lookahead(const Layout& layout, const Operand& input, bool roams) {
  constexpr size_t kLookahead = 2 * kStreamBytes, kLargestPlane = size_t{1} << 19;
  size_t bytes = input.size, plane = 0;
  for (int d = 0; d < layout.rank; ++d) {
    if (layout.extents[d] == 1 || (input.strides[d] == 0 && !roams)) continue;
    if (input.strides[d] <= 0) return 0;
    const bool in_order = static_cast<size_t>(input.strides[d]) == bytes;
    bytes *= layout.extents[d];
    if (!in_order) plane = bytes;
  }
  return plane <= kLargestPlane && bytes > kLargestPlane ? plane + kLookahead : 0;
}

inline void choose_routes(Tiling& tiling, const Layout& layout, const Variant& variant,
                          bool stream) {
  constexpr size_t kWorthShuffling = 48, kWorthPrefetching = size_t{1} << 17;
  bool only_splats = true;
  for (size_t i = 0; i < layout.count; ++i) {
    Route& route = tiling.routes[i];
    route.lookahead = 0;
    route.method = Method::kInPlace;
    if (tiling.loop == variant.singly || (i < layout.first_output && tiling.loop != variant.rows))
      continue;
    route.method = choose_method(tiling, layout, i, stream);
    // Only tiles of whole rows are consecutive, and transposing takes several at once.
    stream &= route.method != Method::kTranspose || tiling.length <= kLongestPacked;
    only_splats &= route.method == Method::kSplat;
    if (only_splats && i + 1 == layout.first_scalar) route.method = Method::kGather;
    if (route.method != Method::kGather && route.method != Method::kScatter) continue;
    const int item_rank = tiling.packed ? tiling.row_dimension : 0;
    find_pattern(route.pattern, layout, layout.operands[i], item_rank);
    const bool can_shuffle =
        route.method == Method::kGather || variant.movers->unshuffle != nullptr;
    if (can_shuffle && layout.elements >= kWorthShuffling) {
      find_shuffle(route.pattern, *variant.movers);
      if (layout.elements > kWorthPrefetching) add_prefetches(route.pattern);
    }
  }
  tiling.streams = false;
  for (size_t i = layout.first_output; i < layout.count; ++i) {
    tiling.streams |= tiling.routes[i].method == Method::kStream;
  }
  for (size_t i = 0; tiling.streams && i < layout.first_scalar; ++i) {
    Route& route = tiling.routes[i];
    route.lookahead =
        choose_lookahead(layout, layout.operands[i], roams(route, layout.operands[i]));
  }
}

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_ROUTES_H_
