// Hands a checked product to the small kernels, with its options and its batch.

#include "small.h"

#include "parts.h"

namespace polyops::gemm {
namespace {

// The kernels use up their product and its scaling, so each item gets new ones.
template <class T>
struct SmallItem {
  static constexpr Index kSize = sizeof(T);

  [[gnu::noinline]] SmallItem(const Product& p, const Item& item, Index rows)
      : scaling(scaling_of<T>(p)),
        product{{rows, p.n, p.k, reinterpret_cast<const T*>(item.a.data), p.a.row / kSize,
                 p.a.column / kSize, reinterpret_cast<const T*>(item.b.data), p.b.row / kSize,
                 reinterpret_cast<T*>(item.c.data), p.c.row / kSize,
                 stores_plain_sums(p) ? nullptr : &scaling},
                true} {
    product.orient(p.b.column / kSize);
  }

  void run() { small_kernels<T>()->run(product); }

  Scaling<T> scaling;
  OrientedProduct<T> product;
};

template <class T>
bool has_few_registers() {
  const SmallKernels<T>* kernels = small_kernels<T>();
  return kernels && kernels->has_few_registers;
}

template <class T>
double steps_of(const Product& p) {
  return static_cast<double>(p.m + 4) *
         static_cast<double>(divide_up(p.n * Index{sizeof(T)}, 64) * (p.k + kStepsOfStoring));
}

// A strip must outlast its setting up, even where its rows are soon over, or where it must
// transpose b.
Index strip_rows(const Product& p) {
  if (p.n == 1) return 768;
  if (p.b.column != size_of(p.b_type)) return 96;
  const Index steps = divide_up(p.n * p.b.column, 64) * (p.k + kStepsOfStoring);
  if (steps <= 48) return 192;
  if (steps <= 256) return 96;
  return p.k <= 4 && steps <= 1536 ? 48 : 24;
}

// Strips of rows let threads share a small product. With few terms the time goes to writing c,
// however large, which the small kernels do best. Even a lone thread takes the rows in strips,
// since the order of summation depends on their count.
template <class T>
bool run_in_strips(const Product& p, bool fits_cache) {
  const Index height = strip_rows(p);
  if (!small_kernels<T>()->takes_strips) return false;
  // With many terms, wide rows repay a plan, which aligns b and cuts c more evenly.
  if (p.k > kFewTerms && (!fits_cache || p.n * Index{sizeof(T)} > 128)) return false;
  if (p.m < height || !stores_plain_sums(p)) return false;
  const SmallItem<T> first(p, {p.a, p.b, p.c, 0}, height);
  if ((!first.product.b_has_rows && p.k > kFewTerms / 3) || !is_small(first.product)) return false;
  const auto run = [](const void* product, const Part& part) {
    const Product& whole = *static_cast<const Product*>(product);
    const Index most = strip_rows(whole);
    for (Index row = part.rows.begin; row < part.rows.end; row += most) {
      const Item strip{from(part.item.a, row, 0), part.item.b, from(part.item.c, row, 0), 0};
      SmallItem<T>(whole, strip, smaller(part.rows.end - row, most)).run();
    }
  };
  return run_in_parts(p, {p.m, 1, height, 1, steps_of<T>(p), 0, run, &p});
}

template <class T>
bool run_if_small(const Product& p) {
  constexpr Index kSize = sizeof(T);
  if (p.keyed_b || p.c.column != kSize || (p.b.column != kSize && p.b.row != kSize)) return false;
  if (!small_kernels<T>()) return false;
  SmallItem<T> first(p, {p.a, p.b, p.c, 0}, p.m);
  const bool fits_cache = is_small(first.product);
  if (!fits_cache || is_worth_threads(first.product)) return run_in_strips<T>(p, fits_cache);
  if (!p.batch) {
    first.run();
    return true;
  }
  const auto run = [](const void* product, const Part& part) {
    const Product& whole = *static_cast<const Product*>(product);
    SmallItem<T>(whole, part.item, whole.m).run();
  };
  return run_in_parts(p, {1, 1, 1, 1, steps_of<T>(p), 0, run, &p});
}

}  // namespace

template <class T>
[[gnu::noinline]] int SmallKernels<T>::run(OrientedProduct<T>& p) const {
  if (const auto kernel = at_once(p)) return run_small_panel(kernel, p, 0, p.n);
  return choose(p);
}
template int SmallKernels<float>::run(OrientedProduct<float>&) const;
template int SmallKernels<double>::run(OrientedProduct<double>&) const;

template <class T>
[[gnu::noinline]] bool suits_small_kernels(const OrientedProduct<T>& p) {
  constexpr Index kKiB = 1024 / sizeof(T), kMostForDots = 32;
  if (!sides_are_up_to(kLongestSmallSide, p.m, p.n, p.k)) return false;
  const Index of_a = p.m * p.k, of_b = p.k * p.n;
  // A few short rows need the several sets of sums or the wide tiles of the small kernels, and give
  // threads little to share.
  const Index row_bytes = p.n * Index{sizeof(T)};
  const bool is_few_and_short = p.m <= 4 && row_bytes <= 512 && p.m * row_bytes <= 1024;
  const Index most_of_b = (p.b_has_rows && is_few_and_short ? 768 : 256) * kKiB;
  if (of_a > 512 * kKiB || of_b > most_of_b) return false;
  // With few terms, c has that cache to itself.
  if (p.m * p.n > (p.k <= kFewTerms ? 1024 : 256) * kKiB) return false;

  // A matrix that is read only once comes from that cache sooner in the long streams of the other
  // paths, above all where dot products read it.
  // A narrow b is one stream anyway, and a few rows of a would not repay packing it.
  const bool is_narrow = p.b_has_rows && p.n > 1 && row_bytes <= 512;
  const bool b_is_read_once = !is_narrow && p.m <= (p.a_column == 1 && !p.b_has_rows ? 8 : 1);
  const bool a_is_read_once = p.n <= (p.a_column == 1 && !(is_narrow && p.m <= 24) ? 2 : 1);
  if ((a_is_read_once || b_is_read_once) && of_a + of_b > 80 * kKiB) return false;

  if (p.b_has_rows) {
    // Each panel reads all of a strided a again, which then drives b from the first cache. The
    // narrow panels of 16 registers need the terms in blocks.
    const bool needs_blocks = p.a_column != 1 && p.m > 24 && p.k > 230 && row_bytes > 512;
    return p.k * p.b_line <= most_of_b && !(needs_blocks && has_few_registers<T>());
  }
  // The product of the transposes reads both as they lie, and transposes the smaller c instead.
  const bool c_is_smaller = p.m > 1 && p.k >= larger(2 * p.m, kFewTerms) && p.n > 4 * p.m;
  if (p.a_row == 1 && c_is_smaller && of_b > 64 * kKiB) return false;
  return can_copy_b(p) || (p.a_column == 1 && !p.scaling && smaller(p.m, p.n) <= kMostForDots);
}
template bool suits_small_kernels(const OrientedProduct<float>&);
template bool suits_small_kernels(const OrientedProduct<double>&);

template <class T>
const SmallKernels<T>* find_small_kernels() {
  const auto* kernels =
      static_cast<const SmallKernels<T>*>(!tuned_product_is_on()       ? nullptr
                                          : sizeof(T) == sizeof(float) ? polyops_gemm_small_f32()
                                                                       : polyops_gemm_small_f64());
  known_small_kernels<T>.store(kernels, std::memory_order_relaxed);
  lacks_small_kernels.store(!kernels, std::memory_order_relaxed);
  return kernels;
}
template const SmallKernels<float>* find_small_kernels();
template const SmallKernels<double>* find_small_kernels();

bool multiply_if_small(const Product& p) {
  if (p.c_type == Type::kF32) return run_if_small<float>(p);
  return p.c_type == Type::kF64 && run_if_small<double>(p);
}

}  // namespace polyops::gemm
