#include "cases.h"

#include <algorithm>
#include <cmath>
#include <random>

size_t count_of(const Shape& shape) {
  size_t count = 1;
  for (int64_t extent : shape) count *= static_cast<size_t>(extent);
  return count;
}

Shape padded(Shape shape, size_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

Shape Case::out() const {
  Shape shape = padded(b, a.size());
  for (size_t d = 0; d < a.size(); ++d) shape[d] = std::max(shape[d], a[d]);
  return shape;
}

std::string Case::name() const {
  const auto spell = [](const Shape& shape) {
    std::string text;
    for (int64_t extent : shape) text += (text.empty() ? "" : "x") + std::to_string(extent);
    return "(" + text + ")";
  };
  return kind + " " + spell(a) + "+" + spell(b);
}

namespace {

const std::string kLong = "Broadcast in cache, long rows";
const std::string kShort = "Broadcast in cache, short inner dimension";
const std::string kPlanes = "Broadcast in cache, many small planes";
const std::string kTransposed = "Broadcast in cache, transposed input";

// One case of each kind, with about this many elements.
std::vector<Case> draw(std::mt19937& random, int64_t elements) {
  const auto between = [&](int64_t low, int64_t high) {
    return std::uniform_int_distribution<int64_t>(low, high)(random);
  };
  const auto root = static_cast<int64_t>(std::sqrt(elements));
  const int64_t n = between(root * 2 / 3, root * 3 / 2), m = elements / n;
  const int64_t side = elements < 4096 ? between(5, 8) : between(7, 28);
  const int64_t channels = std::min(8 * between(2, 16), elements / side / side);
  const int64_t batch = elements / side / side / channels;
  const int64_t few = between(2, 7), many = elements / few;
  return {
      {kLong, "same shape", {m, n}, {m, n}},
      {kLong, "scalar", {m, n}, {}},
      {kLong, "row", {m, n}, {n}},
      {kLong, "column", {m, n}, {m, 1}},
      {kLong, "outer", {m, 1}, {1, n}},
      {kLong, "NCHW bias", {batch, channels, side, side}, {channels, 1, 1}},
      {kLong, "NHWC bias", {batch, side, side, channels}, {channels}},
      {kPlanes, "middle", {m / few, few, n}, {m / few, 1, n}},
      {kShort, "short row", {many, few}, {few}},
      {kShort, "short column", {many, few}, {many, 1}},
      {kShort, "short outer", {many, 1}, {1, few}},
      {kTransposed, "transposed", {m, n}, {m, n}, true},
      {kPlanes, "transposed matrices", {many / few, few, few}, {few}, true},
      {kTransposed, "NCHW to NHWC", {batch, side * side, channels}, {channels}, true},
  };
}

}  // namespace

std::vector<Case> make_cases(uint32_t seed) {
  const std::string tiny = "Broadcast, 8 to 64 elements";
  std::vector<Case> cases = {
      {tiny, "same shape", {8}, {8}},
      {tiny, "scalar", {8}, {}},
      {tiny, "row", {2, 4}, {4}},
      {tiny, "column", {8, 8}, {8, 1}},
      {tiny, "transposed", {8, 8}, {8, 8}, true},
      {kLong, "row", {256, 256}, {256}},
      {kLong, "column", {256, 256}, {256, 1}},
      {kLong, "outer", {256, 1}, {1, 256}},
      {kLong, "NCHW bias", {8, 32, 14, 14}, {32, 1, 1}},
      {kShort, "short row", {4096, 3}, {3}},
      {kShort, "short outer", {4096, 1}, {1, 4}},
      {kTransposed, "transposed", {256, 256}, {256, 256}, true},
  };
  std::mt19937 random(seed);
  for (int64_t elements : {2'500, 12'000, 50'000}) {
    for (const Case& drawn : draw(random, elements)) cases.push_back(drawn);
  }
  for (Case drawn : draw(random, 16'000'000)) {
    drawn.group = "Broadcast in memory";
    drawn.in_memory = true;
    cases.push_back(drawn);
  }
  return cases;
}
