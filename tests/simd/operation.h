// One operation of the vector layer at one type, as a target's code hands it to the tests.

#ifndef POLYISA_TESTS_SIMD_OPERATION_H_
#define POLYISA_TESTS_SIMD_OPERATION_H_

#include <stddef.h>

struct Operation {
  const char* name;
  const char* from;
  const char* to;
  // `n` is a multiple of 256. Each entry computes on vectors of another length.
  void (*runs[2])(const void* a, const void* b, void* out, size_t n);
};

typedef void (*Visit)(const struct Operation*, void* state);

#endif  // POLYISA_TESTS_SIMD_OPERATION_H_
