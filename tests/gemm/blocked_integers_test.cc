// Paths of the blocked product of integers that random operands seldom reach.

#include "case.h"

namespace gemm_test {
namespace {

class BlockedIntegers : public OnTarget {};
INSTANTIATE_ON_TARGET(BlockedIntegers, "gemm_i8");

// The middle of a byte's range.
double centre(DLDataType type) { return type.code == kDLUInt ? 128 : 0; }

TEST_P(BlockedIntegers, SevenBitWeights) {
  const Context context = make_context(2, true);
  for (int trial = 1; trial <= (is_quick() ? 10 : 400); ++trial) {
    const Types types{draw_byte(random), draw_byte(random),
                      random.one_in(2) ? kI32 : draw_byte(random)};
    const Sides sides{random.between(1, 70), random.between(1, 150), random.between(1, 200)};
    Case product(random, types, sides, {draw_order(random), draw_order(random), draw_order(random)},
                 random.one_in(4) ? Batches{{}, {2}} : Batches{});
    std::vector<double> weights = product.b.values();
    for (double& weight : weights) {
      weight = centre(types.b) + static_cast<double>(random.between(-64, 64));
    }
    product.b.assign(weights);
    product.draw_options(random);
    if (random.one_in(2)) product.options.b_key = trial;
    ASSERT_TRUE(product.passes(context.get()));
    ASSERT_TRUE(product.passes(context.get())) << "from the cache";
  }
}

// Whole steps are transposed as words, and the terms that are left as bytes.
TEST_P(BlockedIntegers, ContiguousColumnsOfB) {
  for (int64_t k = 12; k <= 140; k += is_quick() ? 25 : 1) {
    const Types types{draw_byte(random), draw_byte(random), kI32};
    Case product(random, types, {random.between(2, 34), random.between(1, 100), k},
                 {Order::kRows, random.one_in(2) ? Order::kColumns : Order::kPaddedColumns});
    product.draw_options(random);
    ASSERT_TRUE(product.passes());
  }
}

TEST_P(BlockedIntegers, CachedWeightsSkipTheirBroadcastAxes) {
  const Context context = make_context(1, true);
  Case product(random, {kU8, kI8, kI32}, {5, 20, 9}, {}, {{2, 3, 1, 2}, {2, 1, 3, 1}});
  product.options.b_key = 1;
  ASSERT_TRUE(product.passes(context.get()));
}

// On AVX2 these take Winograd's inner product, whose terms are greatest at the ends of the range.
TEST_P(BlockedIntegers, EightBitWeightsWithLongSides) {
  const Context context = make_context(2, true);
  for (int trial = 1; trial <= (is_quick() ? 3 : 150); ++trial) {
    const Types types{draw_byte(random), draw_byte(random),
                      random.one_in(2) ? kI32 : draw_byte(random)};
    const Sides sides{random.between(40, 130), random.between(70, 200),
                      random.between(80, trial % 25 == 0 ? 3000 : 200)};
    Case product(random, types, sides, {draw_order(random), draw_order(random), draw_order(random)},
                 random.one_in(8) ? Batches{{}, {2}} : Batches{});
    if (random.one_in(4)) {
      product.a.fill(centre(types.a) + (random.one_in(2) ? 127 : -128));
      product.b.fill(centre(types.b) + (random.one_in(2) ? 127 : -128));
    }
    product.draw_options(random);
    if (random.one_in(2)) product.options.b_key = trial;
    ASSERT_TRUE(product.passes(context.get()));
    ASSERT_TRUE(product.passes(context.get())) << "from the cache";
  }
}

// With its neighbour, one weight beyond 64 saturates a 16-bit sum, wherever it is.
TEST_P(BlockedIntegers, OneWeightBeyondSevenBits) {
  const Context context = make_context(1, true);
  for (int trial = 1; trial <= (is_quick() ? 10 : 400); ++trial) {
    const Types types{draw_byte(random), draw_byte(random), kI32};
    const Sides sides{random.between(2, 20), random.between(1, 170), random.between(2, 170)};
    Case product(random, types, sides, {Order::kRows, draw_order(random)},
                 random.one_in(2) ? Batches{{}, {2}} : Batches{});
    product.a.fill(centre(types.a) + 127);
    const double sign = random.one_in(2) ? 1 : -1;
    std::vector<double> weights(product.b.values().size(), centre(types.b) + sign * 64);
    const auto last = static_cast<int64_t>(weights.size()) - 1;
    if (!random.one_in(8)) weights[random.one_in(4) ? last : random.between(0, last)] += sign;
    product.b.assign(weights);
    if (random.one_in(2)) product.options.b_key = trial;
    ASSERT_TRUE(product.passes(context.get()));
  }
}

// Such weights must not cancel each other in the search, however they repeat.
TEST_P(BlockedIntegers, RegularWeightsBeyondSevenBits) {
  for (size_t period = 1; period <= 32; period *= 2) {
    Case product(random, {kU8, kI8, kI32}, {16, 64, 8});
    product.a.fill(255);
    std::vector<double> weights(product.b.values().size(), 0);
    for (size_t i = period - 1; i < weights.size(); i += period) weights[i] = -128;
    product.b.assign(weights);
    ASSERT_TRUE(product.passes()) << "period " << period;
  }
}

}  // namespace
}  // namespace gemm_test
