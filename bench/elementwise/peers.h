// The rivals of polyops' element-wise functions. Each is called as ours is, through a pointer.

#ifndef POLYISA_BENCH_ELEMENTWISE_PEERS_H_
#define POLYISA_BENCH_ELEMENTWISE_PEERS_H_

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "limit.h"

struct Function {
  std::string operation;
  std::string type;
  size_t size;
  Kernel eigen;
  Kernel plain_loop;
  // For a maximum of floats: the same two in one instruction, which loses NaN. Otherwise null.
  Kernel eigen_losing_nan;
  Kernel plain_loop_losing_nan;
  // Writes n ordinary numbers, different for each seed.
  void (*fill)(void* to, size_t n, unsigned seed);
};

std::vector<Function> functions();

// A prepared operator, or nothing if XNNPACK lacks the function.
std::function<void()> xnnpack(const Function& function, const void* a, const void* b, void* out,
                              size_t n);

#endif  // POLYISA_BENCH_ELEMENTWISE_PEERS_H_
