// fma, exp, log and tanh on vectors of f16, bf16, f32 and f64.

#ifndef POLYISA_SIMD_MATH_H_
#define POLYISA_SIMD_MATH_H_

#include <polyisa/simd/math/exp.h>
#include <polyisa/simd/math/fma.h>
#include <polyisa/simd/math/log.h>
#include <polyisa/simd/math/tanh.h>

#endif  // POLYISA_SIMD_MATH_H_
