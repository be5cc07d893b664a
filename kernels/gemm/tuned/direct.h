// Small products of floats: tiles read the operands where they lie, with no plan and no scratch.

#ifndef POLYOPS_GEMM_TUNED_DIRECT_H_
#define POLYOPS_GEMM_TUNED_DIRECT_H_

#include "panel.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// b stays in any CPU's first cache, and one thread is all that the product is worth.
template <class Step>
POLYISA_INLINE bool suits_direct(const Product& p) {
  constexpr Index kSize = sizeof(typename Step::Sum);
  constexpr Index kMostBytes = 32768, kMostRowsOfA = 128;
  if (p.b.column != kSize || p.c.column != kSize || p.keyed_b || p.m > kMostRowsOfA) return false;
  if (p.k * larger(larger(p.b.row, -p.b.row), p.n * kSize) > kMostBytes) return false;
  // Without masks, a partial vector is slow enough to be worth packing.
  return simd::kHasMaskedMemory || p.n % Step::kColumns == 0 || p.m <= 2 * kMostRows;
}

template <class Step>
POLYISA_INLINE void run_direct_item(const Product& p, const Item& item) {
  using Sum = typename Step::Sum;
  Tile<Sum> tile = tile_for<Step>(p, {0, p.k});
  tile.a_row = item.a.row;
  tile.a_step = item.a.column;
  tile.b_step = item.b.row;
  tile.b_is_plain = tile.b_is_in_memory = false;
  tile.b_copy = nullptr;
  tile.b_vector = tile.ahead.b_vector = 0;
  tile.ahead.b = item.a.data;
  const Index m = p.m, n = p.n, widest = widest_tile<Step>(m, n);
  for (Index column = 0, columns; column < n; column += columns) {
    const Index vectors = next_width<Step>(divide_up(n - column, Step::kColumns), widest);
    columns = smaller(n - column, vectors * Step::kColumns);
    tile.a = item.a.data;
    tile.b = item.b.data + column * Index{sizeof(Sum)};
    tile.start = p.bias ? as_pointer<Sum>(p.bias) + column : nullptr;
    run_panel<Step>(p, tile, {from(item.c, 0, column), m, columns, column, nullptr});
  }
}

template <class Step>
void run_direct_part(const void* product, const Part& part) {
  run_direct_item<Step>(*static_cast<const Product*>(product), part.item);
}

template <class Step>
POLYISA_INLINE bool run_direct(const Product& p) {
  if (!p.batch) {
    run_direct_item<Step>(p, {p.a, p.b, p.c, 0});
    return true;
  }
  const auto steps = static_cast<double>((p.m + 4) * divide_up(p.n, Step::kColumns) * p.k);
  return run_in_parts(p, {1, 1, 1, 1, steps, 0, run_direct_part<Step>, &p});
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_DIRECT_H_
