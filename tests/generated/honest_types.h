#ifndef HONEST_TYPES_H_
#define HONEST_TYPES_H_

#include <stdbool.h>
#include <string.h>

typedef struct {
  bool muted;
  float b[3], a[2], z[2];
} honest_biquad_state;

typedef struct {
  int rows, columns;
} honest_shape;

typedef struct {
  float* data;
} honest_span;

#define HONEST_BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

static inline int honest_base64_digit(char letter) {
  const char* digits = HONEST_BASE64;
  const char* found = (const char*)memchr(digits, letter, 64);
  return found ? (int)(found - digits) : -1;
}

#endif  // HONEST_TYPES_H_
