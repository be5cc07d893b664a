// The twenty functions that each toolkit builds: five operations on four types.

#ifndef POLYISA_BENCH_TOOLKITS_LIBRARIES_FUNCTIONS_H_
#define POLYISA_BENCH_TOOLKITS_LIBRARIES_FUNCTIONS_H_

#include <cstddef>
#include <cstdint>

#define FOR_EACH_TYPE(X, name, formula) \
  X(name##_f32, float, formula)         \
  X(name##_f64, double, formula)        \
  X(name##_i32, int32_t, formula)       \
  X(name##_i16, int16_t, formula)

#define FOR_EACH_FUNCTION(X)                                \
  FOR_EACH_TYPE(X, add, (x + y))                            \
  FOR_EACH_TYPE(X, sub, (x - y))                            \
  FOR_EACH_TYPE(X, mul, (x * y))                            \
  FOR_EACH_TYPE(X, squared_difference, ((x - y) * (x - y))) \
  FOR_EACH_TYPE(X, norm, (x * x + y * y))

#define SIGNATURE(name, T) void name(const T a[], const T b[], T out[], size_t n)

#endif  // POLYISA_BENCH_TOOLKITS_LIBRARIES_FUNCTIONS_H_
