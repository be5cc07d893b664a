// exp, log and tanh against SLEEF, Highway and libmvec.

#include <functions.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <random>

#include "harness/compare.h"
#include "peers.h"

namespace {

constexpr double kOurUlp = 2;

struct Function {
  const char* name;
  long double (*exact)(long double);
  double low, high;
};

template <typename T>
bench::Match match(const Function& function, ArrayFunction<T> ours, size_t n, bool looser) {
  auto x = std::make_shared<std::vector<T>>(n);
  auto out = std::make_shared<std::vector<T>>(n);
  std::mt19937 random(bench::seed());
  std::uniform_real_distribution<double> draw(function.low, function.high);
  for (T& value : *x) value = static_cast<T>(draw(random));

  const auto calling = [&](ArrayFunction<T> run) {
    return [run, from = x->data(), to = out->data(), n] { run(from, to, n); };
  };
  bench::Match result;
  result.contestants.push_back(bench::ours(calling(ours)));
  for (const Peer<T>& peer : peers<T>()) {
    if (peer.function == function.name && (peer.ulp > kOurUlp) == looser) {
      result.contestants.push_back(bench::peer(peer.name, calling(peer.run)));
    }
  }
  result.agrees = [=](const bench::Contestant& contestant) {
    std::fill(out->begin(), out->end(), std::numeric_limits<T>::quiet_NaN());
    contestant.repeat(1);
    return std::equal(x->begin(), x->end(), out->begin(), [&](T argument, T found) {
      const long double exact = function.exact(argument);
      return std::abs(found - exact) <= 4 * std::numeric_limits<T>::epsilon() * std::abs(exact);
    });
  };
  return result;
}

template <typename T>
void add(const Function& function, ArrayFunction<T> ours) {
  std::mt19937 random(bench::seed());
  const std::string type = sizeof(T) == 4 ? "f32" : "f64";
  for (const size_t least : {64, 1024, 65536}) {
    const size_t n = (least + random() % least) / 16 * 16;
    const std::string name = std::string(function.name) + ", " + std::to_string(n);
    bench::compare("exp, log, tanh " + type + ", peers within 2 ULP", name,
                   [=] { return match(function, ours, n, false); });
    bench::compare("exp, log, tanh " + type + ", peers allowed 4 ULP", name,
                   [=] { return match(function, ours, n, true); });
  }
}

}  // namespace

int main(int argc, char** argv) {
  const Function exp{"exp", expl, -20, 20};
  const Function log{"log", logl, 1e-3, 100};
  const Function tanh{"tanh", tanhl, -4, 4};
  add(exp, functions_exp_f32);
  add(log, functions_log_f32);
  add(tanh, functions_tanh_f32);
  add(exp, functions_exp_f64);
  add(log, functions_log_f64);
  add(tanh, functions_tanh_f64);
  note_peer_versions();
  return bench::run(argc, argv);
}
