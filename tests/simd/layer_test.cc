#include <gtest/gtest.h>
#include <layer.h>

#include "check.h"

namespace {

class VectorLayer : public testing::TestWithParam<const char*> {};

TEST_P(VectorLayer, EveryOperationMatchesTheReference) {
  void* const variant = layer_variant("operations", GetParam());
  if (variant == nullptr) GTEST_SKIP() << "this CPU cannot run " << GetParam();
  const reference::Verdict verdict = reference::check_variant(variant);
  EXPECT_GT(verdict.operations, 500u);
  EXPECT_EQ(verdict.mistakes, "");
}

const char* const kTargets[] = {
    "baseline",
#if defined(__x86_64__)
    "sse42",    "avx", "avx2", "avx512",
#elif defined(__aarch64__)
    "dotprod",
#endif
};

INSTANTIATE_TEST_SUITE_P(Targets, VectorLayer, testing::ValuesIn(kTargets),
                         [](const auto& info) { return std::string(info.param); });

}  // namespace
