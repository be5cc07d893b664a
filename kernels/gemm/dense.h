// The shortest way from an entry point to a kernel: dense matrices of floats, and plain sums.

#ifndef POLYOPS_GEMM_DENSE_H_
#define POLYOPS_GEMM_DENSE_H_

#include "plain.h"
#include "small.h"

namespace polyops::gemm {

template <class T>
struct DenseProduct {
  // So that no size overflows.
  static constexpr size_t kLongestSide = sizeof(size_t) == 8 ? kLongestSmallSide : 8192;

  // Whether no side is 0 or long, and c lies apart from a and b.
  [[gnu::always_inline]] bool is_sound() const {
    if (!holds(sides_are_up_to(kLongestSide, m, n, k))) return false;
    const Bounds of_c = bounds(c, m, n);
    return holds(bounds(a, m, k).lies_apart_from(of_c)) &&
           holds(bounds(b, k, n).lies_apart_from(of_c));
  }

  [[gnu::always_inline]] OrientedProduct<T> small() const {
    OrientedProduct<T> p{
        {m, n, k, a, trans_a ? 1 : k, trans_a ? m : 1, b, trans_b ? 1 : n, c, n, nullptr}, true};
    p.orient(trans_b ? k : 1);
    return p;
  }

  static Bounds bounds(const T* data, Index rows, Index columns) {
    return {data, static_cast<size_t>(rows) * static_cast<size_t>(columns) * sizeof(T)};
  }

  Index m, n, k;
  const T *a, *b;
  T* c;
  bool trans_a, trans_b;
};

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_DENSE_H_
