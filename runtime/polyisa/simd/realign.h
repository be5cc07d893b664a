// Reads an array that is out of step with the cache lines, by aligned loads and a shuffle.
//
// A load that straddles two lines costs double, and arrays from malloc seldom agree on more than 16
// bytes, so no choice of a first index aligns them all.

#ifndef POLYISA_SIMD_REALIGN_H_
#define POLYISA_SIMD_REALIGN_H_

#include <polyisa/simd/memory.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {
namespace detail {

#if POLYISA_HAS_AVX2
// The index with which permd rotates a register so that it starts at this byte, at most 64. It
// comes from a table, which is sooner than from a general register.
POLYISA_INLINE Vec<uint32_t>::Register words_from(size_t byte) {
  alignas(64) static constexpr uint32_t kWords[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                      11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                      22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  return load<kLanes<uint32_t>>(kWords + byte / 4).raw;
}
#endif

// A Splicer takes aligned registers in turn, and gives the register that starts `lag` bytes into
// the one before. It is made with the first register that it should give.
#if POLYISA_SIMD_AVX512
class Splicer {
 public:
  using Words = Raw<uint32_t, 64>;
  static constexpr size_t kStepBytes = 4;

  POLYISA_INLINE Splicer(Words first, size_t lag) : index_(words_from(lag)) {
    POLYISA_X86_2("permd", previous_, words_from(sizeof(Words) - lag), first);
  }

  POLYISA_INLINE Words spliced(Words next) {
    Words both = previous_;
    __asm__("vpermt2d %2, %1, %0" : "+v"(both) : "v"(index_), "v"(next));
    previous_ = next;
    return both;
  }

 private:
  Words index_;
  Words previous_;
};
#elif POLYISA_HAS_AVX2
// Only the shuffle of whole halves is cheap.
class Splicer {
 public:
  using Words = Raw<uint64_t, 32>;
  static constexpr size_t kStepBytes = 16;

  POLYISA_INLINE Splicer(Words first, size_t /*lag*/) : previous_(middle(first, first)) {}

  POLYISA_INLINE Words spliced(Words next) {
    const Words both = middle(previous_, next);
    previous_ = next;
    return both;
  }

 private:
  POLYISA_INLINE static Words middle(Words low, Words high) {
    __asm__("vperm2i128 $0x21, %2, %1, %0" : "=x"(low) : "x"(low), "x"(high));
    return low;
  }

  Words previous_;
};
#endif

template <class T>
class Realigned;

#if POLYISA_SIMD_AVX512 || POLYISA_HAS_AVX2
constexpr bool kCanRealign = true;

// Gives an array's registers in order, from the index `first`, at which the array `aligned` starts
// a register. It reads up to a register ahead.
template <class T>
class Realigned {
 public:
  // Whether the two are out of step, and by an amount that a shuffle can make up.
  POLYISA_INLINE static bool helps(const T* aligned, const T* array) {
    return lag(aligned, array) != 0 && lag(aligned, array) % Splicer::kStepBytes == 0;
  }

  POLYISA_INLINE Realigned(const T* aligned, const T* array, size_t first)
      : splicer_((Words)load<kLanes<T>>(array + first).raw, lag(aligned, array)),
        ahead_(reinterpret_cast<const char*>(array) + (sizeof(Words) - lag(aligned, array))) {}

  POLYISA_INLINE Vec<T> next(size_t at) {
    // Without the barrier, GCC loads the register again for its second use.
    const auto ahead = (Words)opaque(load<sizeof(Words)>(ahead_ + at * sizeof(T))).raw;
    return {(typename Vec<T>::Register)splicer_.spliced(ahead)};
  }

 private:
  using Words = Splicer::Words;

  POLYISA_INLINE static size_t lag(const T* aligned, const T* array) {
    return (reinterpret_cast<uintptr_t>(array) - reinterpret_cast<uintptr_t>(aligned)) %
           sizeof(Words);
  }

  Splicer splicer_;
  const char* ahead_;
};
#else
constexpr bool kCanRealign = false;
#endif

}  // namespace detail
}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_REALIGN_H_
