#include "case.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <sstream>

namespace gemm_test {
namespace {

Dims with_matrix(Dims batch, int64_t rows, int64_t columns) {
  batch.insert(batch.end(), {rows, columns});
  return batch;
}

Dims broadcast(const Batches& batches) {
  Dims result(std::max(batches.a.size(), batches.b.size()), 1);
  for (const Dims* batch : {&batches.a, &batches.b}) {
    std::transform(batch->rbegin(), batch->rend(), result.rbegin(), result.rbegin(),
                   [](int64_t length, int64_t other) { return length == 1 ? other : length; });
  }
  return result;
}

Array make_array(Random& random, DLDataType type, const Dims& shape, Order order) {
  const Dims strides = strides_for(shape, order, random);
  const bool implicit = order == Order::kRows && random.one_in(2);
  return {type, shape, implicit ? Dims{} : strides, random.one_in(4)};
}

// Which of an operand's matrices goes with a matrix of c.
int64_t matrix_index(const Dims& operand, const Dims& c, int64_t index) {
  int64_t result = 0, stride = 1;
  for (size_t back = 3; back <= operand.size(); ++back) {
    const int64_t length = operand[operand.size() - back];
    result += index % c[c.size() - back] % length * stride;
    index /= c[c.size() - back];
    stride *= length;
  }
  return result;
}

std::vector<double> less(std::vector<double> values, int32_t zero_point) {
  for (double& value : values) value -= zero_point;
  return values;
}

int32_t lowest_of(DLDataType type) { return type.code == kDLInt ? -128 : 0; }

}  // namespace

Context make_context(int threads, bool caching) {
  Context context(polyops_context_create(), polyops_context_destroy);
  EXPECT_EQ(polyops_context_set_max_threads(context.get(), threads), 0);
  if (caching) {
    EXPECT_EQ(polyops_context_set_caching(context.get(), 1), 0);
  }
  return context;
}

bool is_quick() { return std::getenv("POLYISA_TEST_QUICK") != nullptr; }

uint32_t seed() {
  const char* text = std::getenv("POLYISA_TEST_SEED");
  return text ? static_cast<uint32_t>(std::strtoul(text, nullptr, 10)) : 1;
}

void OnTarget::SetUp() {
  const char* cap = std::getenv("POLYOPS_MAX_TARGET");
  if (cap && std::string(cap) != polyops_selected_target("gemm_i8")) {
    GTEST_SKIP() << "this CPU cannot run the target " << cap;
  }
}

Sums::Sums(const double* a, const double* b, const Sides& sides)
    : values(sides.m * sides.n), magnitudes(values.size()) {
  for (int64_t row = 0; row < sides.m; ++row) {
    for (int64_t i = 0; i < sides.k; ++i) {
      const double factor = a[row * sides.k + i];
      for (int64_t column = 0; column < sides.n; ++column) {
        const double term = factor * b[i * sides.n + column];
        values[row * sides.n + column] += term;
        magnitudes[row * sides.n + column] += std::abs(term);
      }
    }
  }
}

bool is_close(double actual, double expected, double magnitude, int64_t terms, DLDataType type) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return true;
  if (type.code != kDLFloat || std::isinf(expected)) return false;
  const double epsilon = type.bits == 32 ? 0x1p-23 : 0x1p-52;
  return std::abs(actual - expected) <=
         (4 + std::sqrt(static_cast<double>(terms))) * epsilon * magnitude;
}

Case::Case(Random& random, const Types& types, const Sides& sides, const Orders& orders,
           const Batches& batches)
    : sides(sides),
      a(make_array(random, types.a, with_matrix(batches.a, sides.m, sides.k), orders.a)),
      b(make_array(random, types.b, with_matrix(batches.b, sides.k, sides.n), orders.b)),
      c(make_array(random, types.c, with_matrix(broadcast(batches), sides.m, sides.n), orders.c)) {
  a.randomise(random);
  b.randomise(random);
  if (types.c.bits == 8) set_scales({1 << 30}, {-9});
}

void Case::set_bias(const std::vector<double>& values) {
  bias_.emplace(c.type().code == kDLFloat ? c.type() : kI32, Dims{sides.n}).assign(values);
  bias_values_ = bias_->values();
  options.bias = bias_->data<void>();
}

void Case::set_scales(const std::vector<double>& multipliers,
                      const std::vector<double>& exponents) {
  const Dims shape{static_cast<int64_t>(multipliers.size())};
  multiplier_.emplace(kI32, shape).assign(multipliers);
  exponent_.emplace(kI32, shape).assign(exponents);
  options.multiplier = multiplier_->data<int32_t>();
  options.exponent = exponent_->data<int32_t>();
  options.per_channel = multipliers.size() != 1;
}

void Case::draw_options(Random& random) {
  if (random.one_in(2)) {
    std::vector<double> bias(sides.n);
    const double unit = c.type().code == kDLFloat ? 0x1p-15 : 1;
    for (double& value : bias) value = unit * static_cast<double>(random.between(-32768, 32767));
    set_bias(bias);
  }
  options.clamp = random.one_in(3);
  const double reach = c.type().code == kDLFloat ? 0.0078125 : c.type().bits == 8 ? 0.75 : 200.25;
  options.clamp_min = reach * static_cast<double>(random.between(-200, 20));
  options.clamp_max = reach * static_cast<double>(random.between(30, 400));
  if (c.type().code == kDLFloat) return;

  const auto zero_point = [&](const Array& array) {
    return random.one_in(3) ? 0 : lowest_of(array.type()) + int32_t(random.between(0, 255));
  };
  options.a_zero_point = zero_point(a);
  options.b_zero_point = zero_point(b);
  if (c.type().bits != 8) return;
  options.c_zero_point = zero_point(c);
  // Whatever the exponent, the multiplier brings most sums within the range of c.
  const int64_t usual = -7 - static_cast<int64_t>(std::log2(sides.k + 1) / 2);
  const int64_t highest = random.one_in(3) ? 7 : -2;
  std::vector<double> multipliers, exponents;
  for (int64_t count = random.one_in(2) ? 1 : sides.n; count > 0; --count) {
    const int64_t exponent = random.between(usual - 1, highest);
    const int64_t multiplier = random.between(1 << 30, INT32_MAX);
    exponents.push_back(static_cast<double>(exponent));
    multipliers.push_back(
        static_cast<double>(multiplier >> std::max<int64_t>(exponent - usual, 0)));
  }
  set_scales(multipliers, exponents);
}

int Case::run(polyops_context* context) {
  return polyops_matmul(context, a.tensor(), b.tensor(), c.tensor(), &options);
}

double Case::finished(double sum, int64_t column) const {
  if (options.bias) sum += bias_values_[column];
  if (c.type().bits == 8) {
    const int64_t channel = options.per_channel ? column : 0;
    const int exponent = options.exponent[channel];
    const int64_t scaled = static_cast<int64_t>(sum) * options.multiplier[channel];
    sum = static_cast<double>(((scaled + (int64_t{1} << (30 - exponent))) >> (31 - exponent)) +
                              options.c_zero_point);
  }
  if (options.clamp) {
    const bool is_whole = c.type().code != kDLFloat;
    sum = std::clamp(sum, is_whole ? std::ceil(options.clamp_min) : options.clamp_min,
                     is_whole ? std::floor(options.clamp_max) : options.clamp_max);
  }
  const double lowest = lowest_of(c.type());
  return c.type().bits == 8 ? std::clamp(sum, lowest, lowest + 255) : sum;
}

testing::AssertionResult Case::is_right() const {
  const auto [m, n, k] = sides;
  const std::vector<double> of_a = less(a.values(), options.a_zero_point);
  const std::vector<double> of_b = less(b.values(), options.b_zero_point), actual = c.values();
  for (int64_t item = 0; item * m * n < static_cast<int64_t>(actual.size()); ++item) {
    const Sums sums(of_a.data() + matrix_index(a.shape(), c.shape(), item) * m * k,
                    of_b.data() + matrix_index(b.shape(), c.shape(), item) * k * n, sides);
    for (int64_t i = 0; i < m * n; ++i) {
      const double expected = finished(sums.values[i], i % n), got = actual[item * m * n + i];
      if (is_close(got, expected, sums.magnitudes[i] + 1, k, c.type())) continue;
      return testing::AssertionFailure()
             << "matrix " << item << ", row " << i / n << ", column " << i % n << " is " << got
             << ", not " << expected << describe();
    }
  }
  if (c.gaps_are_untouched()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wrote between the elements of c" << describe();
}

testing::AssertionResult Case::passes(polyops_context* context) {
  if (run(context) == 0) return is_right();
  return testing::AssertionFailure() << polyops_last_error() << describe();
}

std::string Case::describe() const {
  std::ostringstream text;
  text << "\n  a: " << a.describe() << "\n  b: " << b.describe() << "\n  c: " << c.describe()
       << "\n  zero points " << options.a_zero_point << " " << options.b_zero_point << " "
       << options.c_zero_point << ", bias " << (options.bias != nullptr) << ", clamp "
       << options.clamp << ", per channel " << options.per_channel << ", key " << options.b_key
       << ", seed " << seed();
  return text.str();
}

}  // namespace gemm_test
