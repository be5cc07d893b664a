// Ways to keep the compiler from spending registers, which a kernel of a few nanoseconds would have
// to save and restore.

#ifndef POLYOPS_GEMM_TUNED_HELD_H_
#define POLYOPS_GEMM_TUNED_HELD_H_

#include <polyisa/simd.h>

#include "../product.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Hides how a value was made, so that one register holds it, and none what it came from.
template <class Value>
POLYISA_INLINE Value held(Value value) {
  __asm__("" : "+r"(value));
  return value;
}

// Keeps an address in one register, where the compiler would rather keep one for each row.
POLYISA_INLINE void advance(const char*& address, Index bytes) { address = held(address + bytes); }

// A core merges stores to one cache line if they come in a row, but a compiler would reorder them.
POLYISA_INLINE void keep_order() { __asm__ volatile(""); }

// What was read from memory before this is read again after it.
POLYISA_INLINE void forget_loads() { __asm__("" ::: "memory"); }

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_HELD_H_
