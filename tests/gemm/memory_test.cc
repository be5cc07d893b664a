// What the products ask of malloc, and how they take a refusal.

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "case.h"

#if defined(__has_feature)
#define SANITISED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITISED (__SANITIZE_ADDRESS__ || __SANITIZE_THREAD__)
#endif

#if defined(__GLIBC__) && !SANITISED

namespace {
std::atomic<int> allocations{0};
std::atomic<bool> refusing{false};

bool granted() {
  ++allocations;
  return !refusing;
}
}  // namespace

extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);

void* malloc(size_t bytes) noexcept { return granted() ? __libc_malloc(bytes) : nullptr; }
void* calloc(size_t count, size_t size) noexcept {
  return granted() ? __libc_calloc(count, size) : nullptr;
}
void* realloc(void* old, size_t bytes) noexcept {
  return granted() ? __libc_realloc(old, bytes) : nullptr;
}
void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return granted() ? __libc_memalign(alignment, bytes) : nullptr;
}
int posix_memalign(void** result, size_t alignment, size_t bytes) noexcept {
  *result = aligned_alloc(alignment, bytes);
  return *result ? 0 : ENOMEM;
}
}

namespace gemm_test {
namespace {

constexpr Types kFloats{kF32, kF32, kF32};
constexpr Orders kPacked{Order::kColumns, Order::kColumns};

TEST(Memory, NothingIsAllocatedInTheSteadyState) {
  Random random(1);
  const Context context = make_context(2, true);
  Case floats(random, kFloats, {200, 300, 250}, kPacked);
  Case cached(random, {kI8, kU8, kU8}, {200, 300, 250});
  cached.options.b_key = 1;
  const auto allocations_in_a_round = [&] {
    const int before = allocations;
    const int errors = floats.run(context.get()) + floats.run() + cached.run(context.get());
    return errors == 0 ? allocations - before : -1;
  };
  EXPECT_GT(allocations_in_a_round(), 0);
  EXPECT_EQ(allocations_in_a_round(), 0);
  EXPECT_EQ(allocations_in_a_round(), 0);
}

TEST(Memory, NoScratchIsAnErrorWithCUntouched) {
  Random random(1);
  const Context context = make_context();
  Case product(random, kFloats, {200, 300, 250}, kPacked);
  product.c.fill(7);
  refusing = true;
  const int result = product.run(context.get());
  refusing = false;
  EXPECT_EQ(result, POLYOPS_ERROR_MEMORY);
  EXPECT_EQ(product.c.values(), std::vector<double>(size_t{200} * 300, 7));
  EXPECT_TRUE(product.passes(context.get()));
}

TEST(Memory, NoRoomForTheCacheIsNoError) {
  Random random(1);
  const Context context = make_context(1, true);
  Case product(random, kFloats, {20, 64, 150}, kPacked);
  // A bias, like a key, rules out the transposed product, so both calls need the same scratch.
  product.set_bias(std::vector<double>(64, 1));
  ASSERT_EQ(product.run(context.get()), 0);
  product.options.b_key = 1;
  product.c.fill(7);
  refusing = true;
  const int result = product.run(context.get());
  refusing = false;
  EXPECT_EQ(result, 0);
  EXPECT_TRUE(product.is_right());
  EXPECT_EQ(polyops_context_cache_bytes(context.get()), 0u);
}

}  // namespace
}  // namespace gemm_test

#else
TEST(Memory, IsCounted) { GTEST_SKIP() << "malloc cannot be replaced in this build"; }
#endif
