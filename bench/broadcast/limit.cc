#ifdef __AVX__
#include <immintrin.h>
#endif

#include "peers.h"

namespace {

#if defined(__AVX512F__)
using Vector = __m512;
void stream(Vector* to, Vector value) { _mm512_stream_ps(reinterpret_cast<float*>(to), value); }
#elif defined(__AVX__)
using Vector = __m256;
void stream(Vector* to, Vector value) { _mm256_stream_ps(reinterpret_cast<float*>(to), value); }
#else
using Vector = float __attribute__((vector_size(16)));
void stream(Vector* to, Vector value) { *to = value; }
#endif

Vector* aligned(const float* data) {
  return reinterpret_cast<Vector*>(reinterpret_cast<uintptr_t>(data + 15) & -sizeof(Vector));
}

template <int kInputs, bool kStream>
bench::Contestant traffic(Arrays arrays, size_t count) {
  const Vector *a = aligned(arrays.a), *b = aligned(arrays.b);
  Vector* out = aligned(arrays.out);
  const size_t vectors = (count - 15) * sizeof(float) / sizeof(Vector);
  return bench::limit("traffic", [=] {
    const Vector *first = a, *second = b;  // Locals, which the stores cannot change.
    Vector* to = out;
#pragma GCC unroll 4
    for (size_t i = 0, end = vectors; i < end; ++i) {
      const Vector one = Vector{} + 1;
      const Vector sum = (kInputs > 0 ? first[i] : one) + (kInputs > 1 ? second[i] : one);
      kStream ? stream(to + i, sum) : void(to[i] = sum);
    }
  });
}

template <int kInputs>
bench::Contestant traffic(const Case& sum, Arrays arrays) {
  const size_t count = count_of(sum.out());
  return sum.in_memory ? traffic<kInputs, true>(arrays, count)
                       : traffic<kInputs, false>(arrays, count);
}

}  // namespace

bench::Contestant traffic_limit(const Case& sum, Arrays arrays) {
  if (sum.a != sum.out()) return traffic<0>(sum, arrays);
  return sum.b != sum.out() ? traffic<1>(sum, arrays) : traffic<2>(sum, arrays);
}
