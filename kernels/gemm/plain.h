// The checks of the entry points in a few instructions, for matrices that are plainly right.
// Whatever fails them gets the full checks, which either name the mistake or find none.

#ifndef POLYOPS_GEMM_PLAIN_H_
#define POLYOPS_GEMM_PLAIN_H_

#include "product.h"

namespace polyops::gemm {

// One branch that is not taken. A compiler would merge several with more instructions.
[[gnu::always_inline]] inline bool holds(bool condition) {
  __asm__ volatile("");
  return __builtin_expect(condition, true);
}

// Addresses that hold all of an array. Where two lie apart, no exact test of overlap is needed.
struct Bounds {
  Bounds(const void* data, size_t size) : begin(reinterpret_cast<uintptr_t>(data)), size(size) {}

  // The two sizes together must fit the address space.
  [[gnu::always_inline]] bool lies_apart_from(const Bounds& other) const {
    size_t reach = other.size - 1;
    __asm__("" : "+r"(reach));  // Or the compiler would subtract 1 again for each use.
    return other.begin + reach - begin >= size + reach;
  }

  uintptr_t begin;
  size_t size;
};

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_PLAIN_H_
