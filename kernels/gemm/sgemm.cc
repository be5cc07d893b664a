// polyops_sgemm: the short ways for plain matrices, whose full checks could take longer than their
// product.

#include "blas.h"
#include "dense.h"

namespace polyops::gemm {
namespace {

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

Scaling<float> blas_scaling(float alpha, float beta) {
  return {alpha, beta, beta != 0, false, 0, 0, nullptr};
}

constexpr Index as_index(size_t size) { return static_cast<Index>(size); }

[[gnu::noinline]] int any_sgemm(int trans_a, int trans_b, Index m, Index n, Index k, float alpha,
                                const float* a, Index lda, const float* b, Index ldb, float beta,
                                float* c, Index ldc) {
  if ((trans_a | trans_b) & ~1) return refuse_transposes(trans_a, trans_b);
  const Call call{m, n, k, a, lda, 1, b, ldb, c, ldc, nullptr};
  const SmallKernels<float>* kernels = small_kernels<float>();
  if (holds(kernels) && has_small_sizes(call) && is_plain(Matrices(call, trans_a, trans_b))) {
    OrientedProduct<float> p{
        {m, n, k, a, trans_a ? 1 : lda, trans_a ? lda : 1, b, trans_b ? 1 : ldb, c, ldc, nullptr},
        true};
    p.orient(trans_b ? ldb : 1);
    Scaling<float> scaling;
    if (!is_unscaled(alpha, beta)) p.scaling = &(scaling = blas_scaling(alpha, beta));
    if ((!p.scaling || alpha != 0) && is_small(p)) return kernels->run(p);
  }
  return checked_sgemm({m, n, k, a, lda, 1, b, ldb, c, ldc, nullptr}, trans_a, trans_b, alpha,
                       beta);
}

// The arguments of these two all fit registers, so the quick checks need not keep the others.
template <bool kTransA, bool kTransB>
[[gnu::noinline]] int check_dense(const float* b, float* c, Index m, Index n, Index k,
                                  const float* a, float alpha, float beta) {
  const Call call{m, n, k, a, kTransA ? m : k, 1, b, kTransB ? k : n, c, n, nullptr};
  return checked_sgemm(call, kTransA, kTransB, alpha, beta);
}

template <bool kTransA, bool kTransB, bool kScales>
[[gnu::noinline]] int run_dense(const float* b, float* c, Index m, Index n, Index k, const float* a,
                                float alpha, float beta) {
  const DenseProduct<float> dense{m, n, k, a, b, c, kTransA, kTransB};
  OrientedProduct<float> p = dense.small();
  Scaling<float> scaling;
  if (kScales) p.scaling = &(scaling = blas_scaling(alpha, beta));
  if ((kScales && alpha == 0) || !is_small(p))
    return check_dense<kTransA, kTransB>(b, c, m, n, k, a, alpha, beta);
  const auto* kernels = known_small_kernels<float>.load(std::memory_order_relaxed);
  return kScales ? kernels->run(p) : kernels->choose(p);
}

template <bool kTransA, bool kTransB>
[[gnu::noinline]] int start_dense_apart(const float* b, float* c, Index m, Index n, Index k,
                                        const float* a, float alpha, float beta);

// Jumps straight to a kernel if the product is small enough to have one.
template <bool kTransA, bool kTransB>
[[gnu::always_inline]] inline int start_dense(const float* b, float* c, Index m, Index n, Index k,
                                              const float* a, float alpha, float beta) {
  const DenseProduct<float> dense{m, n, k, a, b, c, kTransA, kTransB};
  if (!holds(a) || !holds(b) || !holds(c) || !dense.is_sound())
    return check_dense<kTransA, kTransB>(b, c, m, n, k, a, alpha, beta);
  const auto* kernels = known_small_kernels<float>.load(std::memory_order_relaxed);
  if (!holds(kernels))
    return find_and_restart<float, start_dense_apart<kTransA, kTransB>,
                            check_dense<kTransA, kTransB>>(b, c, m, n, k, a, alpha, beta);
  if (!is_unscaled(alpha, beta))
    return run_dense<kTransA, kTransB, true>(b, c, m, n, k, a, alpha, beta);
  OrientedProduct<float> p = dense.small();
  if (const auto kernel = kernels->at_once(p); holds(kernel))
    return run_small_panel(kernel, p, 0, p.n);
  return run_dense<kTransA, kTransB, false>(b, c, m, n, k, a, alpha, beta);
}

template <bool kTransA, bool kTransB>
int start_dense_apart(const float* b, float* c, Index m, Index n, Index k, const float* a,
                      float alpha, float beta) {
  return start_dense<kTransA, kTransB>(b, c, m, n, k, a, alpha, beta);
}

template <bool kTransA, bool kTransB>
[[gnu::always_inline]] inline int expect_dense(int trans_a, int trans_b, Index m, Index n, Index k,
                                               float alpha, const float* a, Index lda,
                                               const float* b, Index ldb, float beta, float* c,
                                               Index ldc) {
  if (!holds(trans_a == int{kTransA}) || !holds(trans_b == int{kTransB}) ||
      !holds(lda == (kTransA ? m : k)) || !holds(ldb == (kTransB ? k : n)) || !holds(ldc == n)) {
    return any_sgemm(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  }
  // With the others out of the way, a tiny product has fewer registers to save.
  if (kTransB || !holds(sides_are_up_to(kTinySide, m, n, k)))
    return start_dense_apart<kTransA, kTransB>(b, c, m, n, k, a, alpha, beta);
  return start_dense<kTransA, kTransB>(b, c, m, n, k, a, alpha, beta);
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
