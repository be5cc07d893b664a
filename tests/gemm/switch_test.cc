#include <cstdlib>

#include "case.h"

namespace gemm_test {
namespace {

bool reference_is_asked_for() {
  return !POLYOPS_CUSTOM_GEMM || std::getenv("POLYOPS_CUSTOM_GEMM") != nullptr;
}

TEST(Switch, ShowsInTheReport) {
  const char* option =
      reference_is_asked_for() ? "matrix product: reference" : "matrix product: tuned";
  EXPECT_NE(std::string(polyops_report()).find(option), std::string::npos) << polyops_report();
}

TEST(Switch, OnlyTheTunedProductPacks) {
  Random random(1);
  const Context context = make_context(1, true);
  Case product(random, {kF32, kF32, kF32}, {4, 32, 8});
  product.options.b_key = 1;
  ASSERT_TRUE(product.passes(context.get()));
  EXPECT_EQ(polyops_context_cache_bytes(context.get()) == 0, reference_is_asked_for());
}

}  // namespace
}  // namespace gemm_test
