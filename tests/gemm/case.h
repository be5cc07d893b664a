// One call of polyops_matmul, and the arithmetic that judges it.

#ifndef POLYISA_TESTS_GEMM_CASE_H_
#define POLYISA_TESTS_GEMM_CASE_H_

#include <gtest/gtest.h>

#include <memory>
#include <optional>

#include "array.h"

namespace gemm_test {

using Context = std::unique_ptr<polyops_context, void (*)(polyops_context*)>;
Context make_context(int threads = 1, bool caching = false);

// Emulators ask for few and small cases.
bool is_quick();

// POLYISA_TEST_SEED replays or varies the cases.
uint32_t seed();

// A test whose name ends in the target that it runs.
class OnTarget : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  Random random{seed()};
};

#define INSTANTIATE_ON_TARGET(suite, kernel)                                              \
  INSTANTIATE_TEST_SUITE_P(Gemm, suite,                                                   \
                           testing::Values<std::string>(polyops_selected_target(kernel)), \
                           [](const auto& target) { return target.param; })

inline DLDataType draw_byte(Random& random) { return random.one_in(2) ? kI8 : kU8; }

struct Types {
  DLDataType a, b, c;
};

struct Sides {
  int64_t m, n, k;
};

inline Order draw_order(Random& random) { return static_cast<Order>(random.between(0, 4)); }

struct Orders {
  Order a = Order::kRows, b = Order::kRows, c = Order::kRows;
};

struct Batches {
  Dims a, b;
};

// The sums of a @ b in float64, which is exact for these integers, and the sums of their
// magnitudes.
struct Sums {
  Sums(const double* a, const double* b, const Sides& sides);
  std::vector<double> values, magnitudes;
};

// Whether a float sum of `terms` products is within the bound of its rounding errors.
bool is_close(double actual, double expected, double magnitude, int64_t terms, DLDataType type);

class Case {
 public:
  Case(Random& random, const Types& types, const Sides& sides, const Orders& orders = {},
       const Batches& batches = {});

  void draw_options(Random& random);
  void set_bias(const std::vector<double>& values);
  void set_scales(const std::vector<double>& multipliers, const std::vector<double>& exponents);

  int run(polyops_context* context = nullptr);
  testing::AssertionResult is_right() const;
  testing::AssertionResult passes(polyops_context* context = nullptr);
  std::string describe() const;

  Sides sides;
  Array a, b, c;
  polyops_matmul_options options{};

 private:
  double finished(double sum, int64_t column) const;

  std::optional<Array> bias_, multiplier_, exponent_;
  std::vector<double> bias_values_;
};

}  // namespace gemm_test

#endif  // POLYISA_TESTS_GEMM_CASE_H_
