// Hands a checked product to the small kernels, with its batch, its options and its threads.

#include "small.h"

#include "parts.h"

namespace polyops::gemm {
namespace {

template <class T>
class SmallPlan {
 public:
  explicit SmallPlan(const Product& p)
      : p_(p),
        b_has_rows_(p.b.column == kSize),
        scaling_{static_cast<T>(p.alpha),
                 p.bias ? 1 : static_cast<T>(p.beta),
                 p.bias || p.beta != 0,
                 p.clamp,
                 static_cast<T>(p.low),
                 static_cast<T>(p.high),
                 reinterpret_cast<const T*>(p.bias)},
        kernels_(*small_kernels<T>()) {}

  bool run_if_suited() const {
    if (p_.keyed_b || p_.c.column != kSize || (!b_has_rows_ && p_.b.row != kSize)) return false;
    Scaling<T> scaling = scaling_;
    SmallProduct<T> whole = rows_of({p_.a, p_.b, p_.c, 0}, 0, p_.m, scaling);
    if (!is_small(whole, b_has_rows_)) return false;
    const bool is_cut = is_worth_threads(whole);
    if (!is_cut && !p_.batch) return kernels_.run(whole, b_has_rows_) == POLYOPS_OK;
    // Each strip would copy b again, and few rows share out badly.
    if (is_cut && (!b_has_rows_ || p_.m < 2 * kStrip)) return false;
    const auto steps = static_cast<double>((p_.m + 4) * divide_up(p_.n * kSize, 64) * p_.k);
    return run_in_parts(
        p_, {p_.m, 1, is_cut ? kStrip : p_.m, 1, steps, 0, is_cut ? run_strips : run_whole, this});
  }

 private:
  static constexpr Index kSize = sizeof(T);

  // The order of summation depends on the rows that a kernel gets, so even a lone thread takes them
  // in strips. This is a multiple of the usual heights of tile.
  static constexpr Index kStrip = 24;

  SmallProduct<T> rows_of(const Item& item, Index first, Index count, Scaling<T>& scaling) const {
    const Index b_line = b_has_rows_ ? p_.b.row : p_.b.column;
    return {count,
            p_.n,
            p_.k,
            reinterpret_cast<const T*>(from(item.a, first, 0).data),
            p_.a.row / kSize,
            p_.a.column / kSize,
            reinterpret_cast<const T*>(item.b.data),
            b_line / kSize,
            reinterpret_cast<T*>(from(item.c, first, 0).data),
            p_.c.row / kSize,
            stores_plain_sums(p_) ? nullptr : &scaling};
  }

  [[gnu::noinline]] void run_rows(const Item& item, Index first, Index count) const {
    Scaling<T> scaling = scaling_;
    SmallProduct<T> rows = rows_of(item, first, count, scaling);
    kernels_.run(rows, b_has_rows_);
  }

  static void run_whole(const void* plan, const Part& part) {
    static_cast<const SmallPlan*>(plan)->run_rows(part.item, 0, part.rows.end);
  }

  static void run_strips(const void* plan, const Part& part) {
    for (Index row = part.rows.begin; row < part.rows.end; row += kStrip) {
      static_cast<const SmallPlan*>(plan)->run_rows(part.item, row,
                                                    smaller(part.rows.end - row, kStrip));
    }
  }

  const Product& p_;
  bool b_has_rows_;
  Scaling<T> scaling_;
  const SmallKernels<T>& kernels_;
};

}  // namespace

template <class T>
const SmallKernels<T>* find_small_kernels() {
  if (!tuned_product_is_on()) return nullptr;
  const auto* kernels = static_cast<const SmallKernels<T>*>(
      sizeof(T) == sizeof(float) ? polyops_gemm_small_f32() : polyops_gemm_small_f64());
  known_small_kernels<T>.store(kernels, std::memory_order_relaxed);
  return kernels;
}
template const SmallKernels<float>* find_small_kernels();
template const SmallKernels<double>* find_small_kernels();

bool multiply_if_small(const Product& p) {
  if (p.c_type == Type::kF32) return SmallPlan<float>(p).run_if_suited();
  return p.c_type == Type::kF64 && SmallPlan<double>(p).run_if_suited();
}

}  // namespace polyops::gemm
