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
constexpr Index kAxpyBytes = 16384;  // Of the sums.

template <class Step>
POLYISA_INLINE bool b_is_beyond_l2(const Product& p) {
  return p.n * p.k * Index{sizeof(typename Step::Sum)} >
         static_cast<Index>(polyops_hardware()->l2_bytes);
}

// Tiles are as good for several rows while b is in the second cache.
template <class Step>
POLYISA_INLINE bool suits_axpys(const Product& p) {
  constexpr Index kSize = sizeof(typename Step::Sum);
  if (p.m > kMostAxpyRows || p.b.column != kSize || p.n <= kMostVectors * Step::kColumns)
    return false;
  return p.m == 1 || b_is_beyond_l2<Step>(p);
}

// Adds kTerms rows of b to each of kRows rows of sums. The rows take turns, a vector at a time.
template <class Step, int kRows, int kTerms>
struct Axpy {
  using Sum = typename Step::Sum;
  static constexpr size_t kLanes = Step::kColumns;

  template <bool kWhole>
  POLYISA_INLINE void add_vector(const char* b, Index b_row, Sum* sums, Index count) const {
    typename Step::Sums of_b[kTerms];
#pragma GCC unroll 8
    for (int t = 0; t < kTerms; ++t) {
      const Sum* row = as_pointer<Sum>(b + t * b_row);
      of_b[t] = kWhole ? simd::load<kLanes>(row) : load_some<kLanes>(row, count);
    }
#pragma GCC unroll 4
    for (int r = 0; r < kRows; ++r, sums += kLanes) {
      auto total = simd::load<kLanes>(sums);
#pragma GCC unroll 8
      for (int t = 0; t < kTerms; ++t) total = Step::multiply_add(total, factors[r][t], of_b[t]);
      simd::store(sums, total);
    }
  }

  // The first vector takes only `head` columns, so that the others are aligned.
  [[gnu::noinline]] static void run(const Input& a, const Input& b, Index head, Index columns,
                                    Sum* sums) {
    Axpy axpy;
#pragma GCC unroll 16
    for (int i = 0; i < kRows * kTerms; ++i) {
      axpy.factors[i / kTerms][i % kTerms] = Step::load_a(from(a, i / kTerms, i % kTerms).data);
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
POLYISA_INLINE void store_axpy_row(const Product& p, const typename Step::Sum* sums, Index head,
                                   Span columns, Output c) {
  using Sum = typename Step::Sum;
  constexpr Index kLanes = Step::kColumns;
  const bool is_plain = stores_plain_sums(p) && c.column == sizeof(Sum);
  const Index apart = p.m * kLanes;
  for (Index column = columns.begin, count = head; column < columns.end;
       count = smaller(columns.end - column, kLanes)) {
    if (is_plain) {
      store_some(as_pointer<Sum>(c.data), simd::load<kLanes>(sums), count);
    } else {
      store_sums(p, column, sums, count, c.data, c.column);
    }
    column += count;
    sums += apart;
    c = from(c, 0, count);
    for (; is_plain && columns.end - column >= kLanes;
         column += kLanes, sums += apart, c.data += kStepBytesOfB<Step>)
      simd::store(as_pointer<Sum>(c.data), simd::load<kLanes>(sums));
  }
}

template <class Step>
void run_axpys_part(const void* product, const Part& part) {
  using Sum = typename Step::Sum;
  constexpr Index kSize = sizeof(Sum), kSums = kAxpyBytes / kSize, kLanes = Step::kColumns;
  constexpr int kTerms = 4;
  const Product& p = *static_cast<const Product*>(product);
  const Index chunk = kSums / p.m / kLanes * kLanes;
  static constexpr decltype(&Axpy<Step, 1, 1>::run) kAxpys[kMostAxpyRows][2] = {
      {Axpy<Step, 1, kTerms>::run, Axpy<Step, 1, 1>::run},
      {Axpy<Step, 2, kTerms>::run, Axpy<Step, 2, 1>::run},
      {Axpy<Step, 3, kTerms>::run, Axpy<Step, 3, 1>::run},
      {Axpy<Step, 4, kTerms>::run, Axpy<Step, 4, 1>::run}};
  // More terms spare loads and stores of the sums, but from afar, fewer streams come faster.
  const Index terms = b_is_beyond_l2<Step>(p) ? kTerms : 2 * kTerms;
  const auto add_terms = terms > kTerms ? Axpy<Step, 1, 2 * kTerms>::run : kAxpys[p.m - 1][0];
  alignas(64) Sum sums[kSums + kMostAxpyRows * kLanes];
  for (Index first = part.columns.begin; first < part.columns.end; first += chunk) {
    const Index columns = smaller(part.columns.end - first, chunk);
    const Input &a = part.item.a, b = from(part.item.b, 0, first);
    const auto offset = static_cast<Index>(reinterpret_cast<uintptr_t>(b.data) / kSize % kLanes);
    const Index head = smaller(kLanes - offset, columns);
    __builtin_memset(sums, 0,
                     static_cast<size_t>((round_up(columns, kLanes) + kLanes) * p.m * kSize));

    // Terms from far apart, so that a dense b makes a few long streams for the prefetcher.
    const Index apart = p.k / terms;
    for (Index term = 0; term < apart; ++term) {
      add_terms({from(a, 0, term).data, a.row, apart * a.column},
                {from(b, term, 0).data, apart * b.row, kSize}, head, columns, sums);
    }
    for (Index term = apart * terms; term < p.k;) {
      const bool has_several = p.k - term >= kTerms;
      kAxpys[p.m - 1][!has_several](from(a, 0, term), from(b, term, 0), head, columns, sums);
      term += has_several ? kTerms : 1;
    }

    for (Index row = 0; row < p.m; ++row) {
      store_axpy_row<Step>(p, sums + row * kLanes, head, {first, first + columns},
                           from(part.item.c, row, first));
    }
  }
}

template <class Step>
POLYISA_INLINE bool run_axpys(const Product& p) {
  const auto steps = static_cast<double>((p.m + 4) * divide_up(p.n, Step::kColumns) * p.k);
  Work work{1, p.n, 1, 4 * Step::kColumns, steps, 0, run_axpys_part<Step>, &p};
  // The prefetcher starts afresh on each row of a part.
  work.least_spare_columns = kAxpyBytes / Index{sizeof(typename Step::Sum)};
  return run_in_parts(p, work);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_AXPYS_H_
