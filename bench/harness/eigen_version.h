// The version of the Eigen that a source was compiled with.

#ifndef POLYISA_BENCH_HARNESS_EIGEN_VERSION_H_
#define POLYISA_BENCH_HARNESS_EIGEN_VERSION_H_

#include <Eigen/Core>
#include <string>

#include "harness/compare.h"

namespace bench {

inline void note_eigen_version() {
  // From version 5 on, the major number comes first and the "world" stays at 3.
  const std::string world = EIGEN_MAJOR_VERSION < 5 ? "3." : "";
  note_version("Eigen", world + std::to_string(EIGEN_MAJOR_VERSION) + "." +
                            std::to_string(EIGEN_MINOR_VERSION));
}

}  // namespace bench

#endif  // POLYISA_BENCH_HARNESS_EIGEN_VERSION_H_
