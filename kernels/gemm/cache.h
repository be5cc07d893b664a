// A context's cache of packed weights.

#ifndef POLYOPS_GEMM_CACHE_H_
#define POLYOPS_GEMM_CACHE_H_

#include "product.h"

namespace polyops::gemm {

struct CachedWeights {
  char* data;   // Aligned to 64. Null if the budget or the memory does not allow it.
  bool is_new;  // The caller must fill it.
};

// The place of the product's `keyed_b`, found by its key, type, shape and strides.
CachedWeights cached_weights(const Product& product, size_t bytes);

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_CACHE_H_
