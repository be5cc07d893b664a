#ifndef POLYOPS_GEMM_OPTIONS_H_
#define POLYOPS_GEMM_OPTIONS_H_

#include "product.h"

namespace polyops::gemm {

// Addresses that hold all of a tensor. Where two lie apart, no exact test of overlap is needed.
struct Bounds {
  uintptr_t begin, end;

  bool lies_apart_from(const Bounds& other) const {
    return end <= other.begin || other.end <= begin;
  }
};

struct Result {
  const DLTensor& tensor;
  Bounds bounds;
};

// Checks the options against the product's types and shape, and copies them into it.
int apply_options(const polyops_matmul_options& options, const Result& c, Product& product);

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_OPTIONS_H_
