// The compiler's intrinsics for the current target. Include it outside the target's region.

#ifndef POLYISA_INTRINSICS_H_
#define POLYISA_INTRINSICS_H_

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)

// Before version 16, Clang declares an intrinsic only where the whole file has its feature.
#if defined(__clang__) && __clang_major__ < 16
#pragma push_macro("__ARM_FEATURE_CRC32")
#undef __ARM_FEATURE_CRC32
#define __ARM_FEATURE_CRC32 1
#include <polyisa/target.h>
#if POLYISA_HAS_CRC
POLYISA_BEGIN_TARGET
#include <arm_acle.h>
POLYISA_END_TARGET
#endif
#pragma pop_macro("__ARM_FEATURE_CRC32")
#elif POLYISA_HAS_SVE
#include <arm_sve.h>
#endif

#include <arm_acle.h>
#include <arm_neon.h>
#endif

#endif  // POLYISA_INTRINSICS_H_
