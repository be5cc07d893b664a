#include "case.h"

namespace gemm_test {
namespace {

class Cache : public testing::Test {
 protected:
  void SetUp() override {
    if (!POLYOPS_CUSTOM_GEMM) GTEST_SKIP() << "the reference product packs nothing";
    product.a.fill(1);
  }

  // Breaks the promise of the key: a hit shows as the product with the contents seen before.
  bool is_hit(uint64_t key) {
    product.b.fill(++contents);
    product.options.b_key = key;
    EXPECT_EQ(product.run(context.get()), 0);
    return product.c.values()[0] != contents * 8;
  }

  size_t bytes() const { return polyops_context_cache_bytes(context.get()); }

  Random random{1};
  Context context = make_context(1, true);
  Case product{random, {kF32, kF32, kF32}, {2, 32, 8}};
  double contents = 0;
};

TEST_F(Cache, IsOffByDefault) {
  context = make_context();
  EXPECT_EQ(polyops_context_caching(context.get()), 0);
  EXPECT_FALSE(is_hit(1));
  EXPECT_FALSE(is_hit(1));
  EXPECT_EQ(bytes(), 0u);
}

TEST_F(Cache, GoesByKeyAndNotByAddress) {
  EXPECT_EQ(polyops_context_caching(context.get()), 1);
  EXPECT_FALSE(is_hit(0));
  EXPECT_FALSE(is_hit(0));
  EXPECT_FALSE(is_hit(1));
  EXPECT_FALSE(is_hit(2));
  EXPECT_TRUE(is_hit(1));
  Array elsewhere(kF32, {8, 32});
  product.b.tensor()->data = elsewhere.data<void>();
  EXPECT_TRUE(is_hit(2));
  EXPECT_EQ(product.c.values()[0], 4 * 8);
}

TEST_F(Cache, TellsTypesShapesAndStridesApart) {
  for (const Types& types : {Types{kF32, kF32, kF32}, Types{kF64, kF64, kF64},
                             Types{kU8, kI8, kI32}, Types{kU8, kU8, kI32}}) {
    for (const Sides& sides : {Sides{3, 32, 16}, Sides{3, 16, 32}}) {
      for (const Order order : {Order::kRows, Order::kColumns}) {
        const size_t before = bytes();
        Case other(random, types, sides, {Order::kRows, order});
        other.options.b_key = 1;
        ASSERT_TRUE(other.passes(context.get()));
        EXPECT_GT(bytes(), before) << other.describe();
      }
    }
  }
}

TEST_F(Cache, OneEntryServesEveryAAndEveryOption) {
  Array weights(kU8, {37, 70});
  weights.randomise(random);
  size_t first = 0;
  for (int64_t m = 1; m <= 20; ++m) {
    Case other(random, {m % 2 ? kU8 : kI8, kU8, m % 3 ? kI32 : kU8}, {m, 70, 37});
    other.b.assign(weights.values());
    other.draw_options(random);
    other.options.b_key = 1;
    ASSERT_TRUE(other.passes(context.get()));
    if (m == 1) first = bytes();
  }
  EXPECT_EQ(bytes(), first);
}

TEST_F(Cache, EvictsTheLeastRecentlyUsed) {
  for (const uint64_t key : {1, 2, 3}) EXPECT_FALSE(is_hit(key));
  const size_t budget = bytes();
  ASSERT_EQ(polyops_context_set_cache_budget(context.get(), budget), 0);
  EXPECT_TRUE(is_hit(1));
  EXPECT_FALSE(is_hit(4));
  EXPECT_EQ(bytes(), budget);
  for (const uint64_t key : {3, 1, 4}) EXPECT_TRUE(is_hit(key));
  EXPECT_FALSE(is_hit(2));

  ASSERT_EQ(polyops_context_set_cache_budget(context.get(), budget / 2), 0);
  EXPECT_EQ(bytes(), budget / 3);
  EXPECT_TRUE(is_hit(2));
}

TEST_F(Cache, LeavesOutWhatExceedsTheBudget) {
  EXPECT_FALSE(is_hit(1));
  ASSERT_EQ(polyops_context_set_cache_budget(context.get(), bytes()), 0);
  Case larger(random, {kF32, kF32, kF32}, {2, 64, 64});
  larger.options.b_key = 2;
  EXPECT_TRUE(larger.passes(context.get()));
  EXPECT_TRUE(is_hit(1));
}

TEST_F(Cache, HoldsManyEntries) {
  for (uint64_t key = 1; key <= 100; ++key) ASSERT_FALSE(is_hit(key << 40));
  for (uint64_t key = 1; key <= 100; ++key) ASSERT_TRUE(is_hit(key << 40));
}

TEST_F(Cache, IsEmptiedByClearingAndByTurningOff) {
  EXPECT_FALSE(is_hit(1));
  polyops_context_clear_caches(context.get());
  EXPECT_EQ(bytes(), 0u);
  EXPECT_FALSE(is_hit(1));
  EXPECT_TRUE(is_hit(1));
  ASSERT_EQ(polyops_context_set_caching(context.get(), 0), 0);
  EXPECT_EQ(bytes(), 0u);
  EXPECT_FALSE(is_hit(1));
}

TEST_F(Cache, NeedsAContext) {
  EXPECT_EQ(polyops_context_set_caching(nullptr, 1), POLYOPS_ERROR_ARGUMENT);
  EXPECT_STREQ(polyops_last_error(), "polyops_context_set_caching: context is NULL");
  EXPECT_EQ(polyops_context_set_cache_budget(nullptr, 1), POLYOPS_ERROR_ARGUMENT);
  EXPECT_EQ(polyops_context_caching(nullptr), 0);
  polyops_context_clear_caches(nullptr);
  EXPECT_EQ(polyops_context_cache_bytes(nullptr), 0u);
}

}  // namespace
}  // namespace gemm_test
