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

template <bool Realigns, class Operand>
POLYISA_INLINE auto source(Operand operand) {
  if constexpr (Realigns) {
    return Realigned<std::decay_t<decltype(*operand)>>(operand, 0);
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

#if POLYISA_HAS_SSSE3 && !POLYISA_SIMD_AVX512
// The N elements from `at`, with zeros from the n-th on, for an array of 16 bytes or more. It takes
// no branch: each load of 16 bytes stops at the array's end, and a shuffle moves its bytes down.
template <size_t N, class T>
POLYISA_INLINE Vec<T, N> load_within(const T* array, size_t at, size_t n) {
  if constexpr (N * sizeof(T) > 16) {
    return join(load_within<N / 2>(array, at, n), load_within<N / 2>(array, at + N / 2, n));
  } else {
    alignas(64) static constexpr int64_t kOrder[8] = {
        0x0706050403020100, 0x0f0e0d0c0b0a0908, -1, -1, -1, -1, -1, -1};
    if (at == 0) return load<N>(array);
    const size_t from = at < n - N ? at : n - N;
    const auto order = load<16>(reinterpret_cast<const char*>(kOrder) + (at - from) * sizeof(T));
    Vec<char, 16> moved;
    POLYISA_X86_2("pshufb", moved.raw, reinterpret<char>(load<N>(array + from)).raw, order.raw);
    return reinterpret<T>(moved);
  }
}

template <size_t N, class T, size_t Fewer>
POLYISA_INLINE Vec<T, N> with_zeros(Vec<T, Fewer> v) {
  if constexpr (Fewer == N) return v;
  if constexpr (Fewer != N) return with_zeros<N>(join(v, Vec<T, Fewer>{}));
}
#endif

// All of an operand that has fewer than N elements, and then zeros.
template <size_t N, class Operand>
POLYISA_INLINE auto read_part(Operand operand, size_t n) {
#if POLYISA_HAS_SSSE3 && !POLYISA_SIMD_AVX512
  if constexpr (16 < N * kItemBytes<Operand>) {
    constexpr size_t kLeast = 16 / kItemBytes<Operand>;
    return __builtin_expect(n >= kLeast, true) ? load_within<N>(operand, 0, n)
                                               : with_zeros<N>(load_first<kLeast>(operand, n));
  }
#endif
  return fetch_first<N>(operand, 0, n);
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
