#include <polyisa/testing/number.h>
#include <polyisa/testing/values.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace polyisa::testing {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

uint64_t integer_edge(Type type, Random& random) {
  if (random.one_in(3)) {
    // The limits of narrower types, and shift counts around the width.
    const uint64_t beside_power =
        (uint64_t{1} << random.below(bits_of(type))) + random.below(3) - 1;
    return random.one_in(3) ? -beside_power : beside_power;
  }
  const uint64_t low = lowest_integer(type), high = highest_integer(type);
  return random.pick(std::array<uint64_t, 10>{0, 1, ~uint64_t{0}, low, low, low + 1, high, high,
                                              high - 1, high / 2 + 1});
}

double float_edge(Type type, Random& random) {
  const double sign = random.one_in(2) ? -1 : 1;
  if (random.one_in(3)) {
    // Where conversions saturate, and where floats stop having a fraction.
    const int bits = random.pick(std::array{0, 7, 8, 10, 15, 16, 22, 23, 24, 31, 32, 52, 63, 64});
    const double power = std::ldexp(1, bits), ulp = ulp_at(type, power);
    return sign * (power + random.pick(std::array{0.0, ulp, -ulp / 2, 0.5, -0.5, -1.0}));
  }
  const double tiniest = ulp_at(type, 0), normal = std::ldexp(1, 1 - max_exponent_of(type));
  return sign * random.pick(std::array{0.0, 0.0, 1.0, HUGE_VAL, kNaN, largest_float(type), tiniest,
                                       normal, normal - tiniest, 0.5 - ulp_at(type, 0.25), 2.5});
}

uint64_t some_integer(Type type, Style style, Random& random) {
  if (style == Style::kHighest) return highest_integer(type);
  if (style == Style::kLowest) return lowest_integer(type);
  if (style == Style::kEdges && !random.one_in(5)) return integer_edge(type, random);
  if (style == Style::kRareEdges && random.one_in(32)) return integer_edge(type, random);
  if (style != Style::kSmall && style != Style::kRareEdges) return random.bits();
  return random.below(9) - (is_signed(type) ? 4 : 0);
}

double small_float(Random& random) { return (static_cast<double>(random.below(33)) - 16) / 8; }

double tame_float(Style style, Random& random) {
  if (style == Style::kOrdinary || style == Style::kPositive) return 1 + random.fraction();
  if (style == Style::kHighest || style == Style::kLowest) return style == Style::kLowest ? -2 : 2;
  if (style != Style::kRareEdges || !random.one_in(32)) return small_float(random);
  return random.pick(std::array{HUGE_VAL, -HUGE_VAL, kNaN, -0.0});
}

double some_float(Type type, Style style, Random& random) {
  if (style == Style::kHighest) return largest_float(type);
  if (style == Style::kLowest) return -largest_float(type);
  if (style == Style::kEdges && !random.one_in(5)) return float_edge(type, random);
  if (style == Style::kRareEdges && random.one_in(32)) return float_edge(type, random);
  if (style == Style::kSmall || style == Style::kRareEdges) return small_float(random);
  if (style == Style::kPositive) return 1 + random.fraction();
  const double scale = static_cast<double>(size_t{1} << random.below(13)) / 32;
  return (2 * random.fraction() - 1) * scale;
}

void fill_field(unsigned char* bytes, const Field& field, Style style, bool tame, Random& random) {
  const Type type = field.type;
  if (field.meaning == Meaning::kPointer) return write_number(type, {0}, bytes);
  if (field.meaning == Meaning::kFlag) return write_number(type, {random.below(2)}, bytes);
  if (is_integer(type)) return write_number(type, {some_integer(type, style, random)}, bytes);
  if (style == Style::kAnyBits && !tame) {
    const Type bits = size_of(type) == 2   ? Type::kU16
                      : type == Type::kF32 ? Type::kU32
                                           : Type::kU64;
    write_number(bits, {random.bits()}, bytes);
    // No signalling NaN, which fmin and the like treat differently when they are vectorised.
    const Number number = read_number(type, bytes);
    return write_number(type, std::isnan(number.real) ? real_number(kNaN) : number, bytes);
  }
  const double value = tame ? tame_float(style, random) : some_float(type, style, random);
  write_number(type, real_number(round_to(type, value)), bytes);
}

}  // namespace

void fill(Bytes& bytes, const Layout& layout, Style style, bool tame, Random& random) {
  // Copying is far quicker than drawing. The period is prime, so that it hides no wrapped index.
  const size_t period = std::min(bytes.size(), 16381 * layout.size);
  for (size_t start = 0; start < period; start += layout.size) {
    for (const Field& field : layout.fields) {
      fill_field(&bytes[start + field.offset], field, style, tame, random);
    }
  }
  for (size_t start = period; start < bytes.size(); start += period) {
    std::memcpy(&bytes[start], bytes.data(), std::min(period, bytes.size() - start));
  }
}

}  // namespace polyisa::testing
