// Otherwise Highway would not count x86-64-v3 as AVX2.
#define HWY_DISABLE_PCLMUL_AES
#include <hwy/contrib/dot/dot-inl.h>
#include <hwy/highway.h>

#include "peers.h"

namespace highway {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
auto dot(const T* a, const T* b, size_t n) {
  return hn::Dot::Compute<0>(hn::ScalableTag<T>(), a, b, n);
}

}  // namespace

float dot_f32(const float* a, const float* b, size_t n) { return dot(a, b, n); }
double dot_f64(const double* a, const double* b, size_t n) { return dot(a, b, n); }
float dot_bf16(const uint16_t* a, const uint16_t* b, size_t n) {
  using Bf16 = hwy::bfloat16_t;
  return dot(reinterpret_cast<const Bf16*>(a), reinterpret_cast<const Bf16*>(b), n);
}

}  // namespace highway
