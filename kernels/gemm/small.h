// Products of floats so small that packing, or even a plan, would cost more than it saves.

#ifndef POLYOPS_GEMM_SMALL_H_
#define POLYOPS_GEMM_SMALL_H_

#include <atomic>

#include "product.h"

namespace polyops::gemm {

// Strides are in elements. The rows of c are contiguous, and so are the rows or the columns of b.
template <class T>
struct SmallProduct {
  Index m, n, k;
  const T* a;
  Index a_row, a_column;
  const T* b;
  Index b_line;  // From one contiguous row or column to the next.
  T* c;
  Index c_row;
  Scaling<T>* scaling;  // Null for the plain sums.
};

template <class T>
[[gnu::always_inline]] constexpr bool has_bias(const SmallProduct<T>& p) {
  return p.scaling && p.scaling->bias;
}

// What every way to the kernels makes of its arguments, so that all choose the same kernel.
template <class T>
struct OrientedProduct : SmallProduct<T> {
  // Until now, b_line led from row to row. Unless b is one column, it or b_column is 1.
  [[gnu::always_inline]] void orient(Index b_column) {
    SmallProduct<T>& p = *this;
    b_has_rows = b_column == 1 || p.n == 1;
    if (!b_has_rows) p.b_line = b_column;
    // A contiguous column of c is also a row, which fills the vectors.
    if (p.a_column != 1 && p.n == 1 && p.a_row == 1 && p.c_row == 1 && !has_bias(p))
      p = {1, p.m, p.k, p.b, p.k, p.b_line, p.a, p.a_column, p.c, p.m, p.scaling};
  }

  bool b_has_rows;
};

// Kernels return 0, so that an entry point can end by jumping to one. This kind uses up its
// product.
template <class T>
using SmallKernel = int (*)(SmallProduct<T>&);

// Covers a panel of c, one tile wide, from contiguous rows of b. A tile would wait for whatever it
// had to fetch, so what it needs first comes first, in registers. The order also leaves most of the
// arguments of polyops_sgemm where they are.
template <class T>
using PanelKernel = int (*)(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a,
                            Index a_column, Index m, const Scaling<T>* scaling, T* c, Index c_row);

// Runs one on `columns` columns from `first` on.
template <class T>
[[gnu::always_inline]] inline int run_small_panel(PanelKernel<T> kernel, const SmallProduct<T>& p,
                                                  Index first, Index columns) {
  return kernel(p.a_row, p.b_line, p.b + first, columns, p.k, p.a, p.a_column, p.m, p.scaling,
                p.c + first, p.c_row);
}

constexpr size_t kTinySide = 16;
constexpr Index kWidestTile = 64;

// Past kTinySide, four widths at a time have the same kernel.
constexpr Index choice_of_wide(Index n) {
  return Index{kTinySide} - Index{kTinySide} / 4 + divide_up(smaller(n, kWidestTile + 1), 4);
}

// No longer side is small, so no product of the sides overflows.
constexpr size_t kLongestSmallSide = 32768;

// Contiguous columns of b are turned into rows on the stack, two cache lines wide or as wide as b.
constexpr Index kCopyBytes = 16384;

template <class T>
[[gnu::always_inline]] constexpr bool can_copy_b(const SmallProduct<T>& p) {
  return p.k <= (p.n <= 64 / Index{sizeof(T)} ? kCopyBytes / 64 : kCopyBytes / 128);
}

// Whether each side is from 1 to `most`, a power of two.
[[gnu::always_inline]] constexpr bool sides_are_up_to(size_t most, Index m, Index n, Index k) {
  const auto last = [](Index side) { return static_cast<size_t>(side) - 1; };
  return (last(m) | last(n) | last(k)) < most;
}

// Whether there are so few results that each is best summed alone, from contiguous terms.
template <class T>
[[gnu::always_inline]] constexpr bool is_a_few_dots(const OrientedProduct<T>& p) {
  if (p.a_column != 1 || p.k == 1 || p.scaling || (p.b_has_rows && (p.n != 1 || p.b_line != 1)))
    return false;
  // Adding up the lanes costs as much as 128 bytes of terms. A tile of dots takes longer to start,
  // and then as long as two alone.
  const Index count = p.m * p.n;
  return count < 24 && (count - 2) * p.k * Index{sizeof(T)} + count * 128 <= 2816;
}

// The kernels of one target.
template <class T>
struct SmallKernels {
  // The kernel for a product so quick that any other choice would show. Otherwise it is null.
  [[gnu::always_inline]] PanelKernel<T> at_once(const OrientedProduct<T>& p) const {
    // A column with many terms would leave most of each vector idle.
    if (__builtin_expect(p.b_has_rows && sides_are_up_to(kTinySide, p.m, p.n, p.k), true) &&
        (__builtin_expect(p.n > 1, true) || p.k < 8)) {
      return chosen(p.m, p.n);
    }
    if (is_a_few_dots(p)) return known(each_dot);
    if (p.b_has_rows && sides_are_up_to(kTinySide, p.m, 1, p.k) && p.n > Index{kTinySide} &&
        p.n <= 1024)
      return chosen(p.m, choice_of_wide(p.n));
    return nullptr;
  }

  int run(OrientedProduct<T>& p) const;

  [[gnu::always_inline]] int choose(OrientedProduct<T>& p) const {
    return (p.b_has_rows ? with_rows_of_b : with_columns_of_b)(p);
  }

  [[gnu::always_inline]] PanelKernel<T> chosen(Index m, Index n) const {
    return known(panels[tiny_choices[m - 1][n - 1]]);
  }

  // Spares the caller its test.
  [[gnu::always_inline]] static PanelKernel<T> known(PanelKernel<T> kernel) {
    if (!kernel) __builtin_unreachable();
    return kernel;
  }

  // Its rows are padded, so that a shift finds them.
  uint8_t tiny_choices[kTinySide][round_up(choice_of_wide(kWidestTile + 1), 32)];
  SmallKernel<T> with_rows_of_b, with_columns_of_b;
  PanelKernel<T> each_dot, panels[72];
  bool takes_strips;  // Of larger products.
  bool has_few_registers;
};

// Whether the operands stay in a usual second cache, and the kernels can read b.
template <class T>
bool suits_small_kernels(const OrientedProduct<T>& p);

template <class T>
[[gnu::always_inline]] inline bool is_small(const OrientedProduct<T>& p) {
  return sides_are_up_to(64, p.m, p.n, p.k) || suits_small_kernels(p);
}

// Whether a small product takes several microseconds. polyops_matmul then takes it in strips or by
// another path, and does so for one thread too, to give the same bits.
template <class T>
[[gnu::always_inline]] constexpr bool is_worth_threads(const SmallProduct<T>& p) {
  return int64_t{p.m * p.n} * p.k > (1 << 21) / Index{sizeof(T)};
}

template <class T>
POLYOPS_HIDDEN inline std::atomic<const SmallKernels<T>*> known_small_kernels{nullptr};

POLYOPS_HIDDEN inline std::atomic<bool> lacks_small_kernels{false};

template <class T>
[[gnu::cold]] const SmallKernels<T>* find_small_kernels();

// Null for the reference product, and for a target without a fused multiply-add.
template <class T>
[[gnu::always_inline]] inline const SmallKernels<T>* small_kernels() {
  const SmallKernels<T>* known = known_small_kernels<T>.load(std::memory_order_relaxed);
  if (__builtin_expect(known != nullptr, true)) return known;
  return lacks_small_kernels.load(std::memory_order_relaxed) ? nullptr : find_small_kernels<T>();
}

// For a way to the kernels that has no registers to spare for finding them. It starts again, since
// the first call must take the path that later ones will, to give the same bits.
template <class T, auto kRestart, auto kWithoutKernels, class... Arguments>
[[gnu::noinline]] int find_and_restart(Arguments... arguments) {
  return (small_kernels<T>() ? kRestart : kWithoutKernels)(arguments...);
}

// Runs the product if it is a small one of floats.
bool multiply_if_small(const Product& product);

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_SMALL_H_
