// What a function does to one register of each input, in the fewest instructions that are known.

#ifndef POLYISA_BENCH_ELEMENTWISE_BARE_H_
#define POLYISA_BENCH_ELEMENTWISE_BARE_H_

#include <cstdint>

#include "harness/register.h"

namespace bare {

using bench::Register;

// Stands for any one instruction.
inline Register combine(Register a, Register b) { return a ^ b; }

#ifdef __AVX2__
template <class T>
struct LanesOf {
  typedef T type __attribute__((vector_size(bench::kRegisterBytes)));
};
template <class T>
using Lanes = typename LanesOf<T>::type;

// An operand that is used twice is still loaded once.
template <class T>
Lanes<T> held(Register value) {
  return (Lanes<T>)bench::loaded(value);
}

// NaN propagates, and -0 is below +0. Doubles take the same time.
inline Register float_maximum(Register a, Register b) {
  Register r = ~Register{};
#ifdef __AVX512F__
  uint16_t ordered;
  asm("vcmpordps %3, %2, %1\n\tvrangeps $5, %3, %2, %0%{%1%}"
      : "+v"(r), "=Yk"(ordered)
      : "v"(a), "v"(b));
  return r;
#else
  const auto x = held<float>(a);
  asm("vmaxps %2, %1, %0" : "=x"(r) : "x"(x), "xm"(b));
  return (r & (Register)((Lanes<int32_t>)x | INT32_MAX)) | held<long long>((Register)(x != x));
#endif
}

// By the order of their bits as integers.
inline Register half_maximum(Register a, Register b) {
  const auto x = held<uint16_t>(a), y = held<uint16_t>(b);
  const auto signed_x = (Lanes<int16_t>)x, signed_y = (Lanes<int16_t>)y;
  const auto least = (Lanes<int16_t>)(x < y ? x : y), most = (Lanes<int16_t>)(x > y ? x : y);
  const auto most_signed = signed_x > signed_y ? signed_x : signed_y;
  return (Register)((most ^ INT16_MIN) > 0x7c00 ? most : most_signed < 0 ? least : most_signed);
}

inline Register byte_product(Register a, Register b) {
  const auto x = held<uint16_t>(a), y = held<uint16_t>(b);
  return (Register)(((x * y) & 0xff) | ((x >> 8) * (y & 0xff00)));
}

inline Register wide_maximum(Register a, Register b) {
  const auto x = held<long long>(a), y = held<long long>(b);
  return x > y ? x : y;
}

template <class T>
Register squared_difference(Register a, Register b) {
  const auto difference = (Lanes<T>)a - (Lanes<T>)b;
  return (Register)(difference * difference);
}
#endif

}  // namespace bare

#endif  // POLYISA_BENCH_ELEMENTWISE_BARE_H_
