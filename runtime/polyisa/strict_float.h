// Keeps the compiler from fusing a multiplication into an addition, which would round differently
// on CPUs with FMA. Generated sources include this first, so they need no option for that. Only
// Clang's -ffp-contract=fast overrides it, and no macro shows that option.

#ifndef POLYISA_STRICT_FLOAT_H_
#define POLYISA_STRICT_FLOAT_H_

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__)
#error "Kernels must give the same bits on every CPU: compile this file with -fno-fast-math."
#endif

#ifdef __clang__
#pragma clang fp contract(off)
#elif !defined(POLYISA_CONTRACTION_IS_OFF)  // By an option, which is quicker to compile.
#pragma GCC optimize("fp-contract=off")
#endif

#endif  // POLYISA_STRICT_FLOAT_H_
