// The vector layer: fixed-length vectors whose operations give the same bits on every target.

#ifndef POLYISA_SIMD_H_
#define POLYISA_SIMD_H_

#include <polyisa/simd/convert.h>
#include <polyisa/simd/divide.h>
#include <polyisa/simd/fixed_point.h>
#include <polyisa/simd/map.h>
#include <polyisa/simd/math.h>
#include <polyisa/simd/mul_add.h>
#include <polyisa/simd/popcount.h>
#include <polyisa/simd/reduce.h>

#endif  // POLYISA_SIMD_H_
