// The rivals of polyops' element-wise functions. Each is called as ours is, through a pointer.

#ifndef POLYISA_BENCH_ELEMENTWISE_PEERS_H_
#define POLYISA_BENCH_ELEMENTWISE_PEERS_H_

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

using Kernel = void (*)(const void* a, const void* b, void* out, size_t n);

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
void note_eigen_version();

// These read a and b and write out, `bytes` of each, with next to no arithmetic. They start each
// array at its next aligned address, so they go up to a register past its end.
void move_bytes(const void* a, const void* b, void* out, size_t bytes);
void stream_bytes(const void* a, const void* b, void* out, size_t bytes);
// As move_bytes, with the conversions from and to f16 that a CPU without f16 arithmetic needs.
// Null where the CPU converts by other means.
extern const Kernel kConvertHalves;
void do_nothing(const void* a, const void* b, void* out, size_t bytes);

// A prepared operator, or nothing if XNNPACK lacks the function.
std::function<void()> xnnpack(const Function& function, const void* a, const void* b, void* out,
                              size_t n);

#endif  // POLYISA_BENCH_ELEMENTWISE_PEERS_H_
