// The one loop of element-wise kernels.
//
// A functor has no state. It takes a Vec for each operand, of any one length, and returns a tuple
// with a Vec for each output. Its kLanes is the length that suits it best, and its kIsHeavy says
// that arithmetic rather than memory bounds it. A heavy one also has kLongLanes, which is more
// than kLanes if its steps wait on each other, so that several registers should take turns. A light
// one may set kRealigns, if it has time to spare for shuffling an input into line.

#ifndef POLYISA_SIMD_MAP_H_
#define POLYISA_SIMD_MAP_H_

#include <polyisa/simd/memory.h>
#include <polyisa/simd/realign.h>
#include <polyisa/simd/tuple.h>

// For a function that calls map. A short call costs little more than the fetching of its code.
#define POLYISA_ALIGNED_CODE __attribute__((aligned(64)))

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// An operand is an array, or one value for every element.
template <size_t N, class T>
POLYISA_INLINE auto fetch(T operand, size_t at) {
  if constexpr (std::is_pointer_v<T>) {
    return load<N>(operand + at);
  } else {
    return broadcast<N>(operand);
  }
}

template <size_t N, class T>
POLYISA_INLINE auto fetch_first(T operand, size_t at, size_t count) {
  if constexpr (std::is_pointer_v<T>) {
    return load_first<N>(operand + at, count);
  } else {
    return broadcast<N>(operand);
  }
}

// In pieces of N, which is all that a caller's own kind of operand has to offer.
template <size_t Long, size_t N, class T>
POLYISA_INLINE auto fetch_long(T operand, size_t at) {
  if constexpr (Long == N) {
    return fetch<N>(operand, at);
  } else {
    return join(fetch_long<Long / 2, N>(operand, at),
                fetch_long<Long / 2, N>(operand, at + Long / 2));
  }
}

template <class Outputs, class Results>
POLYISA_INLINE void put(Outputs outputs, size_t at, Results results) {
  store(outputs.first + at, results.first);
  if constexpr (Outputs::kCount > 1) put(outputs.rest, at, results.rest);
}

template <class Outputs, class Results>
POLYISA_INLINE void put_first(Outputs outputs, size_t at, Results results, size_t count) {
  store_first(outputs.first + at, results.first, count);
  if constexpr (Outputs::kCount > 1) put_first(outputs.rest, at, results.rest, count);
}

template <class Functor, size_t N, class... Operands>
POLYISA_INLINE auto results_at(size_t at, Operands... operands) {
  return Functor{}(fetch<N>(operands, at)...);
}

// These lay the code out for the fewest taken branches. Unlike __builtin_expect, they do not make
// the other way so cold that it is compiled for size.
#define POLYISA_OFTEN(condition) __builtin_expect_with_probability(condition, true, 0.75)
#define POLYISA_SELDOM(condition) __builtin_expect_with_probability(condition, true, 0.3)

// The loops are not forced inline. Each has one caller, so they are inlined all the same, but late:
// GCC then optimises them once rather than at each level.

// For n under 2 * N: two vectors that overlap, of the greatest length that fits. The last few
// lengths are no slower one by one, which is less to compile.
template <class Functor, size_t N, class Outputs, class... Operands>
inline void map_short(size_t n, Outputs outputs, Operands... operands) {
  if constexpr (N < 4) {
#pragma GCC unroll 1
    for (size_t i = 0; i < n; ++i) put(outputs, i, results_at<Functor, 1>(i, operands...));
  } else if (POLYISA_OFTEN(n >= N)) {
    const auto head = results_at<Functor, N>(0, operands...);
    const auto tail = results_at<Functor, N>(n - N, operands...);
    put(outputs, 0, head);
    put(outputs, n - N, tail);
  } else {
    map_short<Functor, N / 2>(n, outputs, operands...);
  }
}

template <class Out, class Operand>
constexpr bool kIsArrayOf = std::is_same_v<Operand, const Out*>;

// The index, from 1 to N, of the first vector that is aligned. One that straddles two cache lines
// costs double, and loads outnumber stores, so the first input decides.
template <size_t N, class Out, class First = int, class... Rest>
POLYISA_INLINE size_t first_aligned(Out* output, [[maybe_unused]] First first = 0, Rest...) {
  auto address = reinterpret_cast<uintptr_t>(output);
  if constexpr (kIsArrayOf<Out, First>) address = reinterpret_cast<uintptr_t>(first);
  return N - address / sizeof(Out) % N;
}

template <class Functor, class = void>
constexpr bool kAsksToRealign = false;
template <class Functor>
constexpr bool kAsksToRealign<Functor, std::enable_if_t<Functor::kRealigns>> = kCanRealign;

template <class Functor, class Out, class First = int, class Second = int, class... Rest>
constexpr bool realigns() {
  return kAsksToRealign<Functor> && Functor::kLanes == kLanes<Out> && kIsArrayOf<Out, First> &&
         kIsArrayOf<Out, Second>;
}

// Where the first two inputs are out of step, maps pairs of vectors from i, at which the first is
// aligned, until it reaches `end`. It returns the index that it got to.
template <class Functor, class Outputs, class T, class... Rest>
inline size_t map_realigned(size_t i, size_t end, Outputs outputs, const T* first, const T* second,
                            Rest... rest) {
  constexpr size_t N = Functor::kLanes;
  if (!Realigned<T>::helps(first, second)) return i;
  Realigned<T> reader(first, second, i);
  // Zen 5 halves the speed of a loop that starts a cache line and has 12 vector instructions in it.
  // AVX-512's are too long for that.
  if constexpr (kRegisterBytes<T> == 32) __asm__ volatile(".p2align 5\n\tnop" : "+r"(i), "+r"(end));
  do {
    put(outputs, i, Functor{}(fetch<N>(first, i), reader.next(i), fetch<N>(rest, i)...));
    const size_t j = i + N;
    put(outputs, j, Functor{}(fetch<N>(first, j), reader.next(j), fetch<N>(rest, j)...));
    i += 2 * N;
  } while (i < end);
  return i;
}

// Three arrays of so many 64-byte vectors fill the first cache. Past it, aligning gains nothing,
// and at some addresses it loses a tenth, as does unrolling.
constexpr size_t kVectorsPastFirstCache = 256;

template <class Functor, class Outputs, class... Operands>
inline size_t map_in_order(size_t i, size_t end, Outputs outputs, Operands... operands) {
  constexpr size_t N = Functor::kLanes;
#pragma GCC unroll 1
  for (; i < end; i += N) put(outputs, i, results_at<Functor, N>(i, operands...));
  return i;
}

}  // namespace detail

// Applies the functor to n elements. An output may be the same array as an operand.
//
// For a light functor, whole vectors at both ends overlap an aligned middle. The ends are read
// first and written last, because an output may be an input.
template <class Functor, class Outputs, class... Operands>
inline std::enable_if_t<!Functor::kIsHeavy> map(size_t n, Outputs outputs, Operands... operands) {
  using namespace detail;
  constexpr size_t N = Functor::kLanes;
  if (POLYISA_SELDOM(n < N)) {
    if constexpr (kHasMaskedMemory) {
      put_first(outputs, 0, Functor{}(fetch_first<N>(operands, 0, n)...), n);
    } else {
      map_short<Functor, N / 2>(n, outputs, operands...);
    }
    return;
  }
  const size_t last = n - N;
  const auto head = results_at<Functor, N>(0, operands...);
  const auto tail = results_at<Functor, N>(last, operands...);
  if (POLYISA_OFTEN(n > 2 * N)) {
    size_t i = N;
    __asm__("" : "+r"(i));  // Or GCC sets it on each way in, at the cost of a jump.
    if (POLYISA_OFTEN(n > 3 * N)) {
      // Aligning may add a vector, which it takes some eight cache lines to win back.
      if (POLYISA_SELDOM(n > 512 / kRegisterBytes<float> * N)) {
        i = first_aligned<N>(outputs.first, operands...);
        if constexpr (realigns<Functor, std::remove_pointer_t<decltype(outputs.first)>,
                               Operands...>()) {
          i = kRegisterBytes<float> == 64 && n >= kVectorsPastFirstCache * N
                  ? map_in_order<Functor>(N, n - 4 * N, outputs, operands...)
                  : map_realigned<Functor>(i, n - 4 * N, outputs, operands...);
        }
      }
      do {
        put(outputs, i, results_at<Functor, N>(i, operands...));
        put(outputs, i + N, results_at<Functor, N>(i + N, operands...));
        i += 2 * N;
      } while (i < last - N);
    }
    if (POLYISA_OFTEN(i < last)) put(outputs, i, results_at<Functor, N>(i, operands...));
  }
  put(outputs, 0, head);
  put(outputs, last, tail);
}

// For a heavy one, no element is computed twice, and there are few copies of the functor.
template <class Functor, class Outputs, class... Operands>
inline std::enable_if_t<Functor::kIsHeavy> map(size_t n, Outputs outputs, Operands... operands) {
  using namespace detail;
  constexpr size_t N = Functor::kLanes;
  size_t i = 0;
  if constexpr (constexpr size_t L = Functor::kLongLanes; L > N) {
    for (; n - i >= L; i += L) put(outputs, i, Functor{}(fetch_long<L, N>(operands, i)...));
  }
  for (; n - i >= N; i += N) put(outputs, i, results_at<Functor, N>(i, operands...));
  if (i < n) put_first(outputs, i, Functor{}(fetch_first<N>(operands, i, n - i)...), n - i);
}

#undef POLYISA_OFTEN
#undef POLYISA_SELDOM

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_MAP_H_
