// Packs the whole of a constant b, once, into the context's cache.

#ifndef POLYOPS_GEMM_TUNED_WEIGHTS_H_
#define POLYOPS_GEMM_TUNED_WEIGHTS_H_

#include "../cache.h"
#include "pack_b.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// A whole b as the cache keeps it: the streams, then the sums of the columns.
template <class Step>
struct WeightsLayout {
  POLYISA_INLINE explicit WeightsLayout(const Product& p)
      : stream(stream_bytes<Step>(p.k)),
        sums(divide_up(p.n, Step::kColumns) * stream),
        bytes(sums + (kIsFloat<Step> ? 0 : round_up(4 * p.n, kLine))) {}
  Index stream, sums, bytes;
};

template <class Step>
[[gnu::noinline]] void pack_weights(const Product& p, char* weights) {
  const WeightsLayout<Step> layout(p);
  // Matrices of b come in the order of their first use.
  for (Index index = 0, next = 0; index < count_of(p); ++index) {
    const Item item = item_of(p, index);
    if (item.b_index != next) continue;
    char* matrix = weights + next++ * layout.bytes;
    pack_b<Step>(item.b, p.k, p.n, p.b_type, matrix, layout.stream);
    if constexpr (!kIsFloat<Step>) {
      sum_columns<Step>(matrix, layout.stream, p.k, p.n, as_pointer<int32_t>(matrix + layout.sums));
    }
  }
}

// Null if b is not to be kept, or cannot be.
template <class Step>
POLYISA_INLINE const char* packed_weights(const Product& p) {
  if (!p.keyed_b) return nullptr;
  size_t bytes = 0;
  if (__builtin_mul_overflow(WeightsLayout<Step>(p).bytes, p.batch ? p.batch->b_count : 1,
                             &bytes)) {
    return nullptr;
  }
  const CachedWeights weights = cached_weights(p, bytes);
  if (weights.data && weights.is_new) pack_weights<Step>(p, weights.data);
  return weights.data;
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_WEIGHTS_H_
