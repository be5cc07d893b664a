// Calls each of a library's 1,000 functions once.

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

#define CALL(i) extern "C" int JOIN(PREFIX, i)(int);
#include "calls.inc"
#undef CALL

extern "C" int call_all() {
  int x = 0;
#define CALL(i) x = JOIN(PREFIX, i)(x);
#include "calls.inc"
  return x;
}
