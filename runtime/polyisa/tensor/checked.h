// The general route of a call: everything is checked before anything is written.

#ifndef POLYISA_TENSOR_CHECKED_H_
#define POLYISA_TENSOR_CHECKED_H_

#include <dlpack/dlpack.h>
#include <polyisa/context/error.h>
#include <polyisa/tensor/aliasing.h>
#include <polyisa/tensor/broadcast.h>
#include <polyisa/tensor/direct.h>
#include <polyisa/tensor/engine.h>
#include <polyisa/tensor/kernel.h>
#include <polyisa/tensor/overlap.h>
#include <polyisa/tensor/view.h>
#include <polyisa/threads/pool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

namespace polyisa::tensor {
namespace {

// What the engine asks of the library around it.
struct Host {
  int (*selected_index)(size_t function);
  int (*verbosity)();
  size_t (*last_cache_bytes)();
};

__attribute__((cold, noinline)) inline void log_call(const Kernel& kernel,
                                                     const DLTensor* const* tensors) {
  Message message;
  for (size_t i = 0; i < kernel.count; ++i) {
    const char* separator = i == 0 ? "" : i == kernel.first_output ? " -> " : ", ";
    add_strided_tensor(message.add("%s%s ", separator, kernel.operands[i]), *tensors[i]);
  }
  fprintf(stderr, "%s: %s\n", kernel.name, message.text());
}

__attribute__((cold, noinline)) inline const Variant& look_up_and_log(
    const Host& host, const Kernel& kernel, const Function& function,
    const DLTensor* const* tensors) {
  const Variant* variant = function.variants[host.selected_index(function.index)];
  host.verbosity() >= 2 ? log_call(kernel, tensors)
                        : function.known.store(variant, std::memory_order_relaxed);
  return *variant;
}

__attribute__((noinline)) inline int check_outputs(const Kernel& kernel, const View* views) {
  for (size_t i = kernel.first_output; i < kernel.count; ++i) {
    if (const int code = check_self_overlap(kernel.name, kernel.operands[i], views[i])) return code;
    for (size_t j = kernel.first_output; j < i; ++j) {
      const Overlap overlap = find_overlap(views[i], views[j], kThoroughSearch);
      if (overlap == Overlap::kNo) continue;
      return refuse_overlap(kernel.name, kernel.operands[i], views[i], kernel.operands[j], overlap);
    }
  }
  return kOk;
}

constexpr size_t kAlwaysCached = size_t{1} << 20;
constexpr size_t kAlwaysCachedElements = kAlwaysCached / kLargestElement;

inline bool exceeds_cache(const Host& host, const Layout& layout, const View* views) {
  if (layout.elements <= kAlwaysCachedElements / layout.count) return false;
  uint64_t bytes = 0;
  for (size_t i = 0; i < layout.count; ++i) {
    bytes +=
        smaller(static_cast<size_t>(views[i].count) * views[i].size, views[i].end - views[i].begin);
  }
  return bytes > kAlwaysCached && bytes > host.last_cache_bytes();
}

__attribute__((noinline)) inline int run_tiled(const Kernel& kernel, Layout layout,
                                               const View* views, const Loops& loops,
                                               const Resources& resources) {
  Copies copies;
  for (size_t i = 0; i < layout.first_scalar; ++i) {
    if (find_aliasing(layout, views, i) != Aliasing::kHarmful) continue;
    const size_t bytes =
        copies.replace(layout, layout.operands[i], *loops.variant.movers, resources);
    if (bytes == 0) continue;
    return Message()
        .add("%s: out of memory: %s overlaps an output, and a copy needs %zu bytes", kernel.name,
             kernel.operands[i], bytes)
        .fail(kNoMemory);
  }
  run(layout, loops, resources);
  return kOk;
}

template <class A>
int run_strided(const Host& host, const Kernel& kernel, const Loops& loops, const View* views,
                Resources resources) {
  Operand operands[A::kCount];
  size_t extents[kMaxDimensions];
  Layout layout{operands, A::kFirstScalar, A::kFirstOutput, A::kCount, 0, 0, extents};
  read_dimensions(layout, views);
  if (!views[A::kFirstOutput].dense) sort_dimensions(layout);
  merge_dimensions(layout);

  // An output may lie over a scalar, which the loops read more than once.
  alignas(kLargestElement) char values[A::kCount][kLargestElement];
  for (size_t i = A::kFirstScalar; i < A::kFirstOutput; ++i) {
    operands[i].data = static_cast<char*>(memcpy(values[i], views[i].data, views[i].size));
  }

  Aliasing worst = Aliasing::kNone;
  for (size_t i = 0; i < A::kFirstScalar; ++i) {
    const Aliasing aliasing = find_aliasing(layout, views, i);
    if (aliasing > worst) worst = aliasing;
  }
  // Lines that were just read are in the cache anyway.
  resources.stream = worst == Aliasing::kNone && exceeds_cache(host, layout, views);
  if (worst != Aliasing::kHarmful &&
      try_direct<A>(layout, loops.variant, worst == Aliasing::kInPlace, resources)) {
    return kOk;
  }
  return run_tiled(kernel, layout, views, loops, resources);
}

// Any call whose types are known to be right.
template <class A>
__attribute__((noinline, flatten)) int check_and_run(const Host& host, threads::Pool* pool,
                                                     const Kernel& kernel, const Function& function,
                                                     const DLTensor* const* tensors) {
  View views[A::kCount];
#pragma GCC unroll 4
  for (size_t i = 0; i < A::kCount; ++i) {
    const Flaw flaw = inspect(*tensors[i], views[i]);
    if (flaw != Flaw::kNone) return refuse(kernel.name, kernel.operands[i], tensors[i], flaw);
  }
  const Variant* variant = function.known_variant();
  if (variant == nullptr) variant = &look_up_and_log(host, kernel, function, tensors);
  if (!shapes_fit<A>(tensors)) return refuse_shapes(kernel, tensors);
  const View& out = views[A::kFirstOutput];
  if (out.count == 0) return kOk;
  if (!out.dense || A::kCount > A::kFirstOutput + 1) {
    if (const int code = check_outputs(kernel, views)) return code;
  }
  const int threads = useful_threads(pool, static_cast<size_t>(out.count), function.cost);
  return run_strided<A>(host, kernel, {function.flat, *variant}, views, {pool, threads, false});
}

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_CHECKED_H_
