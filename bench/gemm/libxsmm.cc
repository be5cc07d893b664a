#include <libxsmm.h>

#include <algorithm>

#include "suite.h"

namespace gemm_bench {

namespace {

// The least that a call like polyops_sgemm adds to a kernel: it must read its arguments. This one
// neither looks for overlap nor chooses the kernel.
template <class T>
int call_kernel(int trans_a, int trans_b, size_t m, size_t n, size_t k, T alpha, const T* a,
                size_t lda, const T* b, size_t ldb, T beta, T* c, size_t ldc,
                libxsmm_mmfunction<T> kernel) {
  if (trans_a || trans_b || m == 0 || lda < k || ldb < n || ldc < n || alpha != 1 || beta != 0)
    return 1;
  kernel(b, a, c);
  return 0;
}

}  // namespace

// LIBXSMM is column-major, so it gets the transposed product.
template <class T>
void add_libxsmm(const Floats<T>& o, Contestants& contestants) {
  const Shape s = o->shape;
  // It is for small products, and hands the others to a BLAS.
  if (s.trans_a || s.trans_b || s.multiply_adds() > 128 * 128 * 128) return;
  bench::note_version("LIBXSMM", LIBXSMM_VERSION);
  const auto find = [s] {
    return libxsmm_mmfunction<T>(LIBXSMM_GEMM_FLAG_NONE, s.n, s.m, s.k, T{1}, T{0},
                                 LIBXSMM_GEMM_PREFETCH_NONE);
  };
  if (!find()) return;
  T *a = o->a.data(), *b = o->b.data(), *c = o->c.data();
  contestants.push_back(bench::peer("LIBXSMM", [o, find, a, b, c] { find()(b, a, c); }));
  if (std::max({s.m, s.n, s.k}) > 16) return;
  contestants.push_back(bench::limit("LIBXSMM, compiled for the shape",
                                     [o, kernel = find(), a, b, c] { kernel(b, a, c); }));
  static const volatile auto call = call_kernel<T>;
  contestants.push_back(
      bench::limit("LIBXSMM, compiled, behind a BLAS call", [o, kernel = find(), s, a, b, c] {
        call(0, 0, s.m, s.n, s.k, 1, a, s.k, b, s.n, 0, c, s.n, kernel);
      }));
}

template void add_libxsmm(const Floats<float>&, Contestants&);
template void add_libxsmm(const Floats<double>&, Contestants&);

}  // namespace gemm_bench
