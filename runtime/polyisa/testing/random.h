// SplitMix64. The standard distributions differ between libraries, and a seed must replay anywhere.

#ifndef POLYISA_TESTING_RANDOM_H_
#define POLYISA_TESTING_RANDOM_H_

#include <cstddef>
#include <cstdint>

namespace polyisa::testing {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  // The limit is under 2^32.
  size_t below(size_t limit) { return static_cast<size_t>((bits() >> 32) * limit >> 32); }
  bool one_in(size_t count) { return below(count) == 0; }
  double fraction() { return static_cast<double>(bits() >> 12) * 0x1p-52; }

  template <class Items>
  auto pick(const Items& items) {
    return items[below(items.size())];
  }

 private:
  uint64_t state_;
};

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_RANDOM_H_
