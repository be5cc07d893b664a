// The tuned product: chooses among the paths, by their costs.

#ifndef POLYOPS_GEMM_TUNED_CHOICE_H_
#define POLYOPS_GEMM_TUNED_CHOICE_H_

#include "axpys.h"
#include "blocked.h"
#include "costs.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

template <class Step>
[[gnu::noinline]] bool run_route(const Product& p, const Route& route) {
  const Index spare = route.spare_columns;
  const bool transposed = route.by_columns_of_b;
  using DotProducts = Dots<typename Step::Dot>;
  // One pass through a matrix of floats is as quick where it lies as it would be packed.
  if constexpr (kIsFloat<Step>) {
    if (suits_axpys<Step>(p)) return run_axpys<Step>(p);
  }
  const bool needs_no_packing = spare == p.n || (kIsFloat<Step> && transposed && p.m == 1);
  const Weights weights = needs_no_packing ? Weights{} : packed_weights<Step>(p);
  const Index tiled = weights.data ? p.n : transposed ? 0 : p.n - spare;
  if (tiled == p.n) return run_blocked<Step>(p, tiled, weights);

  const DotProducts rest(p, transposed, tiled);
  // The second half must not fail once the first has written to c.
  if (tiled != 0 &&
      !(reserve_scratch(p, rest.scratch_bytes()) && run_blocked<Step>(p, tiled, weights)))
    return false;
  return rest.run();
}

// False, with c untouched, if there is no scratch memory.
template <class Step>
bool run_product(const Product& p) {
  // Only strides of 0 make such sides, and the sizes below would overflow.
  Index elements;
  if (__builtin_mul_overflow(p.k, larger(p.m, p.n), &elements) || elements > PTRDIFF_MAX >> 12) {
    return false;
  }
  const Route route = Costs<Step>::cheapest(p);
  // The transposed product reads a transposed operand as it lies, but must transpose c instead.
  constexpr Index kSize = sizeof(typename Step::B);
  if (kIsFloat<Step> && (p.a.column != kSize || p.b.column != kSize) && can_transpose(p) &&
      p.m > 1 && p.n > 1) {
    Product turned = p;
    transpose(turned);
    const Route other = Costs<Step>::cheapest(turned);
    if (other.cost < route.cost) return run_route<Step>(turned, other);
  }
  return run_route<Step>(p, route);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_CHOICE_H_
