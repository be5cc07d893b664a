#ifndef POLYISA_BENCH_MATH_PEERS_H_
#define POLYISA_BENCH_MATH_PEERS_H_

#include <cstddef>
#include <string>
#include <vector>

template <typename T>
using ArrayFunction = void (*)(const T* x, T* out, size_t n);

template <typename T>
struct Peer {
  std::string function;
  std::string name;
  double ulp;  // The bound that its manual states.
  ArrayFunction<T> run;
};

// They take whole vectors only, so n must be a multiple of 16.
template <typename T>
std::vector<Peer<T>> peers();

void note_peer_versions();

#endif  // POLYISA_BENCH_MATH_PEERS_H_
