// What it costs to multiversion existing code, next to building it for one CPU, and what it gains.

#include <checksum.h>
#include <gravity.h>
#include <linalg.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "harness/compare.h"

// The examples' own sources, built with -march, and portably.
extern "C" {
void multiply(const double* a, const double* b, double* c, size_t n);
void portable_multiply(const double* a, const double* b, double* c, size_t n);
void solve(const double* a, const double* b, double* x, size_t n);
uint64_t xxh3(const uint8_t* data, size_t n);
float potential(const float* x, const float* y, size_t n);
}

namespace {

template <typename T>
struct Buffers {
  Buffers(size_t inputs, size_t outputs) : a(inputs), b(inputs), out(outputs) {
    std::mt19937 random(bench::seed());
    for (auto* values : {&a, &b}) {
      for (T& value : *values) value = static_cast<T>(random() % 251);
    }
  }

  std::vector<T> a;
  std::vector<T> b;
  std::vector<double> out;
};

// Both calls take the buffers. Each is right if it agrees with the peer's first result.
template <typename T, typename Ours, typename Peer>
bench::Match versus(Buffers<T> values, Ours ours, const char* peer_name, Peer peer,
                    double tolerance) {
  const auto buffers = std::make_shared<Buffers<T>>(std::move(values));
  peer(*buffers);
  bench::Match match;
  match.contestants = {bench::ours([=] { ours(*buffers); }),
                       bench::peer(peer_name, [=] { peer(*buffers); })};
  match.agrees = [=, expected = buffers->out](const bench::Contestant& contestant) {
    std::fill(buffers->out.begin(), buffers->out.end(), NAN);
    contestant.repeat(1);
    return std::equal(
        expected.begin(), expected.end(), buffers->out.begin(),
        [=](double x, double y) { return std::abs(x - y) <= tolerance * std::abs(x); });
  };
  match.seconds = 0.1;
  return match;
}

using MatrixFunction = void(const double*, const double*, double*, size_t);

template <MatrixFunction* kOurs, MatrixFunction* kPeer>
void compare_eigen(const std::string& group, const char* peer, size_t side, size_t outputs) {
  bench::compare(group, std::to_string(side), [=] {
    return versus(
        Buffers<double>(side * side, outputs),
        [=](auto& v) { kOurs(v.a.data(), v.b.data(), v.out.data(), side); }, peer,
        [=](auto& v) { kPeer(v.a.data(), v.b.data(), v.out.data(), side); }, 1e-6);
  });
}

void compare_xxhash(size_t n) {
  bench::compare("Modules, xxHash", std::to_string(n), [=] {
    return versus(
        Buffers<uint8_t>(n, 1),
        [=](auto& v) { v.out[0] = static_cast<uint32_t>(checksum_xxh3(v.a.data(), n)); }, "-march",
        [=](auto& v) { v.out[0] = static_cast<uint32_t>(xxh3(v.a.data(), n)); }, 0);
  });
}

void compare_xsimd(size_t n) {
  bench::compare("Modules, xsimd", std::to_string(n), [=] {
    return versus(
        Buffers<float>(n, 1),
        [=](auto& v) { v.out[0] = gravity_potential(v.a.data(), v.b.data(), n); }, "-march",
        [=](auto& v) { v.out[0] = potential(v.a.data(), v.b.data(), n); }, 1e-3);
  });
}

}  // namespace

int main(int argc, char** argv) {
  std::mt19937 random(bench::seed());
  for (const size_t least : {size_t{16}, size_t{64}, size_t{256}, size_t{512}}) {
    const size_t side = least + random() % least;
    const std::string sides = side < 256 ? "sides below 256" : "sides from 256";
    compare_eigen<linalg_multiply, multiply>("Modules, Eigen product", "-march", side, side * side);
    compare_eigen<linalg_multiply, portable_multiply>("Modules, Eigen against portable, " + sides,
                                                      "portable", side, side * side);
    compare_eigen<linalg_solve, solve>("Modules, Eigen solve", "-march", side, side);
  }
  for (const size_t least : {size_t{32}, size_t{1024}, size_t{65536}}) {
    compare_xxhash(least + random() % least);
    compare_xsimd(least + random() % least);
  }
  return bench::run(argc, argv);
}
