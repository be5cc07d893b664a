#include "known_length.h"

#include <utility>

#include "harness/register.h"

#define INLINE __attribute__((always_inline)) inline

namespace limit {
namespace {

using bench::Register, bench::kRegisterBytes, bench::load, bench::loaded;
constexpr size_t kRowBytes = 64, kRowRegisters = kRowBytes / kRegisterBytes;
constexpr size_t kFewestRows = 2, kMostRows = 3, kWays = kRowRegisters + 1;

template <class T, size_t kBytes = kRegisterBytes>
using Vector [[gnu::vector_size(kBytes)]] = T;

template <class T>
INLINE Vector<T> products(const T* a, const T* b, size_t byte) {
  return (Vector<T>)load(a, byte) * (Vector<T>)load(b, byte);
}

template <class T>
INLINE Vector<T> products(const T* a, const T* b, size_t byte, Register kept) {
  return (Vector<T>)((Register)products(a, b, byte) & kept);
}

INLINE Vector<float> products(const uint16_t* a, const uint16_t* b, size_t byte,
                              Register kept = ~Register{}) {
  using Floats = Vector<float>;
  const auto x = (Vector<uint32_t>)loaded(load(a, byte) & kept);
  const auto y = (Vector<uint32_t>)loaded(load(b, byte) & kept);
  return (Floats)(x << 16) * (Floats)(y << 16) +
         (Floats)(x & 0xffff0000) * (Floats)(y & 0xffff0000);
}

#if defined(__F16C__) && defined(__FMA__)
// `byte` counts the floats' bytes.
INLINE Vector<float> widened(const F16* x, size_t byte) {
  Vector<float> floats;
  const auto& halves = *reinterpret_cast<const F16(*)[kRegisterBytes / 4]>(x + byte / 4);
  asm("vcvtph2ps %1, %0" : "=v"(floats) : "m"(halves));
  return floats;
}

INLINE Vector<float> products(const F16* a, const F16* b, size_t byte) {
  return widened(a, byte) * widened(b, byte);
}

// These products are exact, so they may be fused.
INLINE Vector<float> plus_products(Vector<float> sum, const F16* a, const F16* b, size_t byte) {
  asm("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(widened(a, byte)), "v"(widened(b, byte)));
  return sum;
}
#else
// Without the conversions it is a bound too, if a looser one.
INLINE Vector<float> products(const F16* a, const F16* b, size_t byte) {
  return (Vector<float>)(load(a, byte / 2) ^ load(b, byte / 2));
}
#endif

template <class Stored, class Sum>
INLINE Sum plus_products(Sum sum, const Stored* a, const Stored* b, size_t byte) {
  return sum + products(a, b, byte);
}

template <class T, size_t kBytes, size_t... kLane>
INLINE T fold(Vector<T, kBytes> v, std::index_sequence<kLane...>) {
  constexpr size_t kHalf = sizeof...(kLane);
  // Not as scalars, which GCC would add with the slow haddps.
  if constexpr (kBytes == 16) {
    if constexpr (kHalf == 2) v += __builtin_shufflevector(v, v, 2, 3, 2, 3);
    return (v + v[1])[0];
  } else {
    return fold<T, kBytes / 2>(
        __builtin_shufflevector(v, v, kLane...) + __builtin_shufflevector(v, v, kLane + kHalf...),
        std::make_index_sequence<kHalf / 2>{});
  }
}

template <class T>
INLINE T fold_row(Vector<T> (&sums)[kRowRegisters]) {
  for (size_t half = kRowRegisters / 2; half > 0; half /= 2) {
    for (size_t i = 0; i < half; ++i) sums[i] += sums[i + half];
  }
  return fold<T, kRegisterBytes>(sums[0],
                                 std::make_index_sequence<kRegisterBytes / sizeof(T) / 2>{});
}

// The sum of one register of each row. The last kRagged registers of the last row have new terms.
template <size_t kRows, size_t kRagged, class Stored>
INLINE auto column(size_t index, const Stored* a, const Stored* b, size_t last, const void* kept) {
  const size_t byte = index * kRegisterBytes, unused = kRowRegisters - kRagged;
  auto sum = products(a, b, byte);
  for (size_t row = 1; row < kRows; ++row) sum += products(a, b, row * kRowBytes + byte);
  if (index == unused) sum += products(a + last, b + last, byte, load(kept, byte));
  if (index > unused) sum += products(a + last, b + last, byte);
  return sum;
}

template <class Stored, size_t kRows, size_t kRagged>
__attribute__((aligned(64))) typename KnownLength<Stored>::Result dot(const Stored* a,
                                                                      const Stored* b, size_t last,
                                                                      const void* kept) {
  using Result = typename KnownLength<Stored>::Result;
  Vector<Result> sums[kRowRegisters];
#pragma GCC unroll 4
  for (size_t i = 0; i < kRowRegisters; ++i) sums[i] = column<kRows, kRagged>(i, a, b, last, kept);
  return fold_row<Result>(sums);
}

template <class Stored, size_t... kCase>
auto choose(size_t bytes, std::index_sequence<kCase...>) {
  constexpr typename KnownLength<Stored>::Dot kDots[] = {
      dot<Stored, kFewestRows + kCase / kWays, kCase % kWays>...};
  const size_t ragged = (bytes % kRowBytes + kRegisterBytes - 1) / kRegisterBytes;
  const size_t index = (bytes / kRowBytes - kFewestRows) * kWays + ragged;
  return index < sizeof...(kCase) ? kDots[index] : nullptr;
}

}  // namespace

template <class Stored>
KnownLength<Stored>::KnownLength(size_t n) : last(n - kRowBytes / sizeof(Stored)) {
  const size_t bytes = n * sizeof(Stored);
  dot = choose<Stored>(bytes, std::make_index_sequence<(kMostRows + 1 - kFewestRows) * kWays>{});
  for (size_t i = 0; i < kRowBytes; ++i) kept[i] = i + bytes % kRowBytes >= kRowBytes ? 0xff : 0;
}

template <class Stored>
typename KnownLength<Stored>::Result tiles(const Stored* a, const Stored* b, size_t n) {
  using Result = typename KnownLength<Stored>::Result;
  constexpr size_t kRow = kRowBytes / (std::is_same_v<Stored, F16> ? 4 : sizeof(Stored));
  Vector<Result> sums[kRowRegisters] = {};
  const Stored* const end = a + n;
#pragma GCC unroll 1
  for (; a + 3 * kRow < end; a += 4 * kRow, b += 4 * kRow) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kRowRegisters; ++i) {
      auto tile = products(a, b, i * kRegisterBytes);
      for (size_t row = 1; row < 4; ++row) {
        tile = plus_products(tile, a, b, row * kRowBytes + i * kRegisterBytes);
      }
      sums[i] += tile;
    }
  }
  for (; a < end; a += kRow, b += kRow) {
    for (size_t i = 0; i < kRowRegisters; ++i) {
      sums[i] = plus_products(sums[i], a, b, i * kRegisterBytes);
    }
  }
  return fold_row<Result>(sums);
}

template float tiles(const float*, const float*, size_t);
template double tiles(const double*, const double*, size_t);
template float tiles(const uint16_t*, const uint16_t*, size_t);
template float tiles(const F16*, const F16*, size_t);

template struct KnownLength<float>;
template struct KnownLength<double>;
template struct KnownLength<uint16_t>;

}  // namespace limit
