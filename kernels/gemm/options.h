#ifndef POLYOPS_GEMM_OPTIONS_H_
#define POLYOPS_GEMM_OPTIONS_H_

#include "product.h"

namespace polyops::gemm {

// Checks the options against the product's types and shape, and copies them into it.
int apply_options(const polyops_matmul_options& options, const DLTensor& c, Product& product);

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_OPTIONS_H_
