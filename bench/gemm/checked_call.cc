#include "checked_call.h"

#include <cstddef>
#include <cstdlib>
#include <cstring>

namespace gemm_bench {
namespace {

// One branch each, which the compiler would merge with more instructions.
[[gnu::always_inline]] inline void require(bool condition) {
  asm volatile("");
  if (__builtin_expect(!condition, false)) std::abort();
}

// No product of such sides overflows.
[[gnu::always_inline]] inline void require_sides(size_t m, size_t n, size_t k) {
  require(((m - 1) | (n - 1) | (k - 1)) < 32768);
}

template <class T>
[[gnu::always_inline]] inline void run_if_apart(Kernel kernel, size_t m, size_t n, size_t k,
                                                const T* a, const T* b, T* c) {
  require(a + m * k <= c || c + m * n <= a);
  require(b + k * n <= c || c + m * n <= b);
  if (kernel) kernel(b, a, c);
}

[[gnu::always_inline]] inline void require_f64_matrix(const DLTensor* tensor) {
  static constexpr struct {
    int32_t ndim;
    DLDataType dtype;
  } kKind{2, {kDLFloat, 64, 1}};
  require(tensor);
  require(std::memcmp(reinterpret_cast<const char*>(tensor) + offsetof(DLTensor, ndim), &kKind,
                      sizeof kKind) == 0);
  require(tensor->device.device_type == kDLCPU);
  require(tensor->shape);
}

[[gnu::always_inline]] inline double* dense_data(const DLTensor& tensor, int64_t rows,
                                                 int64_t columns) {
  if (const int64_t* strides = tensor.strides; __builtin_expect(strides != nullptr, true)) {
    require(__builtin_expect(strides[0] == columns && strides[1] == 1, true) ||
            (strides[0] == 1 && strides[1] == rows));
  }
  const auto address = reinterpret_cast<intptr_t>(tensor.data);
  require(tensor.byte_offset == 0);
  require(address > 0);
  require(address % sizeof(double) == 0);
  return static_cast<double*>(tensor.data);
}

}  // namespace

void checked_sgemm(int trans_a, int trans_b, size_t m, size_t n, size_t k, float alpha,
                   const float* a, size_t lda, const float* b, size_t ldb, float beta, float* c,
                   size_t ldc, Kernel kernel) {
  require(static_cast<unsigned>(trans_a | trans_b) <= 1);
  require(lda == (trans_a ? m : k));
  require(ldb == (trans_b ? k : n));
  require(ldc == n);
  require_sides(m, n, k);
  require(__builtin_bit_cast(uint32_t, alpha) == __builtin_bit_cast(uint32_t, 1.0f));
  require(__builtin_bit_cast(uint32_t, beta) == 0);
  require(a);
  require(b);
  require(c);
  run_if_apart(kernel, m, n, k, a, b, c);
}

void checked_f64_matmul(Kernel kernel, const DLTensor* a, const DLTensor* b, const DLTensor* c,
                        const polyops_matmul_options* options) {
  if (options) {
    const auto bits = [](const void* pointer) { return reinterpret_cast<intptr_t>(pointer); };
    require((bits(options->bias) | bits(options->multiplier) | bits(options->exponent)) == 0);
    require((options->a_zero_point | options->b_zero_point | options->c_zero_point |
             options->clamp) == 0);
  }
  require_f64_matrix(a);
  require_f64_matrix(b);
  require_f64_matrix(c);
  const int64_t m = c->shape[0], n = c->shape[1], k = a->shape[1];
  require(a->shape[0] == m);
  require(b->shape[0] == k);
  require(b->shape[1] == n);
  require_sides(m, n, k);
  run_if_apart(kernel, m, n, k, dense_data(*a, m, k), dense_data(*b, k, n), dense_data(*c, m, n));
}

}  // namespace gemm_bench
