// Allowances for the faults of emulators. `polyisa matrix` sets them where they are needed.

#ifndef POLYISA_TESTING_QUIRKS_H_
#define POLYISA_TESTING_QUIRKS_H_

#include <cstddef>
#include <cstdlib>
#include <string_view>

namespace polyisa::testing {

// QEMU 7.2 reads a whole vector for some AVX instructions that read less on hardware, so this many
// bytes stay readable after an array. It is rounded up to keep every array aligned.
inline size_t slack_before_guard() {
  static const char* const text = std::getenv("POLYISA_TEST_SLACK");
  static const size_t bytes = text ? std::strtoul(text, nullptr, 10) : 0;
  return (bytes + 63) / 64 * 64;
}

// Bochs 2.7 rounds a tie between two f16 values away from zero.
inline bool f16_ties_go_either_way() {
  static const char* const text = std::getenv("POLYISA_TEST_F16_TIES");
  static const bool either_way = text && std::string_view(text) == "any";
  return either_way;
}

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_QUIRKS_H_
