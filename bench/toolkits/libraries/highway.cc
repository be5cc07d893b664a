// The same four targets as polyisa's defaults.
#define HWY_DISABLED_TARGETS (~(HWY_SSE2 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3))
#define HWY_TARGET_INCLUDE "highway.cc"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "functions.h"

HWY_BEFORE_NAMESPACE();
namespace kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#define DEFINE(name, T, formula)               \
  SIGNATURE(name, T) {                         \
    const hn::ScalableTag<T> d;                \
    size_t i = 0;                              \
    for (; i + Lanes(d) <= n; i += Lanes(d)) { \
      const auto x = LoadU(d, a + i);          \
      const auto y = LoadU(d, b + i);          \
      StoreU(formula, d, out + i);             \
    }                                          \
    if (i == n) return;                        \
    const auto x = LoadN(d, a + i, n - i);     \
    const auto y = LoadN(d, b + i, n - i);     \
    StoreN(formula, d, out + i, n - i);        \
  }

FOR_EACH_FUNCTION(DEFINE)

}  // namespace kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels {

#define EXPORT(name, T, formula)                                                   \
  HWY_EXPORT(name);                                                                \
  extern "C" __attribute__((visibility("default"))) SIGNATURE(highway_##name, T) { \
    HWY_DYNAMIC_DISPATCH(name)(a, b, out, n);                                      \
  }

FOR_EACH_FUNCTION(EXPORT)

}  // namespace kernels
#endif
