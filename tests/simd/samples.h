// Bit patterns that try an operation hard: every special value, and what lies beside each tie.

#ifndef POLYISA_TESTS_SIMD_SAMPLES_H_
#define POLYISA_TESTS_SIMD_SAMPLES_H_

#include <random>
#include <vector>

#include "reference.h"

namespace reference {

inline std::vector<uint64_t> special_patterns(const Type& type) {
  const uint64_t sign = uint64_t{1} << (type.bits - 1);
  std::vector<uint64_t> sizes = {0, 1, 2, 3, 7, sign - 1, sign - 2, sign / 2};
  if (type.is_float) {
    const uint64_t unit = uint64_t{1} << (type.precision - 1);
    const uint64_t one = static_cast<uint64_t>(type.max_exponent()) * unit;
    const uint64_t infinity = sign - unit;
    sizes.insert(sizes.end(), {unit - 1, unit, infinity - 1, infinity, infinity + 1});
    for (const int power : {-25, -14, -1, 0, 7, 8, 15, 16, 23, 31, 32, 52, 63, 64}) {
      const uint64_t pattern = one + static_cast<uint64_t>(power) * unit;
      sizes.insert(sizes.end(), {pattern - 1, pattern});
    }
  } else {
    for (const int power : {3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53}) {
      sizes.insert(sizes.end(), {(uint64_t{1} << power) - 1, uint64_t{1} << power});
    }
  }
  std::vector<uint64_t> patterns;
  for (const uint64_t size : sizes) {
    patterns.insert(patterns.end(), {size, type.is_float ? size | sign : ~size});
  }
  return patterns;
}

// Of any magnitude, and often within a bit of a tie of some shorter precision.
inline uint64_t random_pattern(const Type& type, std::mt19937_64& random) {
  uint64_t pattern = random();
  if (random() % 2 != 0) {
    const uint64_t tie = uint64_t{1} << random() % static_cast<uint64_t>(type.bits);
    pattern = ((pattern & ~(tie - 1)) | tie) + random() % 3 - 1;
  }
  if (random() % 4 == 0) return pattern;
  if (!type.is_float) {
    const auto fewer = random() % static_cast<uint64_t>(type.bits);
    return static_cast<uint64_t>(type.wrap(pattern) >> fewer);
  }
  const int shift = type.precision - 1;
  const auto bias = static_cast<uint64_t>(type.max_exponent());
  const uint64_t field = (2 * bias + 1) << shift;
  return (pattern & ~field) | ((bias + random() % 96 - 28) << shift & field);
}

struct Samples {
  // Types of 16 bits take every value in `a`, and those of 8 bits every pair.
  explicit Samples(const Type& type) {
    std::mt19937_64 random(1);
    const std::vector<uint64_t> special = special_patterns(type);
    for (const uint64_t x : special) {
      for (const uint64_t y : special) add(type, x, y);
    }
    for (uint64_t i = 0; i < (type.bits <= 16 ? 65536u : 12288u) || count() % 256 != 0; ++i) {
      const uint64_t x = type.bits <= 16 ? i : random_pattern(type, random);
      add(type, x, type.bits == 8 ? i >> 8 : random_pattern(type, random));
    }
  }

  size_t count() const { return a_values.size(); }

  std::vector<unsigned char> a, b;
  std::vector<Number> a_values, b_values;

 private:
  void add(const Type& type, uint64_t x, uint64_t y) {
    for (size_t byte = 0; byte < type.size(); ++byte) {
      a.push_back(static_cast<unsigned char>(x >> 8 * byte));
      b.push_back(static_cast<unsigned char>(y >> 8 * byte));
    }
    a_values.push_back(type.read(a.data(), count()));
    b_values.push_back(type.read(b.data(), count() - 1));
  }
};

inline const Samples& samples(const std::string& type) {
  static std::map<std::string, Samples> made;
  return made.try_emplace(type, Type(type)).first->second;
}

}  // namespace reference

#endif  // POLYISA_TESTS_SIMD_SAMPLES_H_
