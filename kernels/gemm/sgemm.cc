// polyops_sgemm: from BLAS's arguments to a checked product.

#include <atomic>
#include <initializer_list>

#include "product.h"
#include "tiny.h"

namespace polyops::gemm {
namespace {

constexpr char kName[] = "polyops_sgemm";

// Null until the first call, and for the reference product.
std::atomic<const TinyKernels*> tiny_kernels{nullptr};

// A matrix as it lies in memory.
struct Stored {
  const float* data;
  size_t rows, columns, stride;

  Stored(const float* first, int transposed, size_t height, size_t width, size_t leading)
      : data(first),
        rows(transposed ? width : height),
        columns(transposed ? height : width),
        stride(leading) {}

  size_t bytes() const { return ((rows - 1) * stride + columns) * sizeof(float); }

  bool lies_apart_from(const Stored& other) const {
    const uintptr_t distance =
        reinterpret_cast<uintptr_t>(other.data) - reinterpret_cast<uintptr_t>(data);
    return distance >= bytes() && 0 - distance >= other.bytes();
  }

  Input matrix(int transpose) const {
    const Input input{reinterpret_cast<const char*>(data),
                      rows > 1 ? static_cast<Index>(stride * sizeof(float)) : 0, sizeof(float)};
    return transpose ? transposed(input) : input;
  }
};

int check_stride(const char* name, const Stored& matrix) {
  if (matrix.stride >= matrix.columns) return POLYOPS_OK;
  return polyops_set_error(POLYOPS_ERROR_ARGUMENT, "%s: ld%s is %zu, but must be at least %zu",
                           kName, name, matrix.stride, matrix.columns);
}

int check_memory(const char* name, const Stored& matrix) {
  if (!matrix.data) return polyops_set_error(POLYOPS_ERROR_ARGUMENT, "%s: %s is NULL", kName, name);
  Index bytes = 0;
  if (__builtin_mul_overflow(matrix.rows - 1, matrix.stride, &bytes) ||
      __builtin_add_overflow(bytes, matrix.columns, &bytes) ||
      __builtin_mul_overflow(bytes, sizeof(float), &bytes)) {
    return polyops_set_error(POLYOPS_ERROR_OVERFLOW, "%s: %s is beyond the address space", kName,
                             name);
  }
  return POLYOPS_OK;
}

// Blocks of one matrix interleave without sharing an element, which BLAS allows.
[[gnu::noinline]] bool share_elements(const Stored& first, const Stored& second) {
  int64_t layouts[2][4];
  DLTensor tensors[2];
  for (const int i : {0, 1}) {
    const Stored& matrix = i ? second : first;
    layouts[i][0] = static_cast<int64_t>(matrix.rows);
    layouts[i][1] = static_cast<int64_t>(matrix.columns);
    layouts[i][2] = static_cast<int64_t>(matrix.rows > 1 ? matrix.stride : matrix.columns);
    layouts[i][3] = 1;
    tensors[i] = {const_cast<float*>(matrix.data),
                  {kDLCPU, 0},
                  2,
                  {kDLFloat, 32, 1},
                  layouts[i],
                  layouts[i] + 2,
                  0};
  }
  return polyops_tensor_overlap(&tensors[0], &tensors[1]);
}

int check_input(const char* name, const Stored& input, const Stored& c) {
  if (int error = check_memory(name, input)) return error;
  if (input.lies_apart_from(c) || !share_elements(input, c)) return POLYOPS_OK;
  return polyops_set_error(POLYOPS_ERROR_OVERLAP, "%s: c overlaps %s", kName, name);
}

void scale(float* c, size_t m, size_t n, size_t ldc, float beta) {
  for (size_t row = 0; row < m && beta != 1; ++row) {
    float* values = c + row * ldc;
    for (size_t i = 0; i < n; ++i) values[i] = beta == 0 ? 0 : beta * values[i];
  }
}

inline Product product_of(const Input& a, const Input& b, const Stored& c, size_t k, float alpha,
                          float beta) {
  Product p = plain_product(Type::kF32, Type::kF32, Type::kF32);
  p.m = static_cast<Index>(c.rows);
  p.n = static_cast<Index>(c.columns);
  p.k = static_cast<Index>(k);
  p.a = a;
  p.b = b;
  p.c = {const_cast<char*>(c.matrix(0).data), c.matrix(0).row, sizeof(float)};
  p.alpha = alpha;
  p.beta = beta;
  return p;
}

[[gnu::noinline]] int checked_sgemm(int trans_a, int trans_b, size_t m, size_t n, size_t k,
                                    float alpha, const float* a, size_t lda, const float* b,
                                    size_t ldb, float beta, float* c, size_t ldc) {
  if (!tiny_kernels.load(std::memory_order_relaxed) && tuned_product_is_on()) {
    tiny_kernels.store(static_cast<const TinyKernels*>(polyops_gemm_tiny()),
                       std::memory_order_relaxed);
  }
  if ((trans_a | trans_b) & ~1) {
    return polyops_set_error(POLYOPS_ERROR_ARGUMENT, "%s: trans_%s is %d, but must be 0 or 1",
                             kName, trans_a & ~1 ? "a" : "b", trans_a & ~1 ? trans_a : trans_b);
  }
  const Stored of_a(a, trans_a, m, k, lda), of_b(b, trans_b, k, n, ldb), of_c(c, 0, m, n, ldc);
  if (int error = check_stride("a", of_a)) return error;
  if (int error = check_stride("b", of_b)) return error;
  if (int error = check_stride("c", of_c)) return error;
  if (m == 0 || n == 0) return POLYOPS_OK;
  if (int error = check_memory("c", of_c)) return error;
  if (k == 0 || alpha == 0) {
    scale(c, m, n, ldc, beta);
    return POLYOPS_OK;
  }
  if (int error = check_input("a", of_a, of_c)) return error;
  if (int error = check_input("b", of_b, of_c)) return error;

  Product p = product_of(of_a.matrix(trans_a), of_b.matrix(trans_b), of_c, k, alpha, beta);
  return multiply(kName, p);
}

// The checks above in a few instructions, for arguments that are small and plainly right.
template <size_t kMostSide>
[[gnu::always_inline]] inline bool is_plain(const Stored& a, const Stored& b, const Stored& c,
                                            float alpha) {
  if (__builtin_expect(((a.rows - 1) | (a.columns - 1) | (c.columns - 1)) >= kMostSide, 0))
    return false;
  const size_t gaps = (a.stride - a.columns) | (b.stride - b.columns) | (c.stride - c.columns);
  if (__builtin_expect(gaps >= (1 << 20), 0)) return false;
  // Unlike a comparison of floats, this has no case for NaN.
  const bool has_product = __builtin_bit_cast(uint32_t, alpha) << 1 != 0;
  return __builtin_expect(a.data && a.lies_apart_from(c), 1) &&
         __builtin_expect(b.data && b.lies_apart_from(c), 1) &&
         __builtin_expect(c.data && has_product, 1);
}

[[gnu::noinline]] int general_sgemm(int trans_a, int trans_b, size_t m, size_t n, size_t k,
                                    float alpha, const float* a, size_t lda, const float* b,
                                    size_t ldb, float beta, float* c, size_t ldc) {
  const Stored of_a(a, trans_a, m, k, lda), of_b(b, trans_b, k, n, ldb), of_c(c, 0, m, n, ldc);
  const TinyKernels* tiny = tiny_kernels.load(std::memory_order_relaxed);
  if (!tiny || (trans_a | trans_b) & ~1 || !is_plain<256>(of_a, of_b, of_c, alpha)) {
    return checked_sgemm(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  }
  if (((m - 1) | (n - 1) | (k - 1)) >= kTinySide) {
    Product p = product_of(of_a.matrix(trans_a), of_b.matrix(trans_b), of_c, k, alpha, beta);
    return multiply(kName, p);
  }
  alignas(64) float copy[kTinySide * kTinySide];
  if (trans_b) tiny->transpose(b, n, k, ldb, copy);
  return tiny->of(m, n)(trans_a, 0, m, n, k, alpha, a, lda, trans_b ? copy : b,
                        trans_b ? kTinySide : ldb, beta, c, ldc);
}

}  // namespace
}  // namespace polyops::gemm

int polyops_sgemm(int trans_a, int trans_b, size_t m, size_t n, size_t k, float alpha,
                  const float* a, size_t lda, const float* b, size_t ldb, float beta, float* c,
                  size_t ldc) {
  using namespace polyops::gemm;
  const TinyKernels* tiny = tiny_kernels.load(std::memory_order_relaxed);
  if (__builtin_expect((trans_a | trans_b) == 0 && tiny, 1) &&
      is_plain<kTinySide>({a, 0, m, k, lda}, {b, 0, k, n, ldb}, {c, 0, m, n, ldc}, alpha)) {
    return tiny->of(m, n)(0, 0, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  }
  return general_sgemm(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
