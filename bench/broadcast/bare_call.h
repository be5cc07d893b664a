// The least that an entry point on tensors could do. It is in a shared library, as ours is.

#ifndef POLYISA_BENCH_BROADCAST_BARE_CALL_H_
#define POLYISA_BENCH_BROADCAST_BARE_CALL_H_

#include <dlpack/dlpack.h>

// Reads each field of the tensors, checks none, and calls the flat function. Unless `b` is as large
// as `a`, it adds `a` to itself.
void bare_add(const DLTensor* a, const DLTensor* b, const DLTensor* out, bool is_whole);

// The same after the checks that any safe entry point must make. It knows one type and one layout,
// so it looks up no function and chooses no loop. Returns whether the checks passed.
bool checked_add(const DLTensor* a, const DLTensor* b, const DLTensor* out);

#endif  // POLYISA_BENCH_BROADCAST_BARE_CALL_H_
