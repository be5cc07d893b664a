// The types of the numbers that the checker makes, computes and compares.

#ifndef POLYISA_TESTING_TYPE_H_
#define POLYISA_TESTING_TYPE_H_

#include <cstddef>

namespace polyisa::testing {

// clang-format off
enum class Type : unsigned char {
  kI8, kI16, kI32, kI64, kU8, kU16, kU32, kU64, kF16, kBF16, kF32, kF64, kC64, kC128,
};
// clang-format on

constexpr bool is_integer(Type type) { return type <= Type::kU64; }
constexpr bool is_signed(Type type) { return type <= Type::kI64; }
constexpr bool is_complex(Type type) { return type >= Type::kC64; }

// The type of a complex number's parts. Any other type is its own part.
constexpr Type part_of(Type type) {
  return type == Type::kC64 ? Type::kF32 : type == Type::kC128 ? Type::kF64 : type;
}

constexpr size_t size_of(Type type) {
  constexpr unsigned char kSizes[] = {1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
  return kSizes[static_cast<int>(type)];
}

constexpr unsigned bits_of(Type type) { return static_cast<unsigned>(8 * size_of(type)); }

// A float's significand bits, the hidden one included.
constexpr int precision_of(Type type) {
  return type == Type::kF16 ? 11 : type == Type::kBF16 ? 8 : type == Type::kF32 ? 24 : 53;
}

constexpr int max_exponent_of(Type type) {
  return type == Type::kF16 ? 15 : type == Type::kF64 ? 1023 : 127;
}

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_TYPE_H_
