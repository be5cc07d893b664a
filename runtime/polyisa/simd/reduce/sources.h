// Where a reduction's elements come from. A source is an operand, which is an array or a scalar, or
// else a Realigned array, whose registers must be read in order.

#ifndef POLYISA_SIMD_REDUCE_SOURCES_H_
#define POLYISA_SIMD_REDUCE_SOURCES_H_

#include <polyisa/line_aligned.h>
#include <polyisa/simd/map.h>
#include <polyisa/simd/realign.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

template <class Scalar>
constexpr size_t kItemBytes = 0;
template <class T>
constexpr size_t kItemBytes<const T*> = sizeof(T);

template <class Operand>
POLYISA_INLINE Operand after(Operand operand, size_t count) {
  if constexpr (std::is_pointer_v<Operand>) operand += count;
  return operand;
}

// How many elements come before the first array reaches a register's alignment.
template <class T, class... Others>
POLYISA_INLINE size_t unaligned_head(const T* array, Others...) {
  return -reinterpret_cast<uintptr_t>(array) % kRegisterBytes<T> / sizeof(T);
}

template <class... T>
POLYISA_INLINE bool are_aligned(const T*... arrays) {
  return ((reinterpret_cast<uintptr_t>(arrays) % kRegisterBytes<T>) | ...) == 0;
}

// Whether the array is unaligned, and by an amount that a shuffle can make up.
template <class T>
POLYISA_INLINE bool can_realign(const T* array) {
  const size_t lag = Realigned<T>::lag(nullptr, array);
  return lag != 0 && Realigned<T>::makes_up(lag);
}

template <bool Realigns, class Operand>
POLYISA_INLINE auto source(Operand operand) {
  if constexpr (Realigns) {
    using Reader = Realigned<std::decay_t<decltype(*operand)>>;
    return Reader(operand, 0, Reader::lag(nullptr, operand));
  } else {
    return operand;
  }
}

// Without the barrier, GCC loads a value again for each use, which is slow across cache lines.
// Narrower arrays go without, because they widen faster straight from memory.
template <size_t N, bool Once, class Operand>
POLYISA_INLINE auto read(Operand operand, size_t at) {
  auto row = fetch<N>(operand, at);
  constexpr bool kFillsRegister = N >= kLanes<typename decltype(row)::Element>;
  return Once && std::is_pointer_v<Operand> && kFillsRegister ? opaque(row) : row;
}

template <size_t N, bool Once, class T>
POLYISA_INLINE Vec<T, N> read(Realigned<T>& array, size_t at) {
  return array.next(at);
}

// Asks for N elements that lie `bytes_ahead` past `at`.
template <size_t N, class Operand>
POLYISA_INLINE void prefetch(Operand operand, size_t at, size_t bytes_ahead) {
  if constexpr (std::is_pointer_v<Operand>) {
    const uintptr_t ahead = reinterpret_cast<uintptr_t>(operand + at) + bytes_ahead;
#pragma GCC unroll 4
    for (size_t byte = 0; byte < N * kItemBytes<Operand>; byte += kLineBytes) {
      __builtin_prefetch(reinterpret_cast<const void*>(ahead + byte));
    }
  }
}

}  // namespace detail

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_REDUCE_SOURCES_H_
