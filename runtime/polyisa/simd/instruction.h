// Names single instructions, for what the compilers' vector extensions cannot say.
//
// Inline assembly takes its register size from its operands, so one line serves every width. It
// also spares each unit <immintrin.h>, which takes longer to parse than the unit takes to compile.
//
// A result's type must follow from the mnemonic and the inputs' types: cast it afterwards if need
// be. GCC 12 takes functions that differ only in that type for identical, and merges them.

#ifndef POLYISA_SIMD_INSTRUCTION_H_
#define POLYISA_SIMD_INSTRUCTION_H_

#include <polyisa/target.h>

#if defined(__x86_64__)
#define POLYISA_SIMD_X86 1
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define POLYISA_SIMD_NEON 1
#endif

#if POLYISA_HAS_AVX512BW && POLYISA_HAS_AVX512DQ && POLYISA_HAS_AVX512VL
#define POLYISA_SIMD_AVX512 1
#endif

// POLYISA_REGISTER is the constraint for a vector. POLYISA_SOURCE also admits memory where that
// needs no alignment, except to Clang, which would then always go through the stack.
#if POLYISA_SIMD_AVX512
#define POLYISA_REGISTER "v"
#elif POLYISA_SIMD_X86
#define POLYISA_REGISTER "x"
#elif POLYISA_SIMD_NEON
#define POLYISA_REGISTER "w"
#else
#define POLYISA_REGISTER "m"
#endif

#if POLYISA_HAS_AVX && !defined(__clang__)
#define POLYISA_SOURCE POLYISA_REGISTER "m"
#else
#define POLYISA_SOURCE POLYISA_REGISTER
#endif

// x86: `name` is the SSE mnemonic, to which AVX adds its "v". The result comes first.
#if POLYISA_HAS_AVX
#define POLYISA_VEX "v"
#define POLYISA_X86_2(name, r, a, b) \
  __asm__("v" name " %2, %1, %0" : "=" POLYISA_REGISTER(r) : POLYISA_REGISTER(a), POLYISA_SOURCE(b))
#else
#define POLYISA_VEX ""
#define POLYISA_X86_2(name, r, a, b) \
  __asm__(name " %2, %0" : "=x"(r) : "0"((__typeof__(r))(a)), "x"(b))
#endif

#define POLYISA_X86_1(name, r, a) \
  __asm__(POLYISA_VEX name " %1, %0" : "=" POLYISA_REGISTER(r) : POLYISA_REGISTER(a))

// For an instruction that widens, which from memory needs no shuffle.
#define POLYISA_X86_WIDEN(name, r, a) \
  __asm__(POLYISA_VEX name " %1, %0" : "=" POLYISA_REGISTER(r) : POLYISA_SOURCE(a))

// Emits one of two mnemonics: `first` where the condition holds. A macro cannot expand within
// itself, hence the twin for an EMIT that chooses again.
#define POLYISA_EITHER(condition, EMIT, first, second, ...) \
  do {                                                      \
    if constexpr (condition) EMIT(first, __VA_ARGS__);      \
    if constexpr (!(condition)) EMIT(second, __VA_ARGS__);  \
  } while (false)
#define POLYISA_EITHER_OUTER(condition, EMIT, first, second, ...) \
  do {                                                            \
    if constexpr (condition) EMIT(first, __VA_ARGS__);            \
    if constexpr (!(condition)) EMIT(second, __VA_ARGS__);        \
  } while (false)

// NEON: the operands' arrangement follows from the size of the result's lanes.
#define POLYISA_NEON_1_AS(lanes, name, r, a) \
  __asm__(name " %0." lanes ", %1." lanes : "=w"(r) : "w"(a))
#define POLYISA_NEON_2_AS(lanes, name, r, a, b) \
  __asm__(name " %0." lanes ", %1." lanes ", %2." lanes : "=w"(r) : "w"(a), "w"(b))
#define POLYISA_NEON_ARRANGED(EMIT, name, r, ...)                         \
  do {                                                                    \
    if constexpr (sizeof((r)[0]) == 1) EMIT("16b", name, r, __VA_ARGS__); \
    if constexpr (sizeof((r)[0]) == 2) EMIT("8h", name, r, __VA_ARGS__);  \
    if constexpr (sizeof((r)[0]) == 4) EMIT("4s", name, r, __VA_ARGS__);  \
    if constexpr (sizeof((r)[0]) == 8) EMIT("2d", name, r, __VA_ARGS__);  \
  } while (false)
#define POLYISA_NEON_1(name, r, a) POLYISA_NEON_ARRANGED(POLYISA_NEON_1_AS, name, r, a)
#define POLYISA_NEON_2(name, r, a, b) POLYISA_NEON_ARRANGED(POLYISA_NEON_2_AS, name, r, a, b)

// Calls EMIT(mnemonic, wide, narrow) for the lower (0) or upper (1) half of a register of T.
#define POLYISA_NEON_WIDENING(EMIT, name, T, which)                                           \
  do {                                                                                        \
    if constexpr (sizeof(T) == 1) POLYISA_NEON_HALF(EMIT, name, T, which, "8h", "8b", "16b"); \
    if constexpr (sizeof(T) == 2) POLYISA_NEON_HALF(EMIT, name, T, which, "4s", "4h", "8h");  \
    if constexpr (sizeof(T) == 4) POLYISA_NEON_HALF(EMIT, name, T, which, "2d", "2s", "4s");  \
  } while (false)
#define POLYISA_NEON_HALF(EMIT, name, T, which, wide, low, both)                                   \
  do {                                                                                             \
    if constexpr ((which) == 0) POLYISA_EITHER(kIsSigned<T>, EMIT, "s" name, "u" name, wide, low); \
    if constexpr ((which) == 1)                                                                    \
      POLYISA_EITHER(kIsSigned<T>, EMIT, "s" name "2", "u" name "2", wide, both);                  \
  } while (false)

#endif  // POLYISA_SIMD_INSTRUCTION_H_
