#include <cmath>

#include "matmul_call.h"
#include "suite.h"

namespace gemm_bench {
namespace {

template <class C>
int64_t exact_sum(const Integers<C>& o, int32_t a_zero_point, size_t row, size_t column) {
  int64_t sum = 0;
  for (int i = 0; i < o->shape.k; ++i) {
    sum += int64_t{o->a_at(row, i) - a_zero_point} * o->b_at(i, column);
  }
  return sum;
}

void enter(const Integers<int32_t>& o, std::minstd_rand& /*random*/, bench::Match& match) {
  match.contestants.push_back(our_matmul(o));
  if constexpr (HAVE_ONEDNN) add_onednn(o, match.contestants);
  match.agrees = sampled_check(o, [o](size_t row, size_t column, int32_t value) {
    return value == exact_sum(o, 0, row, column);
  });
}

void enter(const Integers<uint8_t>& o, std::minstd_rand& random, bench::Match& match) {
  const auto q = std::make_shared<Requantisation>(Requantisation{128, 120, {}, {}, {}});
  for (int column = 0; column < o->shape.n; ++column) {
    q->bias.push_back(static_cast<int32_t>(random() % 2001) - 1000);
    q->multiplier.push_back((1 << 30) + static_cast<int32_t>(random() % (1 << 30)));
    q->exponent.push_back(-6 - static_cast<int32_t>(std::log2(o->shape.k) / 2));
  }
  polyops_matmul_options options{};
  options.bias = q->bias.data();
  options.multiplier = q->multiplier.data();
  options.exponent = q->exponent.data();
  options.per_channel = 1;
  options.a_zero_point = q->a_zero_point;
  options.c_zero_point = q->c_zero_point;
  match.contestants.push_back(our_matmul(o, options));
  if constexpr (HAVE_ONEDNN) add_onednn(o, *q, match.contestants);
  // oneDNN scales in floats, so it may be off by one.
  match.agrees = sampled_check(o, [o, q](size_t row, size_t column, uint8_t value) {
    const auto sum =
        static_cast<double>(exact_sum(o, q->a_zero_point, row, column) + q->bias[column]);
    const double scaled = sum * std::ldexp(q->multiplier[column], q->exponent[column] - 31);
    return std::abs(value - std::clamp(scaled + q->c_zero_point, 0.0, 255.0)) <= 1;
  });
}

template <class C>
bench::Match match_with_bits(const Shape& shape, const Setting& setting, int bits_of_b) {
  const auto o = std::make_shared<Operands<uint8_t, int8_t, C>>(shape, setting);
  std::minstd_rand random(bench::seed());
  const int values = 1 << bits_of_b;
  std::generate(o->a.begin(), o->a.end(), [&] { return static_cast<uint8_t>(random()); });
  std::generate(o->b.begin(), o->b.end(),
                [&] { return static_cast<int8_t>(random() % values - values / 2); });
  bench::Match match;
  enter(o, random, match);
  add_peak<int8_t>(shape, setting, match.contestants);
  return match;
}

}  // namespace

// oneDNN always gets seven bits, because its sums saturate with more where there is no VNNI.
template <class C>
bench::Match integer_match(const Shape& shape, const Setting& setting) {
  bench::Match match = match_with_bits<C>(shape, setting, 7);
  if (!setting.eight_bit_b) return match;
  const bench::Match ours = match_with_bits<C>(shape, setting, 8);
  match.contestants.front() = ours.contestants.front();
  match.agrees = [of_ours = ours.agrees, of_peer = match.agrees](const bench::Contestant& one) {
    return one.side == bench::Side::kOurs ? of_ours(one) : of_peer(one);
  };
  return match;
}

template bench::Match integer_match<int32_t>(const Shape&, const Setting&);
template bench::Match integer_match<uint8_t>(const Shape&, const Setting&);

}  // namespace gemm_bench
