#ifndef POLYOPS_GEMM_OPTIONS_H_
#define POLYOPS_GEMM_OPTIONS_H_

#include "plain.h"

namespace polyops::gemm {

struct Result {
  const DLTensor& tensor;
  const Bounds* bounds;  // Null where they are not known.
};

// Checks the options against the product's types and shape, and copies them into it.
int apply_options(const polyops_matmul_options& options, const Result& c, Product& product);

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_OPTIONS_H_
