// The load and store limit: whole registers, aligned stores, and no head or tail.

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
using Unaligned = long long __attribute__((vector_size(kWidth), may_alias, aligned(1)));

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

template <bool Stream>
void combine(const void* a, const void* b, void* out, size_t bytes) {
  const size_t skipped = -reinterpret_cast<uintptr_t>(out) % kWidth;
  const auto* x = reinterpret_cast<const Unaligned*>(static_cast<const char*>(a) + skipped);
  const auto* y = reinterpret_cast<const Unaligned*>(static_cast<const char*>(b) + skipped);
  auto* to = reinterpret_cast<Register*>(static_cast<char*>(out) + skipped);
  const size_t count = (bytes - skipped) / kWidth;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) {
    if (Stream) {
      stream(to + i, x[i] ^ y[i]);
    } else {
      to[i] = x[i] ^ y[i];
    }
  }
}

}  // namespace

void move_bytes(const void* a, const void* b, void* out, size_t bytes) {
  combine<false>(a, b, out, bytes);
}

void stream_bytes(const void* a, const void* b, void* out, size_t bytes) {
  combine<true>(a, b, out, bytes);
#ifdef __x86_64__
  _mm_sfence();
#endif
}
