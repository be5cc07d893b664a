// The tuned product: chooses among the paths, by their costs.

#ifndef POLYOPS_GEMM_TUNED_CHOICE_H_
#define POLYOPS_GEMM_TUNED_CHOICE_H_

#include "axpys.h"
#include "blocked.h"
#include "dots.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Costs count the slots of a core that does two vector multiply-adds a cycle.
template <class Step>
struct Costs {
  using Dot = typename Step::Dot;

  // `count` dot products with one line. Each also adds up its lanes and is stored alone.
  POLYISA_INLINE static Index dots(Index count, Index k) {
    return count * (divide_up(k, kSpan<Dot>) * 5 / 4 + (kIsFloat<Step> ? 10 : 24));
  }

  // One row by one vector of columns, however few of them there are.
  static constexpr Index vector(Index k) { return divide_up(k, Dot::kDepth); }

  static constexpr Index kTransposingAVector = kIsFloat<Step> ? 8 : 20;
  static constexpr Index kSettingUp = 200;
};

// Whether few rows of a are better multiplied by the columns of b as they lie.
template <class Step>
POLYISA_INLINE bool prefers_transposed_dots(const Product& p) {
  using Cost = Costs<Step>;
  if (p.b.row != sizeof(typename Step::B) || p.b.column == p.b.row) return false;
  if (p.m > Dots<typename Step::Dot>::kMostCount || p.k < kLeastDotTerms<Step>) return false;
  return Cost::dots(p.m, p.k) * smaller(p.n, Step::kColumns) <
         (p.m + Cost::kTransposingAVector) * Cost::vector(p.k);
}

// Columns that do not fill a vector waste its lanes, which dot products do not.
template <class Step>
POLYISA_INLINE Index columns_for_dots(const Product& p) {
  using Cost = Costs<Step>;
  const Index spare = p.n & (Step::kColumns - 1);
  if (spare == 0 || p.a.column != sizeof(typename Step::B) || p.k < kLeastDotTerms<Step>) return 0;
  // A lone vector of columns has too few sums to hide the latency of the multiply-add.
  const Index by_tiles = Cost::vector(p.k) * (spare < p.n ? p.m : larger(p.m, 8));
  const bool is_packed = p.n == 1 && p.b.row == p.a.column;
  const Index packing = is_packed ? 0 : Cost::vector(p.k) * 4;
  const Index by_dots = Cost::dots(spare, p.k) * round_up(p.m, kDotLines) + packing;
  return by_dots + (spare < p.n ? Cost::kSettingUp : 0) < by_tiles ? spare : 0;
}

template <class Step>
POLYISA_INLINE bool run_best_path(const Product& p) {
  const Index spare = columns_for_dots<Step>(p);
  using DotProducts = Dots<typename Step::Dot>;
  const bool transposed = prefers_transposed_dots<Step>(p);
  // One pass through a matrix of floats is as quick where it lies as it would be packed.
  if constexpr (kIsFloat<Step>) {
    if (suits_axpys<Step>(p)) return run_axpys<Step>(p);
  }
  const bool needs_no_packing = spare == p.n || (kIsFloat<Step> && transposed && p.m == 1);
  const Weights weights = needs_no_packing ? Weights{} : packed_weights<Step>(p);
  if (!weights.data && (transposed || spare == p.n)) return DotProducts(p, transposed, 0).run();

  const Index tiled = weights.data ? p.n : p.n - spare;
  if (tiled == p.n) return run_blocked<Step>(p, tiled, weights);
  // The second half must not fail once the first has written to c.
  const DotProducts rest(p, false, tiled);
  return reserve_scratch(p, rest.scratch_bytes()) && run_blocked<Step>(p, tiled, weights) &&
         rest.run();
}

// False, with c untouched, if there is no scratch memory.
template <class Step>
bool run_product(const Product& p) {
  // Only strides of 0 make such sides, and the sizes below would overflow.
  Index elements;
  if (__builtin_mul_overflow(p.k, larger(p.m, p.n), &elements) || elements > PTRDIFF_MAX >> 12) {
    return false;
  }
  return run_best_path<Step>(p);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_CHOICE_H_
