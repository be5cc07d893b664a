// The one loop of reductions. Its order of operations is the same for every register size.
//
// A row is 64 bytes of the functor's widest type, and each element of a row has its own lane. Four
// rows are a tile, whose terms are gathered before they join the block's partial result; that keeps
// the chain of dependent additions short. After each block the lanes are folded into the total.
//
// A functor is as for map(), but in place of kLanes it names its `Widest` type and its `Reducers`,
// an Each<...>, and it returns a term for each of those. kIsTiny says that loads alone bound it.

#ifndef POLYISA_SIMD_REDUCE_LOOP_H_
#define POLYISA_SIMD_REDUCE_LOOP_H_

#include <polyisa/simd/reduce/reader.h>
#include <polyisa/simd/reduce/reducer.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

template <class Functor, class... Operands>
struct Reduction {
  using Reducers = typename Functor::Reducers;
  using Totals = typename Reducers::Totals;
  static constexpr size_t kRow = 64 / sizeof(typename Functor::Widest);
  static constexpr size_t kTile = 4 * kRow;
  static constexpr size_t kBlockTiles = Reducers::block_tiles();
  static constexpr size_t kFewTiles = 8;
  static_assert(kFewTiles <= kBlockTiles);

  using Partials = decltype(Reducers::start(Functor{}(fetch<kRow>(Operands{}, 0)...)));

  static POLYISA_INLINE Partials neutral() { return Reducers::neutral(Partials{}); }

  // They leave at least a row for add_rest().
  static POLYISA_INLINE size_t tiles_in(size_t n) { return (n - kRow) / kTile; }

  template <class... Readers>
  static POLYISA_INLINE Partials gather(size_t tiles, Readers&... readers) {
    Partials block = neutral();
#pragma GCC unroll 1
    for (; tiles != 0; --tiles) {
      Partials tile = neutral();
      if constexpr (Functor::kIsHeavy) {
#pragma GCC unroll 1
        for (int row = 0; row < 4; ++row) tile = Reducers::add(tile, Functor{}(readers.next()...));
      } else {
        tile = Reducers::start(Functor{}(readers.next()...));
        tile = Reducers::add(tile, Functor{}(readers.next()...));
        tile = Reducers::add(tile, Functor{}(readers.next()...));
        tile = Reducers::add(tile, Functor{}(readers.next()...));
      }
      block = Reducers::merge(block, tile);
    }
    return block;
  }

  // Gathers what follows the tiles, like one more. The last row ends where the arrays do, less the
  // elements that are already counted, so every load is whole.
  static POLYISA_INLINE Partials add_rest(Partials block, size_t n, Operands... operands) {
    Partials tile = neutral();
    const size_t last = n - kRow;
    size_t at = tiles_in(n) * kTile;
#pragma GCC unroll 1
    for (; at < last; at += kRow) tile = Reducers::add(tile, Functor{}(fetch<kRow>(operands, at)...));
    const auto terms = Functor{}(fetch<kRow>(operands, last)...);
    tile = Reducers::add(tile, keep<true>(terms, Reducers::neutral(terms), at - last));
    return Reducers::merge(block, tile);
  }

  template <class... Readers>
  static POLYISA_INLINE Partials gather_few(size_t tiles, Readers... readers) {
    return gather(tiles, readers...);
  }

  // Adds the whole blocks to the totals, and returns the unfinished one.
  template <class... Readers>
  static POLYISA_INLINE Partials gather_many(size_t tiles, Totals& totals, Readers... readers) {
    for (;; tiles -= kBlockTiles) {
      const Partials block = gather(tiles < kBlockTiles ? tiles : kBlockTiles, readers...);
      if (tiles < kBlockTiles) return block;
      Reducers::add_block(totals, block);
    }
  }

  static POLYISA_INLINE Partials gather_long(size_t n, Totals& totals, Operands... operands) {
    if constexpr (Functor::kIsTiny && (kCanSplice<kRow, Operands> || ...)) {
      const size_t offsets = (misalignment<kRow>(operands) | ...);
      if (offsets != 0 && offsets % 4 == 0) {
        return gather_many(tiles_in(n), totals, splicing_reader<kRow>(operands)...);
      }
    }
    return gather_many(tiles_in(n), totals, Reader<kRow, Operands>{operands}...);
  }

  // Out of line, so that short arrays do not pay for saving its registers.
  __attribute__((noinline)) static auto run_long(size_t n, Operands... operands) {
    Totals totals{};
    Reducers::add_block(totals, add_rest(gather_long(n, totals, operands...), n, operands...));
    return Reducers::values(totals);
  }

  static POLYISA_INLINE auto run(size_t n, Operands... operands) {
    if (__builtin_expect(n - kRow < kFewTiles * kTile, true)) {
      const Partials block = gather_few(tiles_in(n), Reader<kRow, Operands>{operands}...);
      return Reducers::values_of_block(add_rest(block, n, operands...));
    }
    if (n >= kRow) return run_long(n, operands...);
    const auto terms = Functor{}(fetch_first<kRow>(operands, 0, n)...);
    const auto real = keep<false>(terms, Reducers::neutral(terms), n);
    return Reducers::values_of_block(Reducers::add(neutral(), real));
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
