#ifndef POLYISA_BENCH_REDUCE_LOADED_H_
#define POLYISA_BENCH_REDUCE_LOADED_H_

#include "harness/register.h"

namespace limit {

// Keeps the compiler from loading or computing the value again for each use.
inline bench::Register loaded(bench::Register value) {
#ifdef __x86_64__
  asm("" : "+v"(value));
#endif
  return value;
}

}  // namespace limit

#endif  // POLYISA_BENCH_REDUCE_LOADED_H_
