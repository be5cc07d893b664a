// The peers, on the widest vectors that this file is compiled for.

#include "peers.h"

// Otherwise Highway would not count x86-64-v3 as AVX2.
#define HWY_DISABLE_PCLMUL_AES
#include <gnu/libc-version.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>
#include <immintrin.h>
#include <sleef.h>

#include <cstring>

#include "harness/compare.h"

#ifdef __AVX512F__
using Floats = __m512;
using Doubles = __m512d;
#define SLEEF_F32(function, bound) Sleef_##function##f16_##bound##avx512f
#define SLEEF_F64(function, bound) Sleef_##function##d8_##bound##avx512f
#define MVEC_F32(function) _ZGVeN16v_##function##f
#define MVEC_F64(function) _ZGVeN8v_##function
#else
using Floats = __m256;
using Doubles = __m256d;
#define SLEEF_F32(function, bound) Sleef_##function##f8_##bound##avx2
#define SLEEF_F64(function, bound) Sleef_##function##d4_##bound##avx2
#define MVEC_F32(function) _ZGVdN8v_##function##f
#define MVEC_F64(function) _ZGVdN4v_##function
#endif

extern "C" {
Floats MVEC_F32(exp)(Floats), MVEC_F32(log)(Floats), MVEC_F32(tanh)(Floats);
Doubles MVEC_F64(exp)(Doubles), MVEC_F64(log)(Doubles), MVEC_F64(tanh)(Doubles);
}

namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <auto OnFloats, auto OnDoubles, typename T>
void by_vectors(const T* x, T* out, size_t n) {
  for (size_t i = 0; i < n; i += sizeof(Floats) / sizeof(T)) {
    decltype(hn::Zero(hn::ScalableTag<T>()).raw) v;
    std::memcpy(&v, x + i, sizeof v);
    if constexpr (sizeof(T) == 4) v = OnFloats(v);
    if constexpr (sizeof(T) == 8) v = OnDoubles(v);
    std::memcpy(out + i, &v, sizeof v);
  }
}

}  // namespace

#define SLEEF(function, bound) by_vectors<SLEEF_F32(function, bound), SLEEF_F64(function, bound), T>
#define MVEC(function) by_vectors<MVEC_F32(function), MVEC_F64(function), T>
#define HIGHWAY(Function)                                           \
  [](const T* x, T* out, size_t n) {                                \
    const hn::ScalableTag<T> d;                                     \
    for (size_t i = 0; i < n; i += hn::Lanes(d)) {                  \
      hn::StoreU(hn::Function(d, hn::LoadU(d, x + i)), d, out + i); \
    }                                                               \
  }

template <typename T>
std::vector<Peer<T>> peers() {
  return {
      {"exp", "SLEEF", 1, SLEEF(exp, u10)},
      {"exp", "Highway", 1, HIGHWAY(Exp)},
      {"exp", "libmvec", 4, MVEC(exp)},
      {"log", "SLEEF", 1, SLEEF(log, u10)},
      {"log", "SLEEF 3.5 ULP", 3.5, SLEEF(log, u35)},
      {"log", "Highway", 4, HIGHWAY(Log)},
      {"log", "libmvec", 4, MVEC(log)},
      {"tanh", "SLEEF", 1, SLEEF(tanh, u10)},
      {"tanh", "SLEEF 3.5 ULP", 3.5, SLEEF(tanh, u35)},
      {"tanh", "Highway", 4, HIGHWAY(Tanh)},
      {"tanh", "libmvec", 4, MVEC(tanh)},
  };
}

template std::vector<Peer<float>> peers();
template std::vector<Peer<double>> peers();

void note_peer_versions() {
  using std::to_string;
  bench::note_version("SLEEF",
                      to_string(SLEEF_VERSION_MAJOR) + "." + to_string(SLEEF_VERSION_MINOR));
  bench::note_version("Highway", to_string(HWY_MAJOR) + "." + to_string(HWY_MINOR));
  bench::note_version("libmvec", gnu_get_libc_version());
}
