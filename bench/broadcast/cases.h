// The f32 additions that are timed.

#ifndef POLYISA_BENCH_BROADCAST_CASES_H_
#define POLYISA_BENCH_BROADCAST_CASES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

using Shape = std::vector<int64_t>;

struct Case {
  std::string group, kind;
  Shape a, b;
  bool a_transposed = false;  // Its last two dimensions are swapped in memory.
  bool in_memory = false;

  Shape out() const;
  std::string name() const;
};

size_t count_of(const Shape& shape);

// The shape with ones in front.
Shape padded(Shape shape, size_t rank);

// Fixed cases, and others drawn from the seed.
std::vector<Case> make_cases(uint32_t seed);

#endif  // POLYISA_BENCH_BROADCAST_CASES_H_
