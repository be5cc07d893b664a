// polyops_matmul: the short ways for plain matrices, whose full checks could take longer than their
// product.

#include <cstddef>
#include <cstring>

#include "dense.h"
#include "tensors.h"

namespace polyops::gemm {
namespace {

// A tensor's number of dimensions and its type, as one word.
uint64_t kind_of(const DLTensor& tensor) {
  static_assert(offsetof(DLTensor, dtype) == offsetof(DLTensor, ndim) + 4);
  uint64_t kind;
  std::memcpy(&kind, reinterpret_cast<const char*>(&tensor) + offsetof(DLTensor, ndim),
              sizeof kind);
  return kind;
}

uint64_t kind_of_matrix(uint8_t code, uint8_t bits) {
  return kind_of({nullptr, {}, 2, {code, bits, 1}, nullptr, nullptr, 0});
}

// From the lower half of the address space, no matrix within the limits below can wrap.
[[gnu::always_inline]] inline bool can_be_read(const DLTensor& tensor) {
  static constexpr DLDeviceType kCpu = kDLCPU;
  return holds(std::memcmp(&tensor.device.device_type, &kCpu, sizeof kCpu) == 0) &&
         holds(tensor.shape) && holds(reinterpret_cast<intptr_t>(tensor.data) > 0);
}

// A tensor of two dimensions. Strides are in elements.
struct PlainMatrix {
  // So that no size overflows, even in 32 bits.
  static constexpr uint64_t kLimit = 8192;

  [[gnu::always_inline]] bool read(const DLTensor& tensor, Index size) {
    if (!can_be_read(tensor)) return false;
    const auto last_row = static_cast<uint64_t>(tensor.shape[0]) - 1,
               last_column = static_cast<uint64_t>(tensor.shape[1]) - 1;
    const uint64_t down =
        tensor.strides ? static_cast<uint64_t>(tensor.strides[0]) : last_column + 1;
    const uint64_t across = tensor.strides ? static_cast<uint64_t>(tensor.strides[1]) : 1;
    if (!holds((last_row | last_column | down | across | tensor.byte_offset) < kLimit))
      return false;
    rows = static_cast<Index>(tensor.shape[0]);
    columns = static_cast<Index>(tensor.shape[1]);
    row = static_cast<Index>(down);
    column = static_cast<Index>(across);
    data = static_cast<char*>(tensor.data) + tensor.byte_offset;
    bytes =
        static_cast<size_t>(static_cast<Index>(last_row * down + last_column * across + 1) * size);
    return holds((reinterpret_cast<uintptr_t>(data) & static_cast<uintptr_t>(size - 1)) == 0);
  }

  [[gnu::always_inline]] bool read_result(const DLTensor& tensor, Index size) {
    return read(tensor, size) && holds(column == 1) && holds(row >= columns);
  }

  [[gnu::always_inline]] bool read_input(const DLTensor& tensor, Index size, const Bounds& c) {
    return read(tensor, size) && holds(bounds().lies_apart_from(c));
  }

  Bounds bounds() const { return {data, bytes}; }

  Index rows, columns, row, column;
  char* data;
  size_t bytes;
};

[[gnu::noinline]] int plain_matmul(polyops_context* context, const DLTensor* a, const DLTensor* b,
                                   DLTensor* c, const polyops_matmul_options& options) {
  const auto is_matrix = [](const DLTensor* t) { return t->ndim == 2 && t->dtype.lanes == 1; };
  Product p = plain_product(type_of(*a), type_of(*b), type_of(*c));
  const Index size = size_of(p.a_type), c_size = size_of(p.c_type);
  PlainMatrix of_a, of_b, of_c;
  const bool is_plain = is_matrix(a) && is_matrix(b) && is_matrix(c) &&
                        types_agree(p.a_type, p.b_type, p.c_type) && of_c.read_result(*c, c_size) &&
                        of_a.read_input(*a, size, of_c.bounds()) && of_a.rows == of_c.rows &&
                        of_b.read_input(*b, size, of_c.bounds()) && of_b.rows == of_a.columns &&
                        of_b.columns == of_c.columns;
  if (!is_plain) return checked_matmul(context, a, b, c, options);
  p.m = of_c.rows;
  p.n = of_c.columns;
  p.k = of_a.columns;
  p.a = {of_a.data, of_a.row * size, of_a.column * size};
  p.b = {of_b.data, of_b.row * size, of_b.column * size};
  p.c = {of_c.data, of_c.row * c_size, c_size};
  const Bounds bounds = of_c.bounds();
  if (int error = apply_options(options, {*c, &bounds}, p)) return error;
  return multiply_in(context, b, options, p);
}

template <class T>
[[gnu::always_inline]] inline bool is_quick(const OrientedProduct<T>& p) {
  return sides_are_up_to(64, p.m, p.n, p.k) || (is_small(p) && !is_worth_threads(p));
}

// Reads matrices of T straight into a small product. Each goes to memory before the next is read,
// which is cheaper than saving registers to hold them all.
template <class T>
[[gnu::always_inline]] inline bool multiply_small(const DLTensor& a, const DLTensor& b,
                                                  const DLTensor& c) {
  constexpr Index kSize = sizeof(T);
  OrientedProduct<T> p;
  const auto keep = [&p] { __asm__("" : "+m"(p)); };
  PlainMatrix matrix;
  if (!matrix.read_result(c, kSize)) return false;
  const Bounds of_c = matrix.bounds();
  p.m = matrix.rows;
  p.n = matrix.columns;
  p.c = reinterpret_cast<T*>(matrix.data);
  p.c_row = matrix.row;
  p.scaling = nullptr;
  keep();
  if (!matrix.read_input(a, kSize, of_c) || !holds(matrix.rows == p.m)) return false;
  p.k = matrix.columns;
  p.a = reinterpret_cast<const T*>(matrix.data);
  p.a_row = matrix.row;
  p.a_column = matrix.column;
  keep();
  if (!matrix.read_input(b, kSize, of_c) || !holds(matrix.rows == p.k) ||
      !holds(matrix.columns == p.n))
    return false;
  if (!holds(matrix.column == 1) && matrix.row != 1) return false;
  p.b = reinterpret_cast<const T*>(matrix.data);
  p.b_line = matrix.row;
  p.orient(matrix.column);
  const SmallKernels<T>* kernels = small_kernels<T>();
  if (!holds(kernels) || !is_quick(p)) return false;
  kernels->run(p);
  return true;
}

constexpr polyops_matmul_options kNoOptions{};

bool asks_for_plain_sums(const polyops_matmul_options& options) {
  const int32_t numbers =
      options.a_zero_point | options.b_zero_point | options.c_zero_point | options.clamp;
  const auto bits = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  return holds(numbers == 0) &&
         holds((bits(options.bias) | bits(options.multiplier) | bits(options.exponent)) == 0);
}

[[gnu::noinline]] int any_matmul(polyops_context* context, const DLTensor* a, const DLTensor* b,
                                 DLTensor* c, const polyops_matmul_options* given) {
  const polyops_matmul_options& options = given ? *given : kNoOptions;
  if (!holds(a) || !holds(b) || !holds(c)) return checked_matmul(context, a, b, c, options);
  const uint64_t kind = kind_of(*c);
  if (kind_of(*a) == kind && kind_of(*b) == kind && asks_for_plain_sums(options) &&
      !keeps_b(context, options)) {
    if (kind == kind_of_matrix(kDLFloat, 32) && multiply_small<float>(*a, *b, *c))
      return POLYOPS_OK;
    if (kind == kind_of_matrix(kDLFloat, 64) && multiply_small<double>(*a, *b, *c))
      return POLYOPS_OK;
  }
  return plain_matmul(context, a, b, c, options);
}

[[gnu::always_inline]] inline bool has_strides(const DLTensor& tensor, int64_t down,
                                               int64_t across) {
  return holds(tensor.strides[0] == down) && holds(tensor.strides[1] == across);
}

[[gnu::always_inline]] inline bool has_dense_rows(const DLTensor& tensor, int64_t columns) {
  return !holds(tensor.strides) || has_strides(tensor, columns, 1);
}

template <class T>
[[gnu::noinline]] bool choose_if_quick(OrientedProduct<T>& p) {
  if (!is_quick(p)) return false;
  known_small_kernels<T>.load(std::memory_order_relaxed)->choose(p);
  return true;
}

template <class T>
[[gnu::always_inline]] inline bool multiply_dense(const DenseProduct<T>& dense) {
  const SmallKernels<T>* kernels = known_small_kernels<T>.load(std::memory_order_relaxed);
  if (!dense.is_sound()) return false;
  OrientedProduct<T> p = dense.small();  // Not const, or GCC would keep it in memory.
  const auto kernel = kernels->at_once(p);
  if (!holds(kernel)) {
    OrientedProduct<T> in_memory = dense.small();
    return choose_if_quick(in_memory);
  }
  run_small_panel(kernel, p, 0, p.n);
  return true;
}

template <class T>
[[gnu::always_inline]] inline bool multiply_if_dense(const DLTensor& a, const DLTensor& b,
                                                     const DLTensor& c) {
  if (!can_be_read(a) || !can_be_read(b) || !can_be_read(c)) return false;
  const auto bits = [](const DLTensor& t) { return reinterpret_cast<uintptr_t>(t.data); };
  int64_t m = c.shape[0], n = c.shape[1], k = a.shape[1];
  __asm__("" : "+r"(m), "+r"(n));  // Or the compiler would move them through a vector.
  if (!holds((a.byte_offset | b.byte_offset | c.byte_offset) == 0) ||
      !holds((bits(a) | bits(b) | bits(c)) % sizeof(T) == 0) || !holds(a.shape[0] == m) ||
      !holds(b.shape[0] == k) || !holds(b.shape[1] == n) || !has_dense_rows(c, n) ||
      static_cast<Index>(m | n | k) != (m | n | k)) {
    return false;
  }
  const auto run = [&](bool trans_a, bool trans_b) __attribute__((always_inline)) {
    return multiply_dense<T>({static_cast<Index>(m), static_cast<Index>(n), static_cast<Index>(k),
                              static_cast<const T*>(a.data), static_cast<const T*>(b.data),
                              static_cast<T*>(c.data), trans_a, trans_b});
  };
  if (!has_dense_rows(a, k))
    return has_strides(a, 1, m) && has_dense_rows(b, n) && run(true, false);
  if (!has_dense_rows(b, n)) return has_strides(b, 1, k) && run(false, true);
  return run(false, false);
}

template <class T>
[[gnu::always_inline]] inline int expect_dense(polyops_context* context, const DLTensor* a,
                                               const DLTensor* b, DLTensor* c,
                                               const polyops_matmul_options* options) {
  if (!holds(known_small_kernels<T>.load(std::memory_order_relaxed)))
    return find_and_restart<T, polyops_matmul, any_matmul>(context, a, b, c, options);
  return multiply_if_dense<T>(*a, *b, *c) ? POLYOPS_OK : any_matmul(context, a, b, c, options);
}

}  // namespace
}  // namespace polyops::gemm

int polyops_matmul(polyops_context* context, const DLTensor* a, const DLTensor* b, DLTensor* c,
                   const polyops_matmul_options* options) {
  using namespace polyops::gemm;
  if (holds(a) && holds(b) && holds(c) &&
      (!holds(options) || (holds(options->b_key == 0) && asks_for_plain_sums(*options)))) {
    const uint64_t kind = kind_of(*c);
    if (holds(kind_of(*a) == kind) && holds(kind_of(*b) == kind)) {
      if (holds(kind == kind_of_matrix(kDLFloat, 64)))
        return expect_dense<double>(context, a, b, c, options);
      if (kind == kind_of_matrix(kDLFloat, 32))
        return expect_dense<float>(context, a, b, c, options);
    }
  }
  return any_matmul(context, a, b, c, options);
}
