// The fastest loops that are known for given addresses. Each is compiled for how its arrays lie
// against the registers, so it checks nothing, and its shuffles have constant amounts.

#ifndef POLYISA_BENCH_ELEMENTWISE_PLACED_H_
#define POLYISA_BENCH_ELEMENTWISE_PLACED_H_

#include <string>
#include <vector>

#include "limit.h"

struct PlacedLoop {
  std::string name;
  Kernel loop;  // Counts bytes, and reads up to a register beyond each end of an input.
  // The same loop behind what a library must do: a test of the length, and if the loop splices, a
  // jump that depends on the addresses.
  Kernel tested;
};

// They only load, realign and store, and have the function's bare instructions where those are more
// than one. The arrays are aligned to 16 bytes, and have at least a register's worth.
std::vector<PlacedLoop> placed_loops(const std::string& function, const void* a, const void* b,
                                     const void* out);

#endif  // POLYISA_BENCH_ELEMENTWISE_PLACED_H_
