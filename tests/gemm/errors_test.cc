#include <cmath>
#include <functional>

#include "case.h"

namespace gemm_test {
namespace {

testing::AssertionResult is_error(int actual, int expected, const std::string& words) {
  const std::string message = polyops_last_error();
  if (actual == expected && message.find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "code " << actual << ": " << message;
}

// Spoils a good product, which must then be refused with c untouched.
testing::AssertionResult is_refused(const Types& types, int code, const std::string& words,
                                    const std::function<void(Case&)>& spoil,
                                    const Batches& batches = {{2}, {2}},
                                    const Orders& orders = {}) {
  Random random(1);
  Case product(random, types, {3, 5, 4}, orders, batches);
  product.run();  // The shortest ways open once a product has run.
  product.c.fill(7);
  const std::vector<double> before = product.c.values();
  const DLDataType c_type = types.c;
  spoil(product);
  const int result = product.run();
  product.c.tensor()->dtype = c_type;
  if (product.c.values() != before) {
    return testing::AssertionFailure() << "c was written";
  }
  return is_error(result, code, words);
}

constexpr Types kFloats{kF32, kF32, kF32}, kBytes{kU8, kI8, kU8};

TEST(MatmulErrors, Shapes) {
  const auto refused = [](const char* words, const std::function<void(Case&)>& spoil) {
    return is_refused(kFloats, POLYOPS_ERROR_SHAPE, words, spoil);
  };
  EXPECT_TRUE(refused("columns of a", [](Case& p) { p.a.tensor()->shape[2] = 3; }));
  EXPECT_TRUE(refused("rows of a", [](Case& p) { p.a.tensor()->shape[1] = 2; }));
  EXPECT_TRUE(refused("b is f32 (2, 4, 4)", [](Case& p) { p.b.tensor()->shape[2] = 4; }));
  EXPECT_TRUE(refused("do not broadcast", [](Case& p) { p.b.tensor()->shape[0] = 0; }));
  EXPECT_TRUE(refused("batch of a and b",
                      [](Case& p) { p.a.tensor()->shape[0] = p.b.tensor()->shape[0] = 1; }));
  EXPECT_TRUE(refused("two or more", [](Case& p) { p.a.tensor()->ndim = 1; }));
  EXPECT_TRUE(refused("as many as the longer", [](Case& p) { p.c.tensor()->ndim = 2; }));
}

TEST(MatmulErrors, Types) {
  for (const Types& types :
       {Types{kF32, kF64, kF32}, Types{kF64, kF64, kF32}, Types{kI8, kI8, kF32},
        Types{kF32, kF32, kI32}, Types{kI32, kI32, kI32}}) {
    EXPECT_TRUE(is_refused(types, POLYOPS_ERROR_TYPE, "types must be", [](Case&) {}));
  }
  EXPECT_TRUE(is_refused({kI8, kI8, kI32}, POLYOPS_ERROR_TYPE, "c is u32",
                         [](Case& p) { p.c.tensor()->dtype.code = kDLUInt; }));
}

TEST(MatmulErrors, Tensors) {
  EXPECT_TRUE(is_error(polyops_matmul(nullptr, nullptr, nullptr, nullptr, nullptr),
                       POLYOPS_ERROR_ARGUMENT, "polyops_matmul: a"));
  EXPECT_TRUE(is_refused(kFloats, POLYOPS_ERROR_ARGUMENT, "polyops_matmul: b",
                         [](Case& p) { p.b.tensor()->data = nullptr; }));
  EXPECT_TRUE(is_refused(kFloats, POLYOPS_ERROR_DEVICE, "polyops_matmul: a",
                         [](Case& p) { p.a.tensor()->device.device_type = kDLCUDA; }));
  int64_t repeating[] = {15, 0, 1};
  EXPECT_TRUE(is_refused(kFloats, POLYOPS_ERROR_OVERLAP, "polyops_matmul: c",
                         [&](Case& p) { p.c.tensor()->strides = repeating; }));
}

// As from an mmap that failed. Plain matrices and batches have different checks.
TEST(MatmulErrors, DataAtTheEndOfTheAddressSpace) {
  for (const Batches& batches : {Batches{}, Batches{{2}, {2}}}) {
    for (const Types& types : {kBytes, kFloats}) {
      const auto spoil = [](Case& p) {
        p.a.tensor()->data =
            reinterpret_cast<void*>(intptr_t{-4});  // NOLINT(performance-no-int-to-ptr)
        p.a.tensor()->byte_offset = 0;
      };
      EXPECT_TRUE(is_refused(types, POLYOPS_ERROR_OVERFLOW, "polyops_matmul: a", spoil, batches));
    }
  }
}

TEST(MatmulErrors, Options) {
  const auto refused = [](const Types& types, const char* words,
                          const std::function<void(Case&)>& spoil) {
    return is_refused(types, POLYOPS_ERROR_ARGUMENT, words, spoil);
  };
  EXPECT_TRUE(refused(kFloats, "integers only", [](Case& p) { p.options.b_zero_point = 1; }));
  EXPECT_TRUE(refused(kFloats, "integers only", [](Case& p) { p.set_scales({1}, {0}); }));
  EXPECT_TRUE(refused(kFloats, "bias is not aligned",
                      [](Case& p) { p.options.bias = p.a.data<char>() + 1; }));
  EXPECT_TRUE(refused(kBytes, "needs a multiplier", [](Case& p) { p.options.exponent = nullptr; }));
  EXPECT_TRUE(refused(kBytes, "exponent[0] is -32", [](Case& p) { p.set_scales({1}, {-32}); }));
  EXPECT_TRUE(refused(kBytes, "exponent[4] is 8", [](Case& p) {
    p.set_scales({1, 1, 1, 1, 1}, {0, -31, 7, 0, 8});
  }));
  EXPECT_TRUE(refused(kBytes, "a_zero_point is -1", [](Case& p) { p.options.a_zero_point = -1; }));
  EXPECT_TRUE(
      refused(kBytes, "b_zero_point is 128", [](Case& p) { p.options.b_zero_point = 128; }));
  EXPECT_TRUE(
      refused(kBytes, "c_zero_point is 256", [](Case& p) { p.options.c_zero_point = 256; }));
  const auto clamp = [](double low, double high) {
    return [=](Case& p) {
      p.options.clamp = 1;
      p.options.clamp_min = low;
      p.options.clamp_max = high;
    };
  };
  EXPECT_TRUE(refused(kFloats, "no value lies", clamp(2, 1)));
  EXPECT_TRUE(refused(kFloats, "no value lies", clamp(std::nan(""), 1)));
  EXPECT_TRUE(refused(kBytes, "no value lies", clamp(0.25, 0.75)));
}

TEST(MatmulErrors, Overlap) {
  const auto refused = [](const Types& types, const char* words,
                          const std::function<void(Case&)>& spoil) {
    return is_refused(types, POLYOPS_ERROR_OVERLAP, words, spoil);
  };
  EXPECT_TRUE(
      refused(kFloats, "c overlaps a", [](Case& p) { p.a.tensor()->data = p.c.data<void>(); }));
  EXPECT_TRUE(
      refused(kFloats, "c overlaps b", [](Case& p) { p.b.tensor()->data = p.c.data<void>(); }));
  EXPECT_TRUE(
      refused(kFloats, "c overlaps bias", [](Case& p) { p.options.bias = p.c.data<void>(); }));
}

// Two dimensions take short ways of their own, which must let nothing through.
TEST(MatmulErrors, PlainMatrices) {
  int64_t repeating[] = {0, 1};
  constexpr Types kTypes[] = {kFloats, {kF64, kF64, kF64}, kBytes};
  constexpr Orders kOrders[] = {{}, {Order::kColumns}, {Order::kRows, Order::kColumns}};
  for (int trial = 0; trial < 9; ++trial) {
    const Types& types = kTypes[trial % 3];
    const auto refused = [&](int code, const char* words, const std::function<void(Case&)>& spoil) {
      return is_refused(types, code, words, spoil, {}, kOrders[trial / 3]);
    };
    constexpr int kShape = POLYOPS_ERROR_SHAPE, kOverlap = POLYOPS_ERROR_OVERLAP;
    EXPECT_TRUE(refused(kShape, "columns of a", [](Case& p) { p.b.tensor()->shape[0] = 3; }));
    EXPECT_TRUE(refused(kShape, "rows of a", [](Case& p) { p.a.tensor()->shape[0] = 2; }));
    EXPECT_TRUE(refused(kShape, "columns of b", [](Case& p) { p.b.tensor()->shape[1] = 4; }));
    EXPECT_TRUE(refused(kOverlap, ": c", [&](Case& p) { p.c.tensor()->strides = repeating; }));
    EXPECT_TRUE(
        refused(POLYOPS_ERROR_ARGUMENT, "zero", [](Case& p) { p.options.c_zero_point = -1; }));
    for (Array Case::*input : {&Case::a, &Case::b}) {
      const auto of = [input](Case& p) { return (p.*input).tensor(); };
      const char* name = input == &Case::a ? ": a" : ": b";
      EXPECT_TRUE(refused(POLYOPS_ERROR_ARGUMENT, name, [&](Case& p) { of(p)->data = nullptr; }));
      EXPECT_TRUE(refused(POLYOPS_ERROR_ARGUMENT, name, [&](Case& p) { of(p)->shape = nullptr; }));
      EXPECT_TRUE(refused(POLYOPS_ERROR_DEVICE, name,
                          [&](Case& p) { of(p)->device.device_type = kDLCUDA; }));
      EXPECT_TRUE(refused(POLYOPS_ERROR_TYPE, "", [&](Case& p) { of(p)->dtype.lanes = 2; }));
      EXPECT_TRUE(refused(kOverlap, "c overlaps", [&](Case& p) {
        of(p)->data = p.c.data<char>() + 14 * types.c.bits / 8;
        of(p)->byte_offset = 0;
      }));
      if (types.a.bits == 8) continue;
      EXPECT_TRUE(
          refused(POLYOPS_ERROR_ARGUMENT, "aligned", [&](Case& p) { ++of(p)->byte_offset; }));
      EXPECT_TRUE(refused(POLYOPS_ERROR_ARGUMENT, "aligned",
                          [&](Case& p) { of(p)->data = static_cast<char*>(of(p)->data) - 1; }));
    }
  }
}

TEST(SgemmErrors, Arguments) {
  std::vector<float> a(64, 1), b(64, 1), c(64, 7);
  const auto refused = [&](int trans_a, int trans_b, size_t lda, size_t ldb, size_t ldc,
                           const char* words, int code = POLYOPS_ERROR_ARGUMENT) {
    return is_error(
        polyops_sgemm(trans_a, trans_b, 2, 3, 4, 1, a.data(), lda, b.data(), ldb, 0, c.data(), ldc),
        code, words);
  };
  EXPECT_TRUE(refused(0, 0, 3, 3, 3, "lda is 3, but must be at least 4"));
  EXPECT_TRUE(refused(1, 0, 1, 3, 3, "lda is 1, but must be at least 2"));
  EXPECT_TRUE(refused(0, 0, 4, 2, 3, "ldb is 2, but must be at least 3"));
  EXPECT_TRUE(refused(0, 1, 4, 3, 3, "ldb is 3, but must be at least 4"));
  EXPECT_TRUE(refused(0, 0, 4, 3, 2, "ldc is 2, but must be at least 3"));
  EXPECT_TRUE(refused(111, 0, 4, 3, 3, "trans_a is 111"));
  EXPECT_TRUE(refused(0, -1, 4, 4, 3, "trans_b is -1"));
  EXPECT_TRUE(refused(0, 0, SIZE_MAX, 3, 3, "a is beyond", POLYOPS_ERROR_OVERFLOW));
  EXPECT_TRUE(refused(0, 0, 4, 3, SIZE_MAX / 4, "c is beyond", POLYOPS_ERROR_OVERFLOW));
  EXPECT_TRUE(is_error(polyops_sgemm(0, 0, 2, 2, 2, 1, nullptr, 2, b.data(), 2, 0, c.data(), 2),
                       POLYOPS_ERROR_ARGUMENT, "a is NULL"));
  EXPECT_TRUE(is_error(polyops_sgemm(0, 0, 2, 2, 2, 1, a.data(), 2, nullptr, 2, 0, c.data(), 2),
                       POLYOPS_ERROR_ARGUMENT, "b is NULL"));
  EXPECT_TRUE(is_error(polyops_sgemm(0, 0, 2, 2, 2, 1, a.data(), 2, b.data(), 2, 0, nullptr, 2),
                       POLYOPS_ERROR_ARGUMENT, "c is NULL"));
  EXPECT_EQ(c, std::vector<float>(64, 7));
}

TEST(SgemmErrors, Overlap) {
  constexpr size_t kSides[] = {2, 12, 40};
  for (int trial = 0; trial < 12; ++trial) {
    const size_t n = kSides[trial % 3];
    const int trans_a = trial / 3 % 2, trans_b = trial / 6;
    std::vector<float> other(n * n, 1), shared(2 * n * n, 7);
    float *first = shared.data(), *last = first + n * n - 1;
    EXPECT_TRUE(
        is_error(polyops_sgemm(trans_a, trans_b, n, n, n, 1, first, n, other.data(), n, 0, last, n),
                 POLYOPS_ERROR_OVERLAP, "c overlaps a"));
    EXPECT_TRUE(
        is_error(polyops_sgemm(trans_a, trans_b, n, n, n, 1, other.data(), n, last, n, 0, first, n),
                 POLYOPS_ERROR_OVERLAP, "c overlaps b"));
    EXPECT_EQ(shared, std::vector<float>(2 * n * n, 7));
    EXPECT_EQ(polyops_sgemm(trans_a, trans_b, n, n, n, 1, first, n, first, n, 0, last + 1, n), 0);
  }
}

}  // namespace
}  // namespace gemm_test
