// What polyisa's order of summation costs a dot product, apart from any handling of its length.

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

// For any length: the loop over tiles where the arrays lie, and one fold. It has no blocks, and
// rounds the length up to a row instead of masking. Stored may also be F16.
enum class F16 : uint16_t {};
template <class Stored>
typename KnownLength<Stored>::Result tiles(const Stored* a, const Stored* b, size_t n);

}  // namespace limit

#endif  // POLYISA_BENCH_REDUCE_KNOWN_LENGTH_H_
