// Checks that need no NumPy, for emulators and sanitizers. As one of the library's own sources it
// sees the context's header, and it uses no C++ runtime.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <atomic>

#include "mixed_context.h"

namespace {

std::atomic<int> failures{0};

#define CHECK(condition) \
  ((condition) ? 0 : (++failures, printf("line %d: %s\n", __LINE__, #condition)))

struct Random {
  int64_t below(int64_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return static_cast<int64_t>(state >> 33) % bound;
  }
  uint64_t state;
};

// Three dimensions in any order, with gaps and reversals, in a block of exactly their span.
template <class T>
struct Array {
  Array(Random& random, const int64_t* extents, bool may_broadcast) {
    const int64_t first = random.below(2) ? 2 : random.below(3), turn = 1 + random.below(2);
    int64_t step = 1, start = 0, span = 1;
    for (int64_t i = 0, d = first; i < 3; ++i, d = (d + turn) % 3) {
      shape[d] = may_broadcast && random.below(3) == 0 ? 1 : extents[d];
      if (random.below(8) == 0) step *= 2;
      strides[d] = random.below(8) == 0 ? -step : step;
      if (strides[d] < 0) start += step * (shape[d] - 1);
      span += step * (shape[d] - 1);
      step *= shape[d];
    }
    memory = static_cast<T*>(malloc(static_cast<size_t>(span) * sizeof(T)));
    for (int64_t i = 0; i < span; ++i) memory[i] = static_cast<T>(random.below(1 << 30));
    tensor = {memory + start, {kDLCPU, 0}, 3, {kDLUInt, 8 * sizeof(T), 1}, shape, strides, 0};
  }
  Array(const Array&) = delete;
  ~Array() { free(memory); }

  T at(const int64_t* extents, int64_t index) const {
    int64_t offset = 0;
    for (int d = 0; d < 3; index /= extents[d++])
      offset += index % extents[d] % shape[d] * strides[d];
    return static_cast<T*>(tensor.data)[offset];
  }

  int64_t shape[3], strides[3];
  T* memory;
  DLTensor tensor;
};

// Some are large enough for threads.
int64_t draw_shape(Random& random, int64_t* shape) {
  const bool large = random.below(12) == 0;
  for (int d = 0; d < 3; ++d) shape[d] = (large ? 40 : 1) + random.below(random.below(2) ? 5 : 70);
  return shape[0] * shape[1] * shape[2];
}

template <class T>
void check_invert(mixed_context* context, Random& random) {
  int64_t shape[3], wrong = 0;
  const int64_t count = draw_shape(random, shape);
  Array<T> x(random, shape, false), out(random, shape, false);
  CHECK(mixed_invert(context, &x.tensor, &out.tensor) == MIXED_OK);
  for (int64_t i = 0; i < count; ++i) wrong += out.at(shape, i) != static_cast<T>(~x.at(shape, i));
  CHECK(wrong == 0);
}

void check_broadcast(mixed_context* context, Random& random) {
  int64_t shape[3], wrong = 0;
  const int64_t count = draw_shape(random, shape);
  Array<uint16_t> a(random, shape, true), b(random, shape, true), c(random, shape, false);
  Array<uint16_t> out(random, shape, false);
  CHECK(mixed_five_tensor(context, &a.tensor, &b.tensor, &c.tensor, &a.tensor, &b.tensor,
                          &out.tensor) == MIXED_OK);
  for (int64_t i = 0; i < count; ++i) {
    const unsigned x = a.at(shape, i), y = b.at(shape, i), z = c.at(shape, i);
    wrong += out.at(shape, i) != static_cast<uint16_t>((x + y) * z - (x ^ y));
  }
  CHECK(wrong == 0);
}

// Several callers share one context, and each has its own message and scratch memory.
void check_sharing(mixed_context* shared, size_t caller) {
  auto* mine = static_cast<size_t*>(mixed_context_scratch(nullptr, sizeof caller));
  *mine = caller;
  mixed_set_error(MIXED_ERROR_SHAPE, "%zu", caller);
  Random random{caller};
  for (int round = 0; round < 20; ++round) {
    check_invert<uint8_t>(shared, random);
    check_invert<uint16_t>(shared, random);
    check_invert<uint64_t>(shared, random);
    check_broadcast(shared, random);
  }
  CHECK(strtoul(mixed_last_error(), nullptr, 10) == caller && *mine == caller);
  mixed_context_release_scratch(nullptr, mine);
}

void check_threads(mixed_context* context) {
  CHECK(mixed_context_max_threads(context) == 1 && mixed_context_max_threads(nullptr) == 1);
  CHECK(mixed_context_set_max_threads(context, 0) == 0 && mixed_context_max_threads(context) >= 1);
  CHECK(mixed_context_set_max_threads(context, 3) == MIXED_OK);
  CHECK(mixed_context_set_max_threads(context, -1) == MIXED_ERROR_ARGUMENT);
  CHECK(mixed_context_set_max_threads(context, 4097) == MIXED_ERROR_ARGUMENT);
  CHECK(strstr(mixed_last_error(), "count is 4097; it must be from 1 to 4096") != nullptr);
  CHECK(mixed_context_set_max_threads(nullptr, 1) == MIXED_ERROR_ARGUMENT);
  CHECK(mixed_context_max_threads(context) == 3);

  std::atomic<int> arrived{0};  // This ends only if three threads really run.
  mixed_context_parallel_for(context, 3, 3, [&](size_t, int) {
    for (++arrived; arrived < 3;) continue;
  });

  float data[50 * 100];
  for (float& value : data) value = 1;
  mixed_double_rows(context, data, 50);
  for (float value : data) CHECK(value == 2);
}

void check_scratch(mixed_context* context) {
  void* block = mixed_context_scratch(context, 1000);
  CHECK(reinterpret_cast<uintptr_t>(memset(block, 1, 1000)) % 64 == 0);
  mixed_context_release_scratch(context, block);
  CHECK(mixed_context_scratch(context, 10) == block);
  mixed_context_release_scratch(context, block);
  CHECK(mixed_context_scratch(context, SIZE_MAX) == nullptr);
  mixed_context_release_scratch(context, nullptr);
  mixed_context_release_scratch(context, memset(mixed_context_scratch(context, 99999), 1, 99999));
}

// More blocks are lent at once than the library keeps.
void check_lent_scratch() {
  size_t* blocks[200];
  for (size_t i = 0; i < 200; ++i) {
    blocks[i] = static_cast<size_t*>(mixed_context_scratch(nullptr, sizeof i));
    *blocks[i] = i;
  }
  for (size_t i = 0; i < 200; ++i) {
    CHECK(*blocks[i] == i);
    mixed_context_release_scratch(nullptr, blocks[i]);
  }
}

void check_state() {
  const auto count_up = [](void* state) { ++*static_cast<int*>(state); };
  int first = 0, second = 0;
  mixed_context* context = mixed_context_create();
  CHECK(mixed_context_state(context) == nullptr && mixed_context_state(nullptr) == nullptr);
  mixed_context_set_state(context, &first, count_up);
  mixed_context_set_state(context, &second, count_up);
  CHECK(mixed_context_state(context) == &second && first == 1 && second == 0);
  mixed_context_destroy(context);
  mixed_context_destroy(nullptr);
  CHECK(first == 1 && second == 1);
}

void check_helpers() {
  mixed_bf16 values[12] = {0x3f80, 0, 0x4000};
  int64_t shape[] = {2, 3}, every_other[] = {6, 2}, strides[2];
  DLTensor dense{values, {kDLCPU, 0}, 2, {kDLBfloat, 16, 1}, shape, nullptr, 0}, even = dense;
  even.strides = every_other;
  DLTensor odd = even;
  odd.byte_offset = 2;
  CHECK(mixed_negate(nullptr, &even, &odd) == 0 && values[1] == 0xbf80 && values[3] == 0xc000);
  CHECK(!mixed_tensor_overlap(&even, &odd) && mixed_tensor_overlap(&dense, &odd));
  mixed_tensor_strides(&dense, strides);
  CHECK(strides[0] == 3 && strides[1] == 1);
  CHECK(strcmp(mixed_tensor_describe(&odd).text, "bf16 (2, 3)") == 0);
  every_other[0] = 4;
  CHECK(mixed_tensor_check("f", "x", &even, 0) == MIXED_OK);
  CHECK(mixed_tensor_check("f", "x", &even, 1) == MIXED_ERROR_OVERLAP);
  even.dtype.bits = 24;
  CHECK(mixed_tensor_check("f", "x", &even, 0) == MIXED_ERROR_TYPE);
  CHECK(mixed_tensor_check("f", "x", nullptr, 0) == MIXED_ERROR_ARGUMENT);
  CHECK(strcmp(mixed_last_error(), "f: x is NULL") == 0);
}

}  // namespace

// Returns the number of failures, and prints each.
extern "C" MIXED_API int mixed_self_check() {
  mixed_context *shared = mixed_context_create(), *callers = mixed_context_create();
  check_threads(shared);
  check_scratch(shared);
  check_scratch(nullptr);
  check_lent_scratch();
  check_state();
  check_helpers();
  mixed_context_set_max_threads(callers, 3);
  mixed_context_parallel_for(callers, 3, 3, [=](size_t i, int) { check_sharing(shared, i); });
  mixed_context_destroy(callers);
  mixed_context_destroy(shared);
  return failures;
}
