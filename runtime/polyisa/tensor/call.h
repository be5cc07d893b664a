// One call of an entry point on tensors, by the shortest route that can take it.

#ifndef POLYISA_TENSOR_CALL_H_
#define POLYISA_TENSOR_CALL_H_

#include <dlpack/dlpack.h>
#include <polyisa/tensor/checked.h>
#include <polyisa/tensor/dense.h>
#include <polyisa/tensor/direct.h>
#include <polyisa/tensor/kernel.h>
#include <polyisa/threads/pool.h>
#include <stddef.h>
#include <stdint.h>

namespace polyisa::tensor {
namespace {

// These two return whether they have run the call. `elements` is what count_dense gave.

// For operands that are_flat.
template <class A>
bool try_flat(const Function& function, const DLTensor* const* tensors, size_t elements) {
  Strip strips[A::kCount];
  size_t arrays = 0;
  for (size_t i = 0; i < A::kFirstScalar; ++i) arrays += tensors[i]->ndim != 0;
  if (__builtin_expect(arrays == A::kFirstScalar, true)) {
    if (!read_data<A>(tensors, strips, [=](size_t) { return elements; })) return false;
    return function.flat(strips, elements), true;
  }
  const auto count_of = [=](size_t i) { return tensors[i]->ndim != 0 ? elements : 1; };
  if (arrays == 0 || elements > kAlwaysCachedElements || !read_data<A>(tensors, strips, count_of)) {
    return false;
  }
  for (size_t i = 0; i < A::kCount; ++i) {
    strips[i].row_stride = 0;
    strips[i].stride = tensors[i]->ndim != 0 ? stride_of(*tensors[i]) : 0;
  }
  return function.known_variant()->rows(strips, 1, elements), true;
}

// Out of line, since it would leave the flat route too few registers.
template <class A>
__attribute__((noinline, flatten)) bool try_plane(const Function& function,
                                                  const DLTensor* const* tensors, size_t elements) {
  if (elements > kAlwaysCachedElements) return false;
  Strip strips[A::kCount];
  const Plane plane = read_plane<A>(tensors, elements, strips);
  if (plane.length == 0) return false;
  const Variant& variant = *function.known_variant();
  const size_t rows = static_cast<uint32_t>(elements) / static_cast<uint32_t>(plane.length);
  RowLoop* loop = variant.rows;
  if (is_better_packed(rows, plane.length, variant.lanes, plane.columns == 0)) {
    const bool is_short = plane.length < variant.lanes && plane.columns < 2;
    loop = is_short && !works_in_place<A>(strips) ? variant.short_rows : nullptr;
  }
  if (loop != nullptr) loop(strips, rows, plane.length);
  return loop != nullptr;
}

template <class A>
int call(const Host& host, threads::Pool* pool, const Kernel& kernel,
         const DLTensor* const* tensors) {
  for (size_t i = 0; i < A::kCount; ++i) {
    if (tensors[i] == nullptr) return refuse(kernel.name, kernel.operands[i], nullptr, Flaw::kNull);
  }
  const Function* function = find_function<A>(kernel, tensors);
  if (function == nullptr) return refuse_types(kernel, tensors);

  const size_t elements = count_dense(*tensors[A::kFirstOutput]);
  if (elements != 0 && function->known_variant() != nullptr &&
      useful_threads(pool, elements, function->cost) == 1) {
    const bool has_run = are_flat<A>(tensors, 0) ? try_flat<A>(*function, tensors, elements)
                                                 : try_plane<A>(*function, tensors, elements);
    if (has_run) return kOk;
  }
  return check_and_run<A>(host, pool, kernel, *function, tensors);
}

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_CALL_H_
