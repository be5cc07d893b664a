// The least that an entry point on tensors could do. It is in a shared library, as ours is.

#ifndef POLYISA_BENCH_BROADCAST_BARE_CALL_H_
#define POLYISA_BENCH_BROADCAST_BARE_CALL_H_

#include <dlpack/dlpack.h>

// Reads each field of the tensors, checks none, and calls the flat function. Unless `b` is as large
// as `a`, it adds `a` to itself.
void bare_add(const DLTensor* a, const DLTensor* b, const DLTensor* out, bool is_whole);

#endif  // POLYISA_BENCH_BROADCAST_BARE_CALL_H_
