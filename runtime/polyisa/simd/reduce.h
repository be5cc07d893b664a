// Sums, minima and maxima of arrays.

#ifndef POLYISA_SIMD_REDUCE_H_
#define POLYISA_SIMD_REDUCE_H_

#include <polyisa/simd/reduce/extremes.h>
#include <polyisa/simd/reduce/integer_sums.h>
#include <polyisa/simd/reduce/loop.h>
#include <polyisa/simd/reduce/sums.h>

#endif  // POLYISA_SIMD_REDUCE_H_
