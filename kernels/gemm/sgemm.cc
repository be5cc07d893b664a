// polyops_sgemm: from BLAS's arguments to a checked product.

#include <initializer_list>
#include <utility>

#include "dense.h"

namespace polyops::gemm {
namespace {

constexpr char kName[] = "polyops_sgemm";

// The caller's sides and matrices, with lda as a_row. In this form a kernel can often take them.
using Call = SmallProduct<float>;

// A matrix as it lies in memory.
struct Stored {
  const float* data;
  size_t rows, columns, stride;

  Stored(const float* first, bool transposed, Index height, Index width, Index leading)
      : data(first),
        rows(static_cast<size_t>(transposed ? width : height)),
        columns(static_cast<size_t>(transposed ? height : width)),
        stride(static_cast<size_t>(leading)) {}

  Bounds bounds() const { return {data, ((rows - 1) * stride + columns) * sizeof(float)}; }

  // With the gap after the last row, which is quicker to work out.
  Bounds loose_bounds() const { return {data, rows * stride * sizeof(float)}; }

  Input matrix(bool transpose) const {
    const Input input{reinterpret_cast<const char*>(data),
                      rows > 1 ? static_cast<Index>(stride * sizeof(float)) : 0, sizeof(float)};
    return transpose ? transposed(input) : input;
  }
};

struct Matrices {
  Matrices(const Call& call, bool trans_a, bool trans_b)
      : a(call.a, trans_a, call.m, call.k, call.a_row),
        b(call.b, trans_b, call.k, call.n, call.b_line),
        c(call.c, false, call.m, call.n, call.c_row) {}

  Stored a, b, c;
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
  if (input.bounds().lies_apart_from(c.bounds()) || !share_elements(input, c)) return POLYOPS_OK;
  return polyops_set_error(POLYOPS_ERROR_OVERLAP, "%s: c overlaps %s", kName, name);
}

void scale(float* c, size_t m, size_t n, size_t ldc, float beta) {
  for (size_t row = 0; row < m && beta != 1; ++row) {
    float* values = c + row * ldc;
    for (size_t i = 0; i < n; ++i) values[i] = beta == 0 ? 0 : beta * values[i];
  }
}

[[gnu::noinline]] int checked_sgemm(const Call& call, bool trans_a, bool trans_b, float alpha,
                                    float beta) {
  const auto [a, b, c] = Matrices(call, trans_a, trans_b);
  if (int error = check_stride("a", a)) return error;
  if (int error = check_stride("b", b)) return error;
  if (int error = check_stride("c", c)) return error;
  if (call.m == 0 || call.n == 0) return POLYOPS_OK;
  if (int error = check_memory("c", c)) return error;
  if (call.k == 0 || alpha == 0) {
    scale(call.c, c.rows, c.columns, c.stride, beta);
    return POLYOPS_OK;
  }
  if (int error = check_input("a", a, c)) return error;
  if (int error = check_input("b", b, c)) return error;

  Product p = plain_product(Type::kF32, Type::kF32, Type::kF32);
  p.m = call.m;
  p.n = call.n;
  p.k = call.k;
  p.a = a.matrix(trans_a);
  p.b = b.matrix(trans_b);
  p.c = {reinterpret_cast<char*>(call.c), c.matrix(false).row, sizeof(float)};
  p.alpha = alpha;
  p.beta = beta;
  return multiply(kName, p);
}

[[gnu::cold, gnu::noinline]] int refuse_transposes(int trans_a, int trans_b) {
  return polyops_set_error(POLYOPS_ERROR_ARGUMENT, "%s: trans_%s is %d, but must be 0 or 1", kName,
                           trans_a & ~1 ? "a" : "b", trans_a & ~1 ? trans_a : trans_b);
}

[[gnu::always_inline]] inline bool is_plain(const Stored& matrix) {
  return holds(matrix.stride >= matrix.columns) && holds(matrix.data);
}

// No size may overflow, and no side be 0.
[[gnu::always_inline]] inline bool is_plain(const Matrices& matrices) {
  const auto& [a, b, c] = matrices;
  return is_plain(c) && is_plain(a) && holds(a.loose_bounds().lies_apart_from(c.loose_bounds())) &&
         is_plain(b) && holds(b.loose_bounds().lies_apart_from(c.loose_bounds()));
}

[[gnu::always_inline]] inline bool has_small_sizes(const Call& call) {
  const auto strides = static_cast<size_t>(call.a_row | call.b_line | call.c_row);
  return holds(sides_are_up_to(kLongestSmallSide, call.m, call.n, call.k)) &&
         holds(strides <= SIZE_MAX / 16 / kLongestSmallSide);
}

// Unlike a comparison of floats, this has no case for NaN.
[[gnu::always_inline]] inline bool is_unscaled(float alpha, float beta) {
  return holds(__builtin_bit_cast(uint32_t, alpha) == __builtin_bit_cast(uint32_t, 1.0f)) &&
         holds(__builtin_bit_cast(uint32_t, beta) == 0);
}

template <bool kTransA, bool kTransB>
[[gnu::noinline]] int sgemm(Call& call, float alpha, float beta) {
  const SmallKernels<float>* kernels = small_kernels<float>();
  if (!holds(kernels) || !has_small_sizes(call) || !is_plain(Matrices(call, kTransA, kTransB))) {
    return checked_sgemm(call, kTransA, kTransB, alpha, beta);
  }
  Scaling<float> scaling;
  if (!is_unscaled(alpha, beta)) {
    if (alpha == 0) return checked_sgemm(call, kTransA, kTransB, alpha, beta);
    scaling = {alpha, beta, beta != 0, false, 0, 0, nullptr};
    call.scaling = &scaling;
  }
  if (kTransA) std::swap(call.a_row, call.a_column);
  if (is_small(call, !kTransB)) return kernels->run(call, !kTransB);
  if (kTransA) std::swap(call.a_row, call.a_column);
  return checked_sgemm(call, kTransA, kTransB, alpha, beta);
}

constexpr Index as_index(size_t size) { return static_cast<Index>(size); }

[[gnu::noinline]] int any_sgemm(int trans_a, int trans_b, Index m, Index n, Index k, float alpha,
                                const float* a, Index lda, const float* b, Index ldb, float beta,
                                float* c, Index ldc) {
  Call call{m, n, k, a, lda, 1, b, ldb, c, ldc, nullptr};
  if ((trans_a | trans_b) == 0) return sgemm<false, false>(call, alpha, beta);
  if ((trans_a | trans_b) & ~1) return refuse_transposes(trans_a, trans_b);
  if (!trans_b) return sgemm<true, false>(call, alpha, beta);
  return trans_a ? sgemm<true, true>(call, alpha, beta) : sgemm<false, true>(call, alpha, beta);
}

// The arguments of these two all fit registers, so the quick checks need not keep the others.
template <bool kTransA, bool kTransB>
[[gnu::noinline]] int check_dense(const float* b, float* c, Index m, Index n, Index k,
                                  const float* a) {
  const Call call{m, n, k, a, kTransA ? m : k, 1, b, kTransB ? k : n, c, n, nullptr};
  return checked_sgemm(call, kTransA, kTransB, 1, 0);
}

template <bool kTransA, bool kTransB>
[[gnu::noinline]] int run_dense(const float* b, float* c, Index m, Index n, Index k,
                                const float* a) {
  const DenseProduct<float> dense{m, n, k, a, b, c, kTransA, kTransB};
  SmallProduct<float> p = dense.small();
  if (!is_small(p, dense.b_has_rows())) return check_dense<kTransA, kTransB>(b, c, m, n, k, a);
  return known_small_kernels<float>.load(std::memory_order_relaxed)->choose(p, dense.b_has_rows());
}

// Jumps straight to a kernel if the call is as expected, and small enough to have one.
template <bool kTransA, bool kTransB>
[[gnu::always_inline]] inline int expect_dense(int trans_a, int trans_b, Index m, Index n, Index k,
                                               float alpha, const float* a, Index lda,
                                               const float* b, Index ldb, float beta, float* c,
                                               Index ldc) {
  if (!holds(trans_a == int{kTransA}) || !holds(trans_b == int{kTransB}) ||
      !holds(lda == (kTransA ? m : k)) || !holds(ldb == (kTransB ? k : n)) || !holds(ldc == n) ||
      !is_unscaled(alpha, beta)) {
    return any_sgemm(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  }
  const DenseProduct<float> dense{m, n, k, a, b, c, kTransA, kTransB};
  const auto* kernels = holds(a) && holds(b) && holds(c) && dense.is_sound()
                            ? known_small_kernels<float>.load(std::memory_order_relaxed)
                            : nullptr;
  if (!holds(kernels)) return check_dense<kTransA, kTransB>(b, c, m, n, k, a);
  const SmallProduct<float> p = dense.small();
  const auto kernel = kernels->at_once(p, dense.b_has_rows());
  return holds(kernel) ? run_small_panel(kernel, p, 0, p.n)
                       : run_dense<kTransA, kTransB>(b, c, m, n, k, a);
}

template <bool kTransA, class... Arguments>
[[gnu::noinline]] int expect_transposed(Arguments... arguments) {
  return expect_dense<kTransA, !kTransA>(arguments...);
}

template <class... Arguments>
[[gnu::always_inline]] inline int route(int trans_a, int trans_b, Arguments... others) {
  if (!holds(trans_a == 0)) return expect_transposed<true>(trans_a, trans_b, others...);
  if (!holds(trans_b == 0)) return expect_transposed<false>(trans_a, trans_b, others...);
  return expect_dense<false, false>(0, 0, others...);
}

}  // namespace
}  // namespace polyops::gemm

int polyops_sgemm(int trans_a, int trans_b, size_t m, size_t n, size_t k, float alpha,
                  const float* a, size_t lda, const float* b, size_t ldb, float beta, float* c,
                  size_t ldc) {
  using namespace polyops::gemm;
  return route(trans_a, trans_b, as_index(m), as_index(n), as_index(k), alpha, a, as_index(lda), b,
               as_index(ldb), beta, c, as_index(ldc));
}
