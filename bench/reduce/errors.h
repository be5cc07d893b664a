// The worst error of each contestant, as a share of the exact result.

#ifndef POLYISA_BENCH_REDUCE_ERRORS_H_
#define POLYISA_BENCH_REDUCE_ERRORS_H_

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>

// By kernel, and then by contestant.
inline std::map<std::string, std::map<std::string, double>> worst_errors;

inline void note_error(const std::string& kernel, const std::string& contestant, double error) {
  double& worst = worst_errors[kernel][contestant];
  worst = std::max(worst, error);
}

inline void print_errors() {
  for (const auto& [kernel, contestants] : worst_errors) {
    for (const auto& [contestant, error] : contestants) {
      std::printf("Error of %s in %s: %.1e\n", contestant.c_str(), kernel.c_str(), error);
    }
  }
}

#endif  // POLYISA_BENCH_REDUCE_ERRORS_H_
