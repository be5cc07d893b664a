// The hardware's limit: multiply-adds on registers alone. It runs as long as the product does,
// because the clock's speed and the interruptions depend on that.

#include <type_traits>

#include "harness/register.h"
#include "suite.h"

namespace gemm_bench {
namespace {

constexpr int kBytes = bench::kRegisterBytes;
using Register = float __attribute__((vector_size(kBytes)));

template <class T>
constexpr bool kIsKnown =
#if defined(__FMA__)
    true;
#elif defined(__aarch64__)
    std::is_floating_point_v<T>;
#else
    false;
#endif

// Stands for bytes whose products may saturate 16 bits. Without VNNI, the quickest exact way is
// Winograd's inner product.
struct EightBits {};

template <class T>
[[gnu::always_inline]] inline void step([[maybe_unused]] Register& sum,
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
    if constexpr (std::is_same_v<T, EightBits>) {
      Register others;
      asm volatile("vpaddw %3, %3, %1; vpaddw %3, %3, %2; vpmaddwd %1, %2, %1; vpaddd %1, %0, %0"
                   : "+v"(sum), "=&v"(pairs), "=&v"(others)
                   : "v"(x));
    } else {
      asm volatile("vpmaddubsw %2, %2, %1; vpmaddwd %2, %1, %1; vpaddd %1, %0, %0"
                   : "+v"(sum), "=&v"(pairs)
                   : "v"(x));
    }
#endif
  }
#elif defined(__aarch64__)
  if constexpr (std::is_same_v<T, float>) {
    asm volatile("fmla %0.4s, %1.4s, %1.4s" : "+w"(sum) : "w"(x));
  } else if constexpr (std::is_same_v<T, double>) {
    asm volatile("fmla %0.2d, %1.2d, %1.2d" : "+w"(sum) : "w"(x));
  }
#endif
}

// One chain for each of the sums, which as parameters stay in registers.
template <class T, class... Sums>
void run_chains(double multiply_adds, Sums... sums) {
  constexpr int kPerRound = kBytes / sizeof(T) * sizeof...(sums);
  for (auto rounds = static_cast<int64_t>(multiply_adds / kPerRound); rounds > 0; --rounds) {
    (step<T>(sums, Register{}), ...);
  }
}

template <class T>
bench::Contestant peak(double multiply_adds) {
  bench::Contestant contestant = bench::limit("peak", [] {});
  // One loop for the whole batch, since the least products are less than a round.
  contestant.repeat = [multiply_adds](size_t count) {
    constexpr Register z{};
    run_chains<T>(multiply_adds * static_cast<double>(count), z, z, z, z, z, z, z, z, z, z, z, z);
  };
  return contestant;
}

}  // namespace

template <class T>
void add_peak(const Shape& shape, const Setting& setting, Contestants& contestants) {
  if (!kIsKnown<T>) return;
  const double share = shape.multiply_adds() / setting.threads;
  contestants.push_back(setting.eight_bit_b ? peak<EightBits>(share) : peak<T>(share));
}

template void add_peak<float>(const Shape&, const Setting&, Contestants&);
template void add_peak<double>(const Shape&, const Setting&, Contestants&);
template void add_peak<int8_t>(const Shape&, const Setting&, Contestants&);

}  // namespace gemm_bench
