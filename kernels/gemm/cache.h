// A context's cache of packed weights.

#ifndef POLYOPS_GEMM_CACHE_H_
#define POLYOPS_GEMM_CACHE_H_

#include "product.h"

namespace polyops::gemm {

// A new one has only its `data`. The kernel fills it, and sets the rest.
struct CachedWeights {
  char* data;  // Aligned to 64.
  bool is_filled;
  bool fit_seven_bits;
};

// The place of the product's `keyed_b`, found by its key, type, shape and strides. Null if the
// budget or the memory does not allow it.
CachedWeights* cached_weights(const Product& product, size_t bytes);

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_CACHE_H_
