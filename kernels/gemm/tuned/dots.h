// Products with a vector, or with a few: dot products whose vectors run along the terms.

#ifndef POLYOPS_GEMM_TUNED_DOTS_H_
#define POLYOPS_GEMM_TUNED_DOTS_H_

#include "../parts.h"
#include "pack_a.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

constexpr int kDotLines = 4;
constexpr int kMostDotColumns = kRegisters == 32 ? 5 : 2;

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> add_pairs(Vec<T, N> a, Vec<T, N> b) {
  constexpr auto kAll = std::make_index_sequence<N>{};
  return simd::opaque(interleave<0>(a, b, kAll) + interleave<1>(a, b, kAll));
}

// The totals of four vectors, each summed in the same order.
template <class T, size_t N>
POLYISA_INLINE Vec<T, 4> totals(Vec<T, N> a, Vec<T, N> b, Vec<T, N> c, Vec<T, N> d) {
  if constexpr (sizeof(T) == 8) {
    return simd::join(fold_to_16_bytes(add_pairs(a, b)), fold_to_16_bytes(add_pairs(c, d)));
  } else {
    return fold_to_16_bytes(add_pairs(add_pairs(a, c), add_pairs(b, d)));
  }
}

template <class Step, int kColumns>
struct DotTile {
  using Sum = typename Step::Sum;
  static constexpr Index kWidth = kSpan<Step>, kSize = sizeof(typename Step::B);
  using OfB = decltype(Step::load_b(nullptr));

  POLYISA_INLINE void step(const char* const* lines, const char* vectors, Index stride, Index at,
                           Index count, uint8_t flip) {
    OfB of_b[kColumns];
#pragma GCC unroll 8
    for (int v = 0; v < kColumns; ++v) {
      of_b[v] = load_terms<typename OfB::Element, kWidth>(vectors + v * stride + at, count, 0);
    }
#pragma GCC unroll 4
    for (int r = 0; r < kDotLines; ++r) {
      auto of_a = load_terms<typename Step::A, kWidth>(lines[r] + at, count, flip);
      if constexpr (kColumns > 1) of_a = simd::opaque(of_a);  // One load, not one for each use.
#pragma GCC unroll 8
      for (int v = 0; v < kColumns; ++v) sums[r][v] = Step::multiply_add(sums[r][v], of_a, of_b[v]);
    }
  }

  // Writes kDotLines sums for each of the vectors.
  static void run(const Input& matrix, Index count, Index k, uint8_t flip, const char* vectors,
                  Index stride, Sum* results) {
    const char* lines[kDotLines];
#pragma GCC unroll 4
    for (int r = 0; r < kDotLines; ++r) lines[r] = matrix.data + smaller(r, count - 1) * matrix.row;
    DotTile tile;
#pragma GCC unroll 32
    for (int i = 0; i < kDotLines * kColumns; ++i)
      tile.sums[i / kColumns][i % kColumns] = typename Step::Sums{};
    const Index whole = k / kWidth * kWidth;
    for (Index at = 0; at < whole * kSize; at += kWidth * kSize) {
      tile.step(lines, vectors, stride, at, kWidth, flip);
    }
    if (whole < k) tile.step(lines, vectors, stride, whole * kSize, k & (kWidth - 1), flip);
#pragma GCC unroll 8
    for (int v = 0; v < kColumns; ++v) {
      simd::store(results + v * kDotLines,
                  totals(tile.sums[0][v], tile.sums[1][v], tile.sums[2][v], tile.sums[3][v]));
    }
  }

  typename Step::Sums sums[kDotLines][kColumns];
};

// Many contiguous lines by a few vectors: the rows of a by some columns of b or, transposed, the
// columns of b by the rows of a.
template <class Step>
class Dots {
 public:
  static constexpr Index kMostCount = 16;

  POLYISA_INLINE Dots(const Product& p, bool transposed, Index first_column)
      : p_(p),
        transposed_(transposed),
        first_column_(first_column),
        count_(transposed ? p.m : p.n - first_column),
        stride_(packed_stride(p.k * kSize)),
        packs_(!kIsFloat<Step> || (transposed ? p.a.column : p.b.row) != kSize || count_ > 1) {}

  POLYISA_INLINE Index scratch_bytes() const { return packs_ ? count_ * stride_ : 0; }

  POLYISA_INLINE bool run() const {
    const Index lines = transposed_ ? p_.n : p_.m;
    const double steps = static_cast<double>(lines) *
                         static_cast<double>((count_ + 4) * divide_up(p_.k, kSpan<Step>));
    return run_in_parts(p_, {lines, 1, kDotLines, 1, steps, scratch_bytes(), run_part, this});
  }

 private:
  using Sum = typename Step::Sum;
  static constexpr Index kSize = sizeof(typename Step::B);

  template <int kColumns = kMostDotColumns, class... Arguments>
  POLYISA_INLINE static void run_tile(Index columns, const Arguments&... arguments) {
    if constexpr (kColumns > 1) {
      if (columns < kColumns) return run_tile<kColumns - 1>(columns, arguments...);
    }
    DotTile<Step, kColumns>::run(arguments...);
  }

  static void run_part(const void* plan, const Part& part) {
    static_cast<const Dots*>(plan)->run_lines(part);
  }

  POLYISA_INLINE void run_lines(const Part& part) const {
    const Item& item = part.item;
    const bool flipped = transposed_;
    const Input lines = flipped ? transposed(item.b) : item.a;
    const Input few = flipped ? item.a : transposed(from(item.b, 0, first_column_));
    const Output c = flipped ? transposed(item.c) : from(item.c, 0, first_column_);
    const Type few_type = flipped ? p_.a_type : p_.b_type;
    const int32_t few_zero_point = flipped ? p_.a_zero_point : p_.b_zero_point;
    const Recoding of_lines = recoding<typename Step::A>(
        flipped ? p_.b_type : p_.a_type, flipped ? p_.b_zero_point : p_.a_zero_point);
    const auto lines_zero = static_cast<uint32_t>(of_lines.zero_point);
    const auto few_zero =
        static_cast<uint32_t>(recoding<typename Step::B>(few_type, few_zero_point).zero_point);
    const Index k = p_.k, count = count_;

    uint32_t few_sums[kMostCount];
    if (packs_) {
      pack_lines<typename Step::B, 1>(few, count, k, few_type, few_zero_point, part.scratch,
                                      stride_, lines_zero ? few_sums : nullptr);
    }
    const char* vectors = packs_ ? part.scratch : few.data;
    const Index width = divide_up(count, divide_up(count, kMostDotColumns));
    const bool is_plain = kIsFloat<Step> && stores_plain_sums(p_);

    // Lines from each quarter, so that dense ones make four long streams for the prefetcher.
    const Index apart = divide_up(part.rows.end - part.rows.begin, kDotLines);
    Index height = kDotLines;
    for (Index line = part.rows.begin; line < part.rows.begin + apart; ++line) {
      const Input some{from(lines, line, 0).data, apart * lines.row, kSize};
      while (line + (height - 1) * apart >= part.rows.end) --height;
      Sum results[kMostCount * kDotLines];
      for (Index v = 0; v < count; v += width) {
        run_tile(smaller(count - v, width), some, height, k, of_lines.flip, vectors + v * stride_,
                 stride_, results + v * kDotLines);
      }
      for (Index r = 0; r < height; ++r) {
        uint32_t line_term = 0;
        if constexpr (!kIsFloat<Step>) {
          if (few_zero) line_term = few_zero * centred_sum(from(some, r, 0).data, k, of_lines);
        }
        char* to = from(c, line + r * apart, 0).data;
        for (Index v = 0; v < count; ++v, to += c.column) {
          const Sum sum = results[v * kDotLines + r];
          const Index column = flipped ? line + r * apart : first_column_ + v;
          if constexpr (!kIsFloat<Step>) {
            const uint32_t few_term =
                lines_zero ? lines_zero * (few_sums[v] + static_cast<uint32_t>(k) * few_zero) : 0;
            store_sum(p_, column, static_cast<uint32_t>(sum) - line_term - few_term, to);
          } else if (is_plain) {
            *as_pointer<Sum>(to) = sum;
          } else {
            store_sum(p_, column, sum, to);
          }
        }
      }
    }
  }

  const Product& p_;
  bool transposed_;
  Index first_column_, count_, stride_;
  bool packs_;
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_DOTS_H_
