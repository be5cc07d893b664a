// What bounds a short dot product: straight-line code for one length, in polyisa's order.

#ifndef POLYISA_BENCH_REDUCE_KNOWN_LENGTH_H_
#define POLYISA_BENCH_REDUCE_KNOWN_LENGTH_H_

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace limit {

// Stored is float, double, or uint16_t for bf16.
template <class Stored>
struct KnownLength {
  using Result = std::conditional_t<sizeof(Stored) == 2, float, Stored>;
  // `last` is where the last row starts, and `kept` is its mask.
  using Dot = Result (*)(const Stored* a, const Stored* b, size_t last, const void* kept);

  explicit KnownLength(size_t n);

  Dot dot;  // Null unless the arrays have 128 to 255 bytes.
  size_t last;
  alignas(64) unsigned char kept[64];
};

}  // namespace limit

#endif  // POLYISA_BENCH_REDUCE_KNOWN_LENGTH_H_
