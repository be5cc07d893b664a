// Readers hand out an operand's rows of N elements, one after another.

#ifndef POLYISA_SIMD_REDUCE_READER_H_
#define POLYISA_SIMD_REDUCE_READER_H_

#include <polyisa/simd/map.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// The operand is an array, or one value for every element.
template <size_t N, class Operand>
struct Reader {
  Operand operand;

  POLYISA_INLINE auto next() {
    const auto row = fetch<N>(operand, 0);
    if constexpr (std::is_pointer_v<Operand>) operand += N;
    return row;
  }
};

#if POLYISA_SIMD_AVX512
// A misaligned load of 64 bytes always touches two cache lines, which halves the first cache's
// speed. This loads each line once and splices neighbours. It reads up to a row ahead.
template <class T>
struct SplicingReader {
  using Words = Raw<uint32_t, 64>;
  const char* line;
  Words picks;
  Words before;

  // `array` is aligned to a word.
  POLYISA_INLINE explicit SplicingReader(const T* array) {
    constexpr Words kInOrder{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const auto past = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(array) % 64);
    line = reinterpret_cast<const char*>(array) + (64 - past);
    picks = kInOrder + past / 4;
    POLYISA_X86_2("permd", before, kInOrder - past / 4, load<kLanes<T>>(array).raw);
  }

  POLYISA_INLINE Vec<T> next() {
    Words row = before;
    before = opaque(reinterpret<uint32_t>(load<64>(line))).raw;
    line += 64;
    __asm__("vpermt2d %2, %1, %0" : "+v"(row) : "v"(picks), "v"(before));
    return reinterpret<T>(Vec<uint32_t>{row});
  }
};

template <size_t N, class Operand>
constexpr bool kCanSplice = std::is_pointer_v<Operand>&& N * sizeof(std::remove_pointer_t<Operand>) == 64;
#else
template <size_t N, class Operand>
constexpr bool kCanSplice = false;
#endif

// The offset within a cache line of an operand that can be spliced.
template <size_t N, class Operand>
POLYISA_INLINE size_t misalignment(Operand operand) {
  if constexpr (kCanSplice<N, Operand>) return reinterpret_cast<uintptr_t>(operand) % 64;
  return 0;
}

template <size_t N, class Operand>
POLYISA_INLINE auto splicing_reader(Operand operand) {
#if POLYISA_SIMD_AVX512
  if constexpr (kCanSplice<N, Operand>) {
    return SplicingReader(operand);
  } else
#endif
  {
    return Reader<N, Operand>{operand};
  }
}

}  // namespace detail

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_REDUCE_READER_H_
