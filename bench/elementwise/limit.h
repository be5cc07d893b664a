// Loops that do only what no element-wise kernel of two inputs can avoid. Their last argument
// counts the bytes of each array.

#ifndef POLYISA_BENCH_ELEMENTWISE_LIMIT_H_
#define POLYISA_BENCH_ELEMENTWISE_LIMIT_H_

#include <cstddef>
#include <string>

using Kernel = void (*)(const void* a, const void* b, void* out, size_t n);

void do_nothing(const void* a, const void* b, void* out, size_t bytes);

// The loads and stores of short arrays where they lie, without a branch or a loop, as if the length
// were a constant. `bytes` is at most 1,024.
Kernel straight_line_moves(size_t bytes);

// The same for a length that is known only at run time, behind the fewest branches. Each function
// has its own copy, so that the CPU's predictors know as much of it as of the function.
Kernel branching_moves(const std::string& function);

// These read a and b and write out, with next to no arithmetic, and with no head or tail. They
// start each array at its next aligned address, so they go up to a register past its end.
void move_bytes(const void* a, const void* b, void* out, size_t bytes);
void stream_bytes(const void* a, const void* b, void* out, size_t bytes);

// As move_bytes, with the conversions from and to f16 that a CPU without f16 arithmetic needs.
// Null where the CPU converts by other means.
extern const Kernel kConvertHalves;

#endif  // POLYISA_BENCH_ELEMENTWISE_LIMIT_H_
