#include <polyisa/testing/number.h>

#include <algorithm>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <limits>

namespace polyisa::testing {
namespace {

template <class T>
T load(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T, class From>
void store(From from, unsigned char* bytes) {
  const auto value = static_cast<T>(from);
  std::memcpy(bytes, &value, sizeof value);
}

uint64_t load_bits(Type type, const unsigned char* bytes) {
  const size_t size = size_of(type);
  if (size == 1) return *bytes;
  if (size == 2) return load<uint16_t>(bytes);
  return size == 4 ? load<uint32_t>(bytes) : load<uint64_t>(bytes);
}

void store_bits(Type type, uint64_t bits, unsigned char* bytes) {
  const size_t size = size_of(type);
  if (size == 1) return store<uint8_t>(bits, bytes);
  if (size == 2) return store<uint16_t>(bits, bytes);
  return size == 4 ? store<uint32_t>(bits, bytes) : store<uint64_t>(bits, bytes);
}

double power_of_two(int exponent) {
  const uint64_t bits =
      exponent < -1022 ? uint64_t{1} << (exponent + 1074) : uint64_t(exponent + 1023) << 52;
  return load<double>(&bits);
}

// The exponent that a type gives a value, which is the least one for a subnormal.
int exponent_in(Type type, double value) {
  const int exponent = static_cast<int>(load<uint64_t>(&value) >> 52 & 0x7ff) - 1023;
  return std::clamp(exponent, 1 - max_exponent_of(type), max_exponent_of(type));
}

double decode_half(Type type, unsigned bits) {
  const int places = precision_of(type) - 1, bias = max_exponent_of(type);
  const int field = static_cast<int>((bits & 0x7fff) >> places);
  const unsigned hidden = 1U << places, fraction = bits & (hidden - 1);
  double magnitude = (field ? hidden + fraction : fraction) *  //
                     power_of_two(std::max(field, 1) - bias - places);
  if (field > 2 * bias) magnitude = fraction ? std::numeric_limits<double>::quiet_NaN() : HUGE_VAL;
  return bits >> 15 ? -magnitude : magnitude;
}

unsigned encode_half(Type type, double value) {
  const int places = precision_of(type) - 1, bias = max_exponent_of(type);
  const unsigned sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return sign | 0x7fff;
  if (std::isinf(value)) return sign | static_cast<unsigned>(2 * bias + 1) << places;
  // The significand's hidden bit, if it has one, carries into the exponent's field.
  const auto field = static_cast<unsigned>(exponent_in(type, value) + bias - 1);
  return sign | ((field << places) + static_cast<unsigned>(std::fabs(value) / ulp_at(type, value)));
}

bool is_same_real(double a, double b) {
  return load<uint64_t>(&a) == load<uint64_t>(&b) || (std::isnan(a) && std::isnan(b));
}

}  // namespace

Number read_number(Type type, const unsigned char* bytes) {
  if (is_integer(type)) return wrapped(type, load_bits(type, bytes));
  if (type == Type::kF32) return real_number(load<float>(bytes));
  if (type == Type::kF64) return real_number(load<double>(bytes));
  if (!is_complex(type)) return real_number(decode_half(type, load<uint16_t>(bytes)));
  const Type part = part_of(type);
  return {0, read_number(part, bytes).real, read_number(part, bytes + size_of(part)).real};
}

void write_number(Type type, const Number& number, unsigned char* bytes) {
  if (is_integer(type)) return store_bits(type, number.integer, bytes);
  if (type == Type::kF32) return store<float>(number.real, bytes);
  if (type == Type::kF64) return store<double>(number.real, bytes);
  store<uint16_t>(encode_half(type, number.real), bytes);
}

double ulp_at(Type type, double value) {
  return power_of_two(exponent_in(type, value) - precision_of(type) + 1);
}

double largest_float(Type type) {
  return (2 - power_of_two(1 - precision_of(type))) * power_of_two(max_exponent_of(type));
}

double round_to(Type type, double value) {
  if (type == Type::kF64) return value;
  if (type == Type::kF32) return static_cast<float>(value);
  // Beside this, a double has no room for the bits that the type lacks.
  const double shifter = ulp_at(type, value) * 0x1.8p52;
  const double magnitude = (std::fabs(value) + shifter) - shifter;
  return std::copysign(magnitude > largest_float(type) ? HUGE_VAL : magnitude, value);
}

bool precedes(Type type, const Number& a, const Number& b) {
  if (is_signed(type)) return static_cast<int64_t>(a.integer) < static_cast<int64_t>(b.integer);
  if (is_integer(type)) return a.integer < b.integer;
  return a.real == b.real ? std::signbit(a.real) && !std::signbit(b.real) : a.real < b.real;
}

bool is_same(Type type, const Number& a, const Number& b) {
  if (is_integer(type)) return a.integer == b.integer;
  return is_same_real(a.real, b.real) && is_same_real(a.imaginary, b.imaginary);
}

double to_double(Type type, const Number& number) {
  if (is_signed(type)) return static_cast<double>(static_cast<int64_t>(number.integer));
  return is_integer(type) ? static_cast<double>(number.integer) : number.real;
}

std::string to_text(Type type, const Number& number) {
  if (is_signed(type)) return std::to_string(static_cast<int64_t>(number.integer));
  if (is_integer(type)) return std::to_string(number.integer);
  const int digits = part_of(type) == Type::kF64 ? 17 : 9;
  const std::string real = format("%.*g", digits, number.real);
  return is_complex(type) ? real + format("%+.*gi", digits, number.imaginary) : real;
}

std::string format(const char* pattern, ...) {
  va_list values, again;
  va_start(values, pattern);
  va_copy(again, values);
  std::string text(static_cast<size_t>(std::vsnprintf(nullptr, 0, pattern, values)), ' ');
  std::vsnprintf(text.data(), text.size() + 1, pattern, again);
  va_end(again);
  va_end(values);
  return text;
}

}  // namespace polyisa::testing
