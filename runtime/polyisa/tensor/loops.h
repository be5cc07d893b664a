// Makes a functor's Variant for the current target.

#ifndef POLYISA_TENSOR_LOOPS_H_
#define POLYISA_TENSOR_LOOPS_H_

#include <polyisa/target.h>
#include <polyisa/tensor/blocks.h>
#include <polyisa/tensor/operands.h>
#include <polyisa/tensor/rows.h>
#include <polyisa/tensor/short_rows.h>
#include <polyisa/tensor/singly.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>
#include <type_traits>

POLYISA_BEGIN_TARGET
namespace polyisa::tensor {
namespace {

template <size_t kSize, class... Operands>
constexpr bool kAreNumbersOf = ((std::is_arithmetic_v<typename Operands::Type> &&
                                 sizeof(typename Operands::Type) == kSize) &&
                                ...);

template <class Functor, bool kIsCheap, class... In, class... Scalars, class... Out>
constexpr Variant make_variant(List<In...>, List<Scalars...>, List<Out...>, const Movers& movers) {
  using Outputs = List<Out...>;
  constexpr RowLoop* kRows = Rows<Functor, List<In...>, List<Scalars...>, Outputs>::run;
  Variant variant{kRows, nullptr, nullptr, nullptr, Functor::kLanes, &movers};
  // Where arithmetic takes the time, a pass through a buffer is not worth more code.
  constexpr size_t kSize = WordShuffle::kWindow / Functor::kLanes;
  if constexpr (!Functor::kIsHeavy && kAreNumbersOf<kSize, In..., Scalars..., Out...>) {
    using Inputs = List<In..., Scalars...>;
    if constexpr (kSize >= 4) {
      variant.short_rows = ShortRows<Functor, kSize, Inputs, Outputs, kRows>::run;
      variant.blocks = Blocks<Functor, kSize, Inputs, Outputs>::run;
    }
    if constexpr (kIsCheap) variant.singly = Singly<Functor, Inputs, Outputs>::run;
  }
  return variant;
}

}  // namespace
}  // namespace polyisa::tensor
POLYISA_END_TARGET

#endif  // POLYISA_TENSOR_LOOPS_H_
