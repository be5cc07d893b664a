// The hardware's limit: multiply-adds on registers alone.

#include <algorithm>
#include <chrono>
#include <type_traits>

#include "suite.h"

namespace gemm_bench {
namespace {

#if defined(__AVX512F__)
constexpr int kBytes = 64;
#elif defined(__AVX__)
constexpr int kBytes = 32;
#else
constexpr int kBytes = 16;
#endif
using Register = float __attribute__((vector_size(kBytes)));

// Each gives the multiply-adds that it did.
template <class T>
[[gnu::always_inline]] inline int step([[maybe_unused]] Register& sum,
                                       [[maybe_unused]] Register x) {
#if defined(__FMA__)
  if constexpr (std::is_same_v<T, float>) {
    asm volatile("vfmadd231ps %1, %1, %0" : "+v"(sum) : "v"(x));
  } else if constexpr (std::is_same_v<T, double>) {
    asm volatile("vfmadd231pd %1, %1, %0" : "+v"(sum) : "v"(x));
  } else {
#if defined(__AVX512VNNI__)
    asm volatile("vpdpbusd %1, %1, %0" : "+v"(sum) : "v"(x));
#elif defined(__AVXVNNI__)
    asm volatile("%{vex%} vpdpbusd %1, %1, %0" : "+x"(sum) : "x"(x));
#else
    Register pairs;
    asm volatile("vpmaddwd %2, %2, %1; vpaddd %1, %0, %0" : "+v"(sum), "=&v"(pairs) : "v"(x));
    return kBytes / 2;
#endif
  }
#elif defined(__aarch64__)
  if constexpr (std::is_same_v<T, float>) {
    asm volatile("fmla %0.4s, %1.4s, %1.4s" : "+w"(sum) : "w"(x));
  } else if constexpr (std::is_same_v<T, double>) {
    asm volatile("fmla %0.2d, %1.2d, %1.2d" : "+w"(sum) : "w"(x));
  } else {
    return 0;
  }
#else
  return 0;
#endif
  return kBytes / sizeof(T);
}

// One chain for each of the sums, which as parameters stay in registers.
template <class T, class... Sums>
int run_chains(Sums... sums) {
  constexpr int kRounds = 4096;
  int done = 0;
  for (int round = 0; round < kRounds; ++round) ((done += step<T>(sums, Register{})), ...);
  return done;
}

}  // namespace

template <class T>
double peak_rate() {
  constexpr int kTrials = 100;
  constexpr Register z{};
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    const int done = run_chains<T>(z, z, z, z, z, z, z, z, z, z, z, z);
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, done / time.count());
  }
  return best;
}

template double peak_rate<float>();
template double peak_rate<double>();
template double peak_rate<int8_t>();

}  // namespace gemm_bench
