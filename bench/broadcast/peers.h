#ifndef POLYISA_BENCH_BROADCAST_PEERS_H_
#define POLYISA_BENCH_BROADCAST_PEERS_H_

#include <optional>

#include "cases.h"
#include "harness/compare.h"

struct Arrays {
  const float* a;
  const float* b;
  float* out;
};

bench::Contestant eigen_peer(const Case& sum, Arrays arrays);

// It takes no strides.
bench::Contestant xnnpack_peer(const Case& sum, Arrays arrays);

// Moves as many bytes as the case must, in aligned vectors and in order.
bench::Contestant traffic_limit(const Case& sum, Arrays arrays);

// For a transposed `a`: the loads and stores in the order of a transposition, without its shuffles.
// None where the planes are too small for that order.
std::optional<bench::Contestant> transposed_limit(const Case& sum, Arrays arrays);

#endif  // POLYISA_BENCH_BROADCAST_PEERS_H_
