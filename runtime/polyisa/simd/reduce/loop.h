// The one loop of reductions. Its order of operations is the same for every register size.
//
// A row is 64 bytes of the functor's widest type, and each element of a row has its own lane. Four
// rows are a tile, whose terms are gathered before they join the block's partial result; that keeps
// the chain of dependent additions short. After each block the lanes are folded into the total.
//
// A functor is as for map(), but in place of kLanes it names its `Widest` type and its `Reducers`,
// an Each<...>, and it returns a term for each of those. kIsTiny says that loads alone bound it.
//
// Rows are never `const` here, because GCC keeps a const aggregate in memory.

#ifndef POLYISA_SIMD_REDUCE_LOOP_H_
#define POLYISA_SIMD_REDUCE_LOOP_H_

#include <polyisa/simd/map.h>
#include <polyisa/simd/reduce/lanes.h>
#include <polyisa/simd/reduce/reducer.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

#if POLYISA_SIMD_X86 || POLYISA_SIMD_NEON
constexpr bool kHasVectorRegisters = true;
#else
constexpr bool kHasVectorRegisters = false;
#endif

// Without the barrier, GCC loads a value again for each use, which is slow across cache lines.
// Narrower arrays go without, because they widen faster straight from memory.
template <size_t N, class Operand>
POLYISA_INLINE auto fetch_once(Operand operand, size_t at) {
  auto row = fetch<N>(operand, at);
  return std::is_pointer_v<Operand> && N >= kLanes<typename decltype(row)::Element> ? opaque(row)
                                                                                    : row;
}

template <class Operand>
POLYISA_INLINE Operand after(Operand operand, size_t count) {
  if constexpr (std::is_pointer_v<Operand>) operand += count;
  return operand;
}

template <class Functor, class... Operands>
struct Reduction {
  using Reducers = typename Functor::Reducers;
  using Totals = typename Reducers::Totals;
  static constexpr size_t kRow = 64 / sizeof(typename Functor::Widest);
  static constexpr size_t kTile = 4 * kRow;
  static constexpr size_t kBlockTiles = Reducers::block_tiles();
  static constexpr size_t kFewTiles = 8;
  static_assert(kFewTiles <= kBlockTiles);

  // Without vector registers, a row is dozens of steps already, and each copy is slow to compile.
  static constexpr bool kIsCompact = Functor::kIsHeavy || !kHasVectorRegisters;

  // A register at a time, unless the steps are so slow that interleaving them pays.
  template <size_t N = kRow>
  static POLYISA_INLINE auto terms(size_t at, Operands... operands) {
    if constexpr (kIsSplit<typename Functor::Widest, N> && !Functor::kIsHeavy) {
      return joined(terms<N / 2>(at, operands...), terms<N / 2>(at + N / 2, operands...));
    } else if constexpr (Functor::kIsTiny) {
      return Functor{}(fetch<N>(operands, at)...);
    } else {
      return Functor{}(fetch_once<N>(operands, at)...);
    }
  }

  using Terms = decltype(terms(0, Operands{}...));
  using Partials = decltype(Reducers::start(Terms{}));

  static POLYISA_INLINE Partials neutral() { return Reducers::neutral(Partials{}); }

  static POLYISA_INLINE Partials add(Partials tile, Terms row) {
    return settled(Reducers::add(tile, row));
  }

  static POLYISA_INLINE Terms before(size_t edge, Terms row) {
    return keep<false>(row, Reducers::neutral(row), edge);
  }
  static POLYISA_INLINE Terms from(size_t edge, Terms row) {
    return keep<true>(row, Reducers::neutral(row), edge);
  }

  // They leave at least a row for add_rest().
  static POLYISA_INLINE size_t tiles_in(size_t n) { return (n - kRow) / kTile; }

  struct Tiles {
    POLYISA_INLINE Partials next(Operands... operands) const {
      if constexpr (kIsCompact) {
        Partials tile = neutral();
#pragma GCC unroll 1
        for (size_t at = 0; at < kTile; at += kRow) tile = add(tile, terms(at, operands...));
        return tile;
      } else {
        Partials tile = Reducers::start(terms(0, operands...));
        tile = add(tile, terms(kRow, operands...));
        tile = add(tile, terms(2 * kRow, operands...));
        return add(tile, terms(3 * kRow, operands...));
      }
    }
  };

  // The same tiles from loads that start some way into each row, so that they are aligned. Lanes
  // from `edge` on then belong to the next row, and all are rotated, which does not change a fold.
  struct ShiftedTiles {
    size_t edge;
    Terms carried;

    POLYISA_INLINE Partials next(Operands... operands) {
      Partials tile = Reducers::start(from(edge, carried));
      tile = add(tile, terms(0, operands...));
      tile = add(tile, terms(kRow, operands...));
      tile = add(tile, terms(2 * kRow, operands...));
      carried = terms(3 * kRow, operands...);
      return add(tile, before(edge, carried));
    }
  };

  template <class Source>
  static POLYISA_INLINE Partials gather(size_t count, Source& tiles, Operands&... operands) {
    Partials block = neutral();
#pragma GCC unroll 1
    for (; count != 0; --count) {
      block = Reducers::merge(block, tiles.next(operands...));
      ((operands = after(operands, kTile)), ...);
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
    for (; at < last; at += kRow) tile = add(tile, terms(at, operands...));
    return Reducers::merge(block, add(tile, from(at - last, terms(last, operands...))));
  }

  // Adds the whole blocks to the totals, and returns the unfinished one.
  template <class Source>
  static POLYISA_INLINE Partials gather_blocks(size_t count, Totals& totals, Source tiles,
                                               Operands... operands) {
    for (;; count -= kBlockTiles) {
      auto block = gather(count < kBlockTiles ? count : kBlockTiles, tiles, operands...);
      if (count < kBlockTiles) return block;
      Reducers::add_block(totals, block);
    }
  }

  // How many elements come before the first array reaches a register's alignment.
  template <class T, class... Others>
  static POLYISA_INLINE size_t unaligned_head(const T* array, Others...) {
    return -reinterpret_cast<uintptr_t>(array) % kRegisterBytes<T> / sizeof(T) % kRow;
  }

  // Out of line, so that short arrays do not pay for saving its registers.
  __attribute__((noinline)) static auto run_long(size_t n, Operands... operands) {
    Totals totals{};
    Partials block = neutral();
    const size_t head = unaligned_head(operands...);
    if constexpr (Reducers::kAnyOrder && !kIsCompact) {
      block = Reducers::start(before(head, terms(0, operands...)));
      ((operands = after(operands, head)), ...);
      n -= head;
      block = Reducers::merge(block, gather_blocks(tiles_in(n), totals, Tiles{}, operands...));
    } else if (Functor::kIsTiny && kRegisterBytes<float> > 16 && head != 0) {
      if constexpr (Functor::kIsTiny) {
        ShiftedTiles tiles{kRow - head, rotated(terms(0, operands...), head)};
        block = gather_blocks(tiles_in(n), totals, tiles, after(operands, head)...);
        block = rotated(block, kRow - head);
      }
    } else {
      block = gather_blocks(tiles_in(n), totals, Tiles{}, operands...);
    }
    Reducers::add_block(totals, add_rest(block, n, operands...));
    return Reducers::values(totals);
  }

  static POLYISA_INLINE Partials gather_few(size_t count, Operands... operands) {
    const Tiles tiles{};
    return gather(count, tiles, operands...);
  }

  // Less than a row.
  static POLYISA_INLINE auto run_short(size_t n, Operands... operands) {
    Terms row = Functor{}(fetch_first<kRow>(operands, 0, n)...);
    return Reducers::values_of_block(add(neutral(), before(n, row)));
  }

  __attribute__((noinline)) static auto call_short(size_t n, Operands... operands) {
    return run_short(n, operands...);
  }

  static POLYISA_INLINE auto run(size_t n, Operands... operands) {
    if constexpr (!kIsCompact) {
      if (__builtin_expect(n - kRow < kFewTiles * kTile, true)) {
        Partials block = gather_few(tiles_in(n), operands...);
        return Reducers::values_of_block(add_rest(block, n, operands...));
      }
    }
    if (n >= kRow) return run_long(n, operands...);
    return kHasMaskedMemory ? run_short(n, operands...) : call_short(n, operands...);
  }
};

}  // namespace detail

// Reduces n elements to a tuple with a value for each reducer. The first operand is an array, and
// each of the others an array or one value for every element.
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
