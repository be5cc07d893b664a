// The plain product: three loops on one thread.

#include "product.h"

namespace polyops::gemm {
namespace {

template <class Sum>
Sum element(const Input& matrix, Type type, int32_t zero_point, Index row, Index column) {
  const char* address = from(matrix, row, column).data;
  if (is_float(type)) return *reinterpret_cast<const Sum*>(address);
  const int32_t value =
      type == Type::kU8 ? static_cast<uint8_t>(*address) : int32_t{static_cast<int8_t>(*address)};
  return static_cast<Sum>(value - zero_point);
}

// Cold, or the compiler would make a copy of the loops for each set of options.
template <class Sum>
[[gnu::cold, gnu::noinline]] void multiply_items(const Product& p) {
  for (Index index = 0; index < count_of(p); ++index) {
    const Item item = item_of(p, index);
    for (Index row = 0; row < p.m; ++row) {
      for (Index column = 0; column < p.n; ++column) {
        Sum sum = 0;
        for (Index i = 0; i < p.k; ++i) {
          sum += element<Sum>(item.a, p.a_type, p.a_zero_point, row, i) *
                 element<Sum>(item.b, p.b_type, p.b_zero_point, i, column);
        }
        store_sum(p, column, sum, from(item.c, row, column).data);
      }
    }
  }
}

}  // namespace

template <class Sum>
void store_sums(const Product& product, Index column, const Sum* sums, Index count, char* c,
                Index stride) {
  for (Index i = 0; i < count; ++i) store_sum(product, column + i, sums[i], c + i * stride);
}
template void store_sums(const Product&, Index, const float*, Index, char*, Index);
template void store_sums(const Product&, Index, const double*, Index, char*, Index);

void multiply_by_reference(const Product& product) {
  switch (product.c_type) {
    case Type::kF32:
      return multiply_items<float>(product);
    case Type::kF64:
      return multiply_items<double>(product);
    default:
      return multiply_items<uint32_t>(product);
  }
}

}  // namespace polyops::gemm
