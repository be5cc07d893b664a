// A vector, or a few, by a row-major matrix of floats: reads the matrix from end to end, and adds
// multiples of its rows to sums in the first cache.

#ifndef POLYOPS_GEMM_TUNED_AXPYS_H_
#define POLYOPS_GEMM_TUNED_AXPYS_H_

#include "../parts.h"
#include "tile.h"
#include "transpose.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

constexpr int kMostAxpyRows = 4;

// Tiles are as good for several rows while b is in the second cache.
template <class Step>
POLYISA_INLINE bool suits_axpys(const Product& p) {
  constexpr Index kSize = sizeof(typename Step::Sum);
  if (p.m > kMostAxpyRows || p.b.column != kSize || p.n <= kMostVectors * Step::kColumns)
    return false;
  return p.m == 1 || p.n * p.k * kSize > static_cast<Index>(polyops_hardware()->l2_bytes);
}

// Adds kTerms rows of b to each of kRows rows of sums. The rows take turns, a vector at a time.
template <class Step, int kRows, int kTerms>
struct Axpy {
  using Sum = typename Step::Sum;
  static constexpr size_t kLanes = Step::kColumns;

  template <bool kWhole>
  POLYISA_INLINE void add_vector(const char* b, Index b_row, Sum* sums, Index count) const {
    typename Step::Sums of_b[kTerms];
#pragma GCC unroll 4
    for (int t = 0; t < kTerms; ++t) {
      const Sum* row = as_pointer<Sum>(b + t * b_row);
      of_b[t] = kWhole ? simd::load<kLanes>(row) : load_some<kLanes>(row, count);
    }
#pragma GCC unroll 4
    for (int r = 0; r < kRows; ++r, sums += kLanes) {
      auto total = simd::load<kLanes>(sums);
#pragma GCC unroll 4
      for (int t = 0; t < kTerms; ++t) total = Step::multiply_add(total, factors[r][t], of_b[t]);
      simd::store(sums, total);
    }
  }

  // The first vector takes only `head` columns, so that the others are aligned.
  [[gnu::noinline]] static void run(const Input& a, Index rows, const Input& b, Index head,
                                    Index columns, Sum* sums) {
    Axpy axpy;
#pragma GCC unroll 16
    for (int i = 0; i < kRows * kTerms; ++i) {
      axpy.factors[i / kTerms][i % kTerms] =
          Step::load_a(from(a, smaller(i / kTerms, rows - 1), i % kTerms).data);
    }
    const char* next = b.data;
    const Index b_row = b.row;
    for (Index count = head; columns > 0; count = columns) {
      if (count < Step::kColumns) {
        axpy.add_vector<false>(next, b_row, sums, count);
        next += count * Index{sizeof(Sum)};
        sums += kRows * kLanes;
        columns -= count;
      }
      for (; columns >= Step::kColumns; columns -= Step::kColumns, sums += kRows * kLanes) {
        axpy.add_vector<true>(next, b_row, sums, 0);
        advance(next, kStepBytesOfB<Step>);
      }
    }
  }

  typename Step::Sums factors[kRows][kTerms];
};

template <class Step>
void run_axpys_part(const void* product, const Part& part) {
  using Sum = typename Step::Sum;
  constexpr Index kSize = sizeof(Sum), kSums = 16384 / kSize, kLanes = Step::kColumns;
  constexpr int kTerms = 4;
  const Product& p = *static_cast<const Product*>(product);
  const Index held = p.m <= 2 ? p.m : kMostAxpyRows, chunk = kSums / held;
  const auto add_terms = p.m == 1   ? Axpy<Step, 1, kTerms>::run
                         : p.m == 2 ? Axpy<Step, 2, kTerms>::run
                                    : Axpy<Step, kMostAxpyRows, kTerms>::run;
  const auto add_term = p.m == 1   ? Axpy<Step, 1, 1>::run
                        : p.m == 2 ? Axpy<Step, 2, 1>::run
                                   : Axpy<Step, kMostAxpyRows, 1>::run;
  alignas(64) Sum sums[kSums + kMostAxpyRows * kLanes];
  for (Index first = part.columns.begin; first < part.columns.end; first += chunk) {
    const Index columns = smaller(part.columns.end - first, chunk);
    const Input &a = part.item.a, b = from(part.item.b, 0, first);
    const auto offset = static_cast<Index>(reinterpret_cast<uintptr_t>(b.data) / kSize % kLanes);
    const Index head = smaller(kLanes - offset, columns);
    __builtin_memset(sums, 0,
                     static_cast<size_t>((round_up(columns, kLanes) + kLanes) * held * kSize));

    // Terms from each quarter of b, so that a dense one makes four long streams for the prefetcher.
    const Index apart = p.k / kTerms;
    for (Index term = 0; term < apart; ++term) {
      add_terms({from(a, 0, term).data, a.row, apart * a.column}, p.m,
                {from(b, term, 0).data, apart * b.row, kSize}, head, columns, sums);
    }
    for (Index term = apart * kTerms; term < p.k; ++term) {
      add_term(from(a, 0, term), p.m, from(b, term, 0), head, columns, sums);
    }

    const bool is_plain = stores_plain_sums(p) && part.item.c.column == kSize;
    const Sum* vector = sums;
    for (Index column = 0, count = head; column < columns;
         column += count, count = smaller(columns - column, kLanes)) {
      for (Index row = 0; row < p.m; ++row) {
        const Output c = from(part.item.c, row, first + column);
        if (is_plain) {
          store_some(as_pointer<Sum>(c.data), simd::load<kLanes>(vector + row * kLanes), count);
        } else {
          store_sums(p, first + column, vector + row * kLanes, count, c.data, c.column);
        }
      }
      vector += held * kLanes;
    }
  }
}

template <class Step>
POLYISA_INLINE bool run_axpys(const Product& p) {
  const auto steps = static_cast<double>((p.m + 4) * divide_up(p.n, Step::kColumns) * p.k);
  return run_in_parts(p, {1, p.n, 1, 4 * Step::kColumns, steps, 0, run_axpys_part<Step>, &p});
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_AXPYS_H_
