// Every variant of polyops' element-wise functions against the scalar reference.

#include <gtest/gtest.h>
#include <polyisa/testing/arena.h>
#include <polyops.h>

#include <tuple>

#include "simd/samples.h"

namespace {

using Kernel = void (*)(const void* a, const void* b, void* out, size_t n);
using Bytes = std::vector<unsigned char>;

constexpr unsigned char kPadding = 0x5a;
constexpr size_t kMargin = 128;

const char* const kFunctions[] = {"add_f16",
                                  "add_f32",
                                  "add_f64",
                                  "add_i32",
                                  "add_i64",
                                  "sub_f16",
                                  "sub_f32",
                                  "sub_f64",
                                  "sub_i32",
                                  "sub_i64",
                                  "sub_c64",
                                  "sub_c128",
                                  "mul_f16",
                                  "mul_f32",
                                  "mul_f64",
                                  "mul_u8",
                                  "mul_i32",
                                  "maximum_f16",
                                  "maximum_f32",
                                  "maximum_f64",
                                  "maximum_i32",
                                  "maximum_i64",
                                  "squared_difference_f16",
                                  "squared_difference_f32",
                                  "squared_difference_f64",
                                  "squared_difference_i32",
                                  "squared_difference_i64"};

const char* const kTargets[] = {
    "baseline",
#if defined(__x86_64__)
    "sse42",
    "avx2",
    "avx512",
#elif defined(__aarch64__)
    "dotprod",
#endif
};

// `bytes` at an offset from a 64-byte boundary, with padding on both sides.
class Buffer {
 public:
  Buffer(size_t bytes, size_t offset) : memory_(bytes + 3 * kMargin, kPadding), bytes_(bytes) {
    start_ = kMargin + (offset - reinterpret_cast<uintptr_t>(memory_.data())) % 64;
  }

  unsigned char* data() { return memory_.data() + start_; }

  bool padding_is_intact() const {
    const auto intact = [](auto from, auto to) {
      return std::count(from, to, kPadding) == to - from;
    };
    const unsigned char* first = memory_.data();
    return intact(first, first + start_) && intact(first + start_ + bytes_, first + memory_.size());
  }

 private:
  Bytes memory_;
  size_t bytes_;
  size_t start_;
};

enum class Place { kApart, kOverA, kOverB };

class Elementwise : public testing::TestWithParam<std::tuple<const char*, const char*>> {
 protected:
  void SetUp() override {
    const auto [function, target] = GetParam();
    ASSERT_NE(polyops_selected_target(function), nullptr);
    kernel_ = reinterpret_cast<Kernel>(polyops_variant(function, target));
    if (kernel_ == nullptr) GTEST_SKIP() << "this CPU cannot run " << target;

    // A complex difference is the difference of each part.
    const std::string name = function;
    const std::string type = name.substr(name.rfind('_') + 1);
    const std::string part = type == "c64" ? "f32" : type == "c128" ? "f64" : type;
    part_ = reference::Type(part);
    size_ = part_.size() * (part == type ? 1 : 2);
    given_ = &reference::samples(part);
    const auto expected = reference::operation(name.substr(0, name.rfind('_')), part_, part_);

    // What passes the reference here is the measure of every other length and place.
    right_.resize(given_->a.size());
    kernel_(given_->a.data(), given_->b.data(), right_.data(), right_.size() / size_);
    for (size_t i = 0; i < given_->count(); ++i) {
      const reference::Number a = given_->a_values[i], b = given_->b_values[i];
      ASSERT_PRED2(reference::same, part_.read(right_.data(), i), expected(a, b)) << a << ", " << b;
    }
  }

  // Runs on n elements, which repeat the samples from `first` on.
  void check(size_t n, size_t first, const size_t (&offsets)[3], Place place) {
    const size_t bytes = n * size_, start = first * size_;
    const size_t period = right_.size() - start;
    Buffer a(bytes, offsets[0]), b(bytes, offsets[1]), apart(bytes, offsets[2]);
    for (size_t i = 0; i < bytes; i += period) {
      std::memcpy(a.data() + i, &given_->a[start], std::min(period, bytes - i));
      std::memcpy(b.data() + i, &given_->b[start], std::min(period, bytes - i));
    }
    Buffer& out = place == Place::kApart ? apart : place == Place::kOverA ? a : b;
    kernel_(a.data(), b.data(), out.data(), n);
    for (size_t i = 0; i < bytes; i += period) {
      ASSERT_TRUE(same_values(out.data() + i, &right_[start], std::min(period, bytes - i)))
          << "n = " << n << ", place " << static_cast<int>(place) << ", offset " << offsets[2];
    }
    ASSERT_TRUE(a.padding_is_intact() && b.padding_is_intact() && apart.padding_is_intact()) << n;
  }

  bool same_values(const unsigned char* x, const unsigned char* y, size_t bytes) const {
    if (std::memcmp(x, y, bytes) == 0) return true;
    for (size_t i = 0; i < bytes / part_.size(); ++i) {
      const size_t at = i * part_.size();
      if (std::memcmp(x + at, y + at, part_.size()) == 0) continue;
      if (!reference::same(part_.read(x, i), part_.read(y, i))) return false;
    }
    return true;
  }

  Kernel kernel_ = nullptr;
  reference::Type part_{"u8"};
  size_t size_ = 0;
  const reference::Samples* given_ = nullptr;
  Bytes right_;
};

TEST_P(Elementwise, MatchesTheReferenceAtEveryLengthAndPlace) {
  kernel_(nullptr, nullptr, nullptr, 0);
  std::mt19937 random(1);
  const auto offset = [&] { return random() % 64 / part_.size() * part_.size(); };
  for (size_t n = 0; n <= 700 && !HasFatalFailure(); ++n) {
    for (const Place place : {Place::kApart, Place::kOverA, Place::kOverB}) {
      check(n, random() % 2000, {offset(), offset(), offset()}, place);
    }
  }
}

// Shuffled inputs are read ahead. Each array in turn ends at a guard page, at every lag.
TEST_P(Elementwise, ReadsNothingPastItsInputs) {
  using polyisa::testing::Arena;
  Arena arenas[3];
  std::mt19937 random(2);
  for (size_t trial = 0; trial < 600; ++trial) {
    const size_t n = (500 + random() % 500) / size_, bytes = n * size_;
    const Bytes* const contents[] = {&given_->a, &given_->b, &given_->a};
    for (size_t i = 0; i < 3; ++i) {
      const size_t step = trial % 2 == 0 ? 16 : part_.size();
      const size_t offset = i == trial % 3 ? Arena::kAgainstEnd : random() % 64 / step * step;
      arenas[i].place({contents[i]->data(), contents[i]->data() + bytes}, offset);
    }
    kernel_(arenas[0].data(), arenas[1].data(), arenas[2].data(), n);
    ASSERT_TRUE(same_values(arenas[2].data(), right_.data(), bytes)) << "trial " << trial;
    ASSERT_FALSE(arenas[2].find_overwritten_mark()) << "trial " << trial;
  }
}

// Long calls go in pieces.
TEST_P(Elementwise, MatchesTheReferenceOnLongArrays) {
  const size_t unit = part_.size();
  for (const Place place : {Place::kApart, Place::kOverB}) {
    check(150001, 3, {unit, 16, 48}, place);
    check(70001, 5, {16, 32, 48}, place);  // As from malloc, so that b is realigned.
  }
}

std::string name_of(const testing::TestParamInfo<Elementwise::ParamType>& info) {
  return std::string(std::get<0>(info.param)) + "_" + std::get<1>(info.param);
}

INSTANTIATE_TEST_SUITE_P(Polyops, Elementwise,
                         testing::Combine(testing::ValuesIn(kFunctions),
                                          testing::ValuesIn(kTargets)),
                         name_of);

}  // namespace
