// Numbers in memory, their rounding and their text. Nothing here comes from the vector layer.

#ifndef POLYISA_TESTING_NUMBER_H_
#define POLYISA_TESTING_NUMBER_H_

#include <polyisa/testing/formula.h>

#include <string>

namespace polyisa::testing {

Number read_number(Type type, const unsigned char* bytes);
// The number must be exact in the type.
void write_number(Type type, const Number& number, unsigned char* bytes);

inline Number real_number(double value) { return {0, value}; }

// Keeps the bits of an integer type.
inline Number wrapped(Type type, uint64_t value) {
  const unsigned unused = 64 - bits_of(type);
  value <<= unused;
  return {is_signed(type) ? static_cast<uint64_t>(static_cast<int64_t>(value) >> unused)
                          : value >> unused};
}

inline uint64_t highest_integer(Type type) {
  return ~uint64_t{0} >> (64 - bits_of(type) + is_signed(type));
}

inline uint64_t lowest_integer(Type type) { return is_signed(type) ? ~highest_integer(type) : 0; }

double largest_float(Type type);
// The distance between the floats of a type around a value.
double ulp_at(Type type, double value);
// To nearest, with ties to even.
double round_to(Type type, double value);

// Orders integers and floats that are not NaN, with -0 below +0.
bool precedes(Type type, const Number& a, const Number& b);
// The same bits, or both NaN.
bool is_same(Type type, const Number& a, const Number& b);
double to_double(Type type, const Number& number);
std::string to_text(Type type, const Number& number);

[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_NUMBER_H_
