#include "functions.h"

// Nothing caps target_clones at run time, so the run at AVX2 takes a second build.
#ifdef CAPPED_TO_AVX2
#define NAME(name) capped_clones_##name
#define CLONES target_clones("default", "arch=x86-64-v2", "arch=x86-64-v3")
#else
#define NAME(name) clones_##name
#define CLONES target_clones("default", "arch=x86-64-v2", "arch=x86-64-v3", "arch=x86-64-v4")
#endif

#define DEFINE(name, T, formula)                                \
  extern "C" __attribute__((CLONES)) SIGNATURE(NAME(name), T) { \
    for (size_t i = 0; i < n; ++i) {                            \
      const T x = a[i];                                         \
      const T y = b[i];                                         \
      out[i] = static_cast<T>(formula);                         \
    }                                                           \
  }

FOR_EACH_FUNCTION(DEFINE)
