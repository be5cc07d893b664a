// Products with a vector, or with a few, as dot products.

#ifndef POLYOPS_GEMM_TUNED_DOTS_H_
#define POLYOPS_GEMM_TUNED_DOTS_H_

#include "../parts.h"
#include "dot_tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Many contiguous lines by a few vectors: the rows of a by the last columns of b or, transposed,
// the columns of b by the rows of a.
template <class Step>
class Dots {
 public:
  static constexpr Index kMostCount = kIsFloat<Step> ? 32 : 16;

  POLYISA_INLINE Dots(const Product& p, bool transposed, Index first_column)
      : p_(p),
        transposed_(transposed),
        first_column_(first_column),
        count_(transposed ? p.m : p.n - first_column),
        stride_(packed_stride(p.k * kSize)),
        packs_(!kIsFloat<Step> || (transposed ? p.a.column : p.b.row) != kSize ||
               (count_ > 1 && (transposed ? p.n : p.m) > kFewLines)),
        of_lines_(recoding<typename Step::A>(transposed ? p.b_type : p.a_type,
                                             transposed ? p.b_zero_point : p.a_zero_point)),
        of_vectors_(recoding<typename Step::B>(transposed ? p.a_type : p.b_type,
                                               transposed ? p.a_zero_point : p.b_zero_point)) {}

  POLYISA_INLINE Index scratch_bytes() const { return packs_ ? packed_count() * stride_ : 0; }

  [[gnu::noinline]] bool run() const {
    const Index lines = transposed_ ? p_.n : p_.m;
    const double steps = static_cast<double>(lines) *
                         static_cast<double>((count_ + 4) * divide_up(p_.k, kSpan<Step>));
    return run_in_parts(p_, {lines, 1, kDotLines, 1, steps, scratch_bytes(), run_part, this});
  }

 private:
  using Sum = typename Step::Sum;
  static constexpr Index kSize = sizeof(typename Step::B), kSumSize = sizeof(Sum);
  static constexpr Index kMostGroups = 16;
  static constexpr Index kFewLines = 24;  // They would not repay aligning the vectors.

  // A zero point of the vectors needs the sum of each line, which one more vector, of ones, gives.
  POLYISA_INLINE Index packed_count() const { return count_ + (of_vectors_.zero_point != 0); }

  static void run_part(const void* plan, const Part& part) {
    static_cast<const Dots*>(plan)->run_lines(part);
  }

  POLYISA_INLINE void run_lines(const Part& part) const {
    const Item& item = part.item;
    const Input lines = transposed_ ? transposed(item.b) : item.a;
    const Input vectors = transposed_ ? item.a : transposed(from(item.b, 0, first_column_));
    const Output c = transposed_ ? transposed(item.c) : from(item.c, 0, first_column_);
    const Index count = packed_count();
    uint32_t centred_sums[kMostCount] = {};
    if (packs_) {
      pack_lines<typename Step::B, 1>(vectors, count_, p_.k, transposed_ ? p_.a_type : p_.b_type,
                                      transposed_ ? p_.a_zero_point : p_.b_zero_point, part.scratch,
                                      stride_, of_lines_.zero_point ? centred_sums : nullptr);
      if (count > count_)
        __builtin_memset(part.scratch + count_ * stride_, 1, static_cast<size_t>(stride_));
    }
    const Index width = divide_up(count, divide_up(count, most_dot_columns<Step>()));
    const bool is_plain = kIsFloat<Step> && stores_plain_sums(p_);
    // Lines that are read more than once must still be in the first cache.
    const Index most_groups = width < count ? (p_.k * kSize <= 1024 ? 4 : 1)
                              : is_plain    ? part.rows.length()
                                            : kMostGroups;
    const bool prefetches = kPrefetchesLines<Step> && width < count &&
                            2 * (transposed_ ? p_.n : p_.m) * p_.k * kSize >
                                static_cast<Index>(polyops_hardware()->l3_bytes);

    // Lines from each quarter, so that dense ones make four long streams for the prefetcher.
    DotGroups groups;
    groups.apart = divide_up(part.rows.end - part.rows.begin, kDotLines);
    groups.height = kDotLines;
    groups.k = p_.k;
    groups.flip = of_lines_.flip;
    groups.vector_stride = packs_ ? stride_ : vectors.row;
    Sum sums[kDotLines][kMostGroups][kMostCount + 1];
    groups.results_apart = is_plain ? groups.apart * c.row : Index{sizeof sums[0]};
    const Output buffer{reinterpret_cast<char*>(sums), sizeof sums[0][0], kSumSize};
    for (Index line = part.rows.begin, end = line + groups.apart; line < end;
         line += groups.count) {
      while (line + (groups.height - 1) * groups.apart >= part.rows.end) --groups.height;
      groups.count = smaller(
          smaller(end, part.rows.end - (groups.height - 1) * groups.apart) - line, most_groups);
      groups.lines = from(lines, line, 0);
      for (Index v = 0; v < count; v += width) {
        groups.vectors = (packs_ ? part.scratch : vectors.data) + v * groups.vector_stride;
        groups.results = is_plain ? from(c, line, v) : from(buffer, 0, v);
        const Index passes_left = (count - 1 - v) / width;
        groups.ahead = {prefetches && passes_left < 2 ? 2 - passes_left : 0, lines.row};
        run_dot_tiles<Step>(groups, smaller(count - v, width));
      }
      for (Index r = 0; !is_plain && r < groups.height; ++r) {
        for (Index group = 0; group < groups.count; ++group) {
          finish_line(sums[r][group], centred_sums, line + r * groups.apart + group, c);
        }
      }
    }
  }

  POLYISA_INLINE void finish_line(const Sum* sums, [[maybe_unused]] const uint32_t* centred_sums,
                                  Index line, const Output& c) const {
    for (Index v = 0; v < count_; ++v) {
      const Index column = transposed_ ? line : first_column_ + v;
      if constexpr (kIsFloat<Step>) {
        store_sum(p_, column, sums[v], from(c, line, v).data);
        forget_loads();  // Or the compiler would unswitch this loop into many copies.
      } else {
        // sum((l - zl) * (v - zv)) = sum(l * v) - zl * sum(v - zv) - zv * sum(l)
        auto sum = static_cast<uint32_t>(sums[v]) -
                   static_cast<uint32_t>(of_lines_.zero_point) * centred_sums[v];
        if (of_vectors_.zero_point)
          sum -=
              static_cast<uint32_t>(of_vectors_.zero_point) * static_cast<uint32_t>(sums[count_]);
        store_sum(p_, column, sum, from(c, line, v).data);
      }
    }
  }

  const Product& p_;
  bool transposed_;
  Index first_column_, count_, stride_;
  bool packs_;
  Recoding of_lines_, of_vectors_;
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_DOTS_H_
