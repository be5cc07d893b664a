// What bounds a kernel: the call, or aligned loads and stores with no head or tail.

#include <cstdint>
#include <cstring>

#include "peers.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace {

#if defined(__AVX512F__)
constexpr size_t kWidth = 64;
#elif defined(__AVX2__)
constexpr size_t kWidth = 32;
#else
constexpr size_t kWidth = 16;
#endif

using Register = long long __attribute__((vector_size(kWidth), may_alias));

void stream(Register* to, Register value) {
#if defined(__AVX512F__)
  _mm512_stream_si512(to, value);
#elif defined(__AVX2__)
  _mm256_stream_si256(to, value);
#elif defined(__x86_64__)
  _mm_stream_si128(to, value);
#else
  *to = value;
#endif
}

template <class Vector>
Vector* aligned(const void* array) {
  auto* bytes = static_cast<char*>(const_cast<void*>(array));
  return reinterpret_cast<Vector*>(bytes + -reinterpret_cast<uintptr_t>(array) % kWidth);
}

template <bool Stream>
void combine(const void* a, const void* b, void* out, size_t bytes) {
  const auto* x = aligned<Register>(a);
  const auto* y = aligned<Register>(b);
  auto* to = aligned<Register>(out);
#pragma GCC unroll 4
  for (size_t i = 0; i < bytes / kWidth; ++i) {
    if (Stream) {
      stream(to + i, x[i] ^ y[i]);
    } else {
      to[i] = x[i] ^ y[i];
    }
  }
}

#if defined(__AVX2__) && defined(__F16C__)
using Halves = long long __attribute__((vector_size(kWidth / 2)));

// A product, because the conversions leave the multipliers idle.
void through_floats(Halves a, Halves b, Halves& to) {
#ifdef __AVX512F__
  const auto product = _mm512_cvtph_ps(a) * _mm512_cvtph_ps(b);
#else
  const auto product = _mm256_cvtph_ps(a) * _mm256_cvtph_ps(b);
#endif
  // The intrinsic may convert straight to memory, which is slower.
  asm("vcvtps2ph $0, %1, %0" : "=v"(to) : "v"(product));
}

void convert_halves(const void* a, const void* b, void* out, size_t bytes) {
  const auto* x = aligned<Halves>(a);
  const auto* y = aligned<Halves>(b);
  auto* to = aligned<Halves>(out);
#pragma GCC unroll 4
  for (size_t i = 0; i < bytes / sizeof(Halves); ++i) through_floats(x[i], y[i], to[i]);
}
#else
constexpr Kernel convert_halves = nullptr;
#endif

}  // namespace

const Kernel kConvertHalves = convert_halves;

void do_nothing(const void*, const void*, void*, size_t) {}

void move_bytes(const void* a, const void* b, void* out, size_t bytes) {
  combine<false>(a, b, out, bytes);
}

void stream_bytes(const void* a, const void* b, void* out, size_t bytes) {
  combine<true>(a, b, out, bytes);
#ifdef __x86_64__
  _mm_sfence();
#endif
}
