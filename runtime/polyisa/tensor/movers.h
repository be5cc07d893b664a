// The current target's Movers.

#ifndef POLYISA_TENSOR_MOVERS_H_
#define POLYISA_TENSOR_MOVERS_H_

#include <polyisa/simd/memory.h>
#include <polyisa/target.h>
#include <polyisa/tensor/shuffles.h>
#include <polyisa/tensor/transpose.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>
#include <stdint.h>

POLYISA_BEGIN_TARGET
namespace polyisa::tensor {
namespace {

// With kExact, reads no more of a window than its piece spans.
template <class Kind, bool kExact>
POLYISA_INLINE void shuffle_range(uint8_t* to, const uint8_t* from, size_t first, size_t end,
                                  const Shuffle& shuffle) {
  constexpr size_t kWindow = Kind::kWindow;
  const ptrdiff_t step = shuffle.from_step;
  const size_t to_step = shuffle.to_step;
  const Shuffle::Piece *pieces = shuffle.pieces, *pieces_end = pieces + shuffle.piece_count;
  const auto prefetch_past = [ahead = static_cast<uintptr_t>(shuffle.ahead)](const uint8_t* at) {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(at) + ahead));
  };
  to += first * to_step;
  from += static_cast<ptrdiff_t>(first) * step;
  if (!kExact && shuffle.piece_count == 1) {
    const Bytes<kWindow> index = Kind::index(pieces->units);
    from += pieces->from;
#pragma GCC unroll 4
    for (size_t group = first; group < end; ++group, to += to_step, from += step) {
      prefetch_past(from);
      simd::store(to, Kind::pick(simd::load<kWindow>(from), index));
    }
    return;
  }
  const size_t prefetched = shuffle.prefetched;
  for (size_t group = first; group < end; ++group, to += to_step, from += step) {
    for (size_t at = 0; at < prefetched; at += kLineBytes) prefetch_past(from + at);
    for (const Shuffle::Piece* piece = pieces; piece < pieces_end; ++piece) {
      const Bytes<kWindow> window = kExact
                                        ? simd::load_first<kWindow>(from + piece->from, piece->span)
                                        : simd::load<kWindow>(from + piece->from);
      simd::store(to + piece->to, Kind::pick(window, Kind::index(piece->units)));
    }
  }
}

// One group, over and over.
template <class Kind>
POLYISA_INLINE void repeat_group(uint8_t* to, const uint8_t* from, size_t groups,
                                 const Shuffle& shuffle) {
  const Shuffle::Piece& piece = shuffle.pieces[0];
  const auto window = simd::load_first<Kind::kWindow>(from + piece.from, piece.span);
  const auto group = Kind::pick(window, Kind::index(piece.units));
  const size_t to_step = shuffle.to_step;
  for (; groups > 0; --groups, to += to_step) simd::store(to, group);
}

template <class Kind>
POLYISA_INLINE void shuffle_groups(uint8_t* to, const uint8_t* from, size_t groups,
                                   const Shuffle& shuffle) {
  if constexpr (Kind::kWindow != 0) {
    const ptrdiff_t step = shuffle.from_step;
    if (step == 0 && shuffle.piece_count == 1) return repeat_group<Kind>(to, from, groups, shuffle);
    // A whole window may be read only where other groups, on the same pages, reach past its end.
    const auto apart = static_cast<size_t>(step < 0 ? -step : step);
    const size_t edge =
        apart == 0 || apart >= kSmallestPage ? groups : (Kind::kWindow - 1) / apart + 1;
    const size_t whole = groups > edge ? groups - edge : 0;
    if (step > 0) shuffle_range<Kind, false>(to, from, 0, whole, shuffle);
    const size_t first_exact = step > 0 ? whole : 0;
    shuffle_range<Kind, true>(to, from, first_exact, first_exact + groups - whole, shuffle);
    if (step < 0) shuffle_range<Kind, false>(to, from, groups - whole, groups, shuffle);
  }
}

inline void shuffle(char* to, const char* from, size_t groups, const Shuffle& shuffle) {
  auto* sink = reinterpret_cast<uint8_t*>(to);
  const auto* source = reinterpret_cast<const uint8_t*>(from);
  shuffle.of_words ? shuffle_groups<WordShuffle>(sink, source, groups, shuffle)
                   : shuffle_groups<ByteShuffle>(sink, source, groups, shuffle);
}

#if POLYISA_SIMD_AVX512
inline void unshuffle(char* to, const char* from, size_t groups, const Shuffle& shuffle) {
  const Shuffle::Piece& piece = shuffle.pieces[0];
  const size_t buffer_step = shuffle.to_step;
  const ptrdiff_t step = shuffle.from_step;
  uint8_t inverse[Shuffle::kMaxUnits] = {};
  uint64_t written = 0;
  for (uint8_t word = 0; word < buffer_step / 4; ++word) {
    inverse[piece.units[word]] = word;
    written |= uint64_t{0xf} << 4 * piece.units[word];
  }
  const auto index = WordShuffle::index(inverse);
  for (to += piece.from; groups > 0; --groups, to += step, from += buffer_step) {
    const auto words = simd::load<WordShuffle::kWindow>(reinterpret_cast<const uint8_t*>(from));
    simd::detail::store_bytes(to, WordShuffle::pick(words, index).raw, written);
  }
}
#else
constexpr decltype(Movers::unshuffle) unshuffle = nullptr;
#endif

inline void stream(char* to, const char* from, size_t bytes, uintptr_t ahead) {
  for (size_t done = 0; done < bytes; done += kLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + done));
    simd::stream(reinterpret_cast<uint8_t*>(to + done),
                 simd::load<kLineBytes>(reinterpret_cast<const uint8_t*>(from + done)));
  }
}

inline void fence() { simd::finish_streaming(); }

constexpr Movers kMovers = {
    transpose, shuffle, unshuffle, stream, fence, WordShuffle::kWindow, ByteShuffle::kWindow};

}  // namespace
}  // namespace polyisa::tensor
POLYISA_END_TARGET

#endif  // POLYISA_TENSOR_MOVERS_H_
