// The one loop of reductions. Its order of operations is the same for every register size.
//
// A row is 64 bytes of the functor's widest type, and each element of a row has its own lane.
// Narrower registers take a row in columns. Four rows are a tile, whose terms are gathered before
// they join the block's partial result; that keeps the chain of dependent additions short. At the
// end of a block the lanes are folded into the total.
//
// A functor is as for map(), but names its `Widest` type and its `Reducers`, an Each<...>, and
// returns a term for each of them.

#ifndef POLYISA_SIMD_REDUCE_LOOP_H_
#define POLYISA_SIMD_REDUCE_LOOP_H_

#include <polyisa/simd/map.h>
#include <polyisa/simd/reduce/reducer.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

template <class Functor, class... Operands>
struct Reduction {
  using Reducers = typename Functor::Reducers;
  using Widest = typename Functor::Widest;
  static constexpr size_t N = kLanes<Widest>;
  static constexpr size_t kRow = 64 / sizeof(Widest);
  static constexpr size_t kColumns = kRow / N;
  static constexpr size_t kTile = 4 * kRow;
  static constexpr size_t kBlock = Reducers::block_tiles() * kTile;

  static POLYISA_INLINE auto terms(size_t at, Operands... operands) {
    return Functor{}(fetch<N>(operands, at)...);
  }

  using Partials = decltype(Reducers::start(terms(0, Operands{}...)));
  struct Row {
    Partials columns[kColumns];
  };

  static POLYISA_INLINE Row neutral_row() {
    Row row;
    for (Partials& column : row.columns) column = Reducers::neutral(Partials{});
    return row;
  }

  static POLYISA_INLINE void add_tile(Row& row, size_t at, Operands... operands) {
    for (size_t c = 0; c < kColumns; ++c) {
      auto tile = Reducers::start(terms(at + c * N, operands...));
      tile = Reducers::add(tile, terms(at + c * N + kRow, operands...));
      tile = Reducers::add(tile, terms(at + c * N + 2 * kRow, operands...));
      tile = Reducers::add(tile, terms(at + c * N + 3 * kRow, operands...));
      row.columns[c] = Reducers::merge(row.columns[c], tile);
    }
  }

  // Less than a tile. Its last row ends where the arrays do, less the elements that the row before
  // it has counted, so every load is whole.
  static POLYISA_INLINE void add_rest(Row& row, size_t at, size_t n, Operands... operands) {
    Row tile = neutral_row();
    for (; n - at > kRow; at += kRow) {
      for (size_t c = 0; c < kColumns; ++c) {
        tile.columns[c] = Reducers::add(tile.columns[c], terms(at + c * N, operands...));
      }
    }
    for (size_t c = 0; c < kColumns; ++c) {
      const size_t first = n - kRow + c * N;
      const auto last = terms(first, operands...);
      const auto fresh =
          keep<true>(last, Reducers::neutral(last), static_cast<ptrdiff_t>(at - first));
      row.columns[c] = Reducers::merge(row.columns[c], Reducers::add(tile.columns[c], fresh));
    }
  }

  // Less than a row in all.
  static POLYISA_INLINE void add_short(Row& row, size_t n, Operands... operands) {
    for (size_t c = 0; c < kColumns && c * N < n; ++c) {
      const size_t count = n - c * N < N ? n - c * N : N;
      const auto all = Functor{}(fetch_first<N>(operands, c * N, count)...);
      const auto real = keep<false>(all, Reducers::neutral(all), static_cast<ptrdiff_t>(count));
      row.columns[c] = Reducers::add(row.columns[c], real);
    }
  }

  // By halves, as fold() goes on within a register.
  template <size_t Column = 0, size_t Step = 1>
  static POLYISA_INLINE Partials merge_columns(const Row& row) {
    if constexpr (Step == kColumns) {
      return row.columns[Column];
    } else {
      return Reducers::merge(merge_columns<Column, 2 * Step>(row),
                             merge_columns<Column + Step, 2 * Step>(row));
    }
  }

  static POLYISA_INLINE auto run(size_t n, Operands... operands) {
    typename Reducers::Totals totals{};
    size_t at = 0;
    for (; n - at > kBlock; at += kBlock) {
      Row row = neutral_row();
#pragma GCC unroll 1
      for (size_t i = 0; i < kBlock; i += kTile) add_tile(row, at + i, operands...);
      Reducers::add_block(totals, merge_columns(row));
    }
    Row row = neutral_row();
    if (n < kRow) {
      add_short(row, n, operands...);
    } else {
#pragma GCC unroll 1
      for (; n - at >= kTile; at += kTile) add_tile(row, at, operands...);
      if (at != n) add_rest(row, at, n, operands...);
    }
    Reducers::add_block(totals, merge_columns(row));
    return Reducers::values(totals);
  }
};

}  // namespace detail

// Reduces n elements to a tuple with a value for each reducer. An operand is an array or a scalar.
template <class Functor, class... Operands>
POLYISA_INLINE auto reduce(size_t n, Operands... operands) {
  return detail::Reduction<Functor, Operands...>::run(n, operands...);
}

// Writes each value through its pointer.
template <class Pointers, class Values>
POLYISA_INLINE void assign(Pointers to, Values values) {
  __builtin_memcpy(to.first, &values.first, sizeof(values.first));
  if constexpr (Values::kCount > 1) assign(to.rest, values.rest);
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_REDUCE_LOOP_H_
