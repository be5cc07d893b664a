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

// Rotation::spliced gives the register that starts `bytes` into the first of two, and
// Rotation::primed moves a register's first lanes to where spliced looks for them.
#if POLYISA_SIMD_AVX512
constexpr bool kCanRealign = true;

class Rotation {
 public:
  using Words = Raw<uint32_t, 64>;
  static constexpr size_t kStepBytes = 4;

  POLYISA_INLINE explicit Rotation(size_t bytes)
      : words_(static_cast<uint32_t>(bytes / 4)),
        from_next_(static_cast<uint16_t>(first_bits(words_))) {}

  POLYISA_INLINE Words primed(Words first) const { return permuted(first, kLaneNumbers - words_); }

  // On Zen 5 this pair is faster than the one permutation of two registers.
  POLYISA_INLINE Words spliced(Words previous, Words next) const {
    Words both;
    __asm__("vpblendmd %2, %1, %0%{%3%}" : "=v"(both) : "v"(previous), "v"(next), "Yk"(from_next_));
    return permuted(both, kLaneNumbers + words_);
  }

 private:
  static constexpr Words kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

  POLYISA_INLINE static Words permuted(Words words, Words indices) {
    POLYISA_X86_2("permd", words, indices, words);
    return words;
  }

  uint32_t words_;
  uint16_t from_next_;
};
#elif POLYISA_HAS_AVX2
constexpr bool kCanRealign = true;

// Only the shuffle of whole halves is cheap.
struct Rotation {
  using Words = Raw<uint64_t, 32>;
  static constexpr size_t kStepBytes = 16;

  POLYISA_INLINE explicit Rotation(size_t /*bytes*/) {}

  POLYISA_INLINE static Words primed(Words first) { return spliced(first, first); }

  POLYISA_INLINE static Words spliced(Words previous, Words next) {
    __asm__("vperm2i128 $0x21, %2, %1, %0" : "=x"(previous) : "x"(previous), "x"(next));
    return previous;
  }
};
#else
constexpr bool kCanRealign = false;
#endif

template <class T>
class Realigned;

#if POLYISA_SIMD_AVX512 || POLYISA_HAS_AVX2
// Gives an array's registers in order, from the one at `first`. It reads up to a register ahead.
template <class T>
class Realigned {
 public:
  // Whether `array` is off wherever `aligned` is on a register's boundary, by a step that we have.
  POLYISA_INLINE static bool helps(const T* aligned, const T* array) {
    const size_t lag = (address(array) - address(aligned)) % sizeof(Words);
    return lag != 0 && (address(array) | address(aligned)) % sizeof(T) == 0 &&
           lag % Rotation::kStepBytes == 0;
  }

  POLYISA_INLINE Realigned(const T* array, size_t first)
      : rotation_(address(array + first) % sizeof(Words)),
        ahead_(array + (kLanes<T> - address(array + first) % sizeof(Words) / sizeof(T))),
        previous_(rotation_.primed((Words)load<kLanes<T>>(array + first).raw)) {}

  POLYISA_INLINE Vec<T> next(size_t at) {
    const auto ahead = (Words)load<kLanes<T>>(ahead_ + at).raw;
    const Words wanted = rotation_.spliced(previous_, ahead);
    previous_ = ahead;
    return {(typename Vec<T>::Register)wanted};
  }

 private:
  using Words = Rotation::Words;

  POLYISA_INLINE static uintptr_t address(const T* p) { return reinterpret_cast<uintptr_t>(p); }

  Rotation rotation_;
  const T* ahead_;
  Words previous_;
};
#endif

}  // namespace detail
}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_REALIGN_H_
