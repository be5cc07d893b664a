#include "bare_call.h"

#include <polyops.h>

#include <cstring>

namespace {

template <class T>
void hold(T value) {
  asm volatile("" : : "r"(value));
}

__attribute__((always_inline)) inline float* read(const DLTensor& tensor, size_t& count) {
  uint32_t type;
  std::memcpy(&type, &tensor.dtype, sizeof type);
  hold(type);
  hold(tensor.device.device_type);
  count = 1;
  for (int d = 0; d < tensor.ndim; ++d) {
    count *= static_cast<size_t>(tensor.shape[d]);
    hold(tensor.strides[d]);
  }
  hold(count);
  return reinterpret_cast<float*>(static_cast<char*>(tensor.data) + tensor.byte_offset);
}

struct Span {
  uintptr_t begin, end;
};

#define REQUIRE(condition) \
  if (__builtin_expect(!(condition), false)) return false

// Whether it is a sound f32 tensor without gaps that broadcasts to `out`, which is checked first.
__attribute__((always_inline)) inline bool check(const DLTensor* tensor, const DLTensor* out,
                                                 Span& span) {
  constexpr DLDataType kFloat{kDLFloat, 32, 1};
  REQUIRE(tensor != nullptr && std::memcmp(&tensor->dtype, &kFloat, sizeof kFloat) == 0);
  const auto rank = static_cast<unsigned>(tensor->ndim);
  REQUIRE(tensor->device.device_type == kDLCPU && tensor->data != nullptr);
  REQUIRE(rank <= (tensor == out ? 32 : static_cast<unsigned>(out->ndim)));
  REQUIRE(rank == 0 || tensor->shape != nullptr);
  int64_t count = 1;
  for (size_t d = rank, whole = static_cast<unsigned>(out->ndim); d-- > 0;) {
    const int64_t extent = tensor->shape[d];
    REQUIRE(extent == out->shape[--whole] || extent == 1);
    REQUIRE(tensor->strides == nullptr || tensor->strides[d] == count || extent == 1);
    REQUIRE(!__builtin_mul_overflow(count, extent, &count) && count >> 60 == 0);
  }
  REQUIRE(!__builtin_add_overflow(reinterpret_cast<uintptr_t>(tensor->data), tensor->byte_offset,
                                  &span.begin));
  span.end = span.begin + static_cast<uintptr_t>(count) * sizeof(float);
  return span.begin % sizeof(float) == 0 && span.end > span.begin;
}

}  // namespace

bool checked_add(const DLTensor* a, const DLTensor* b, const DLTensor* out) {
  Span first, second, sum;
  REQUIRE(check(out, out, sum) && check(a, out, first) && check(b, out, second));
  REQUIRE(first.end <= sum.begin || sum.end <= first.begin);
  REQUIRE(second.end <= sum.begin || sum.end <= second.begin);
  const size_t bytes = sum.end - sum.begin;
  REQUIRE(first.end - first.begin == bytes);
  const uintptr_t addend = second.end - second.begin == bytes ? second.begin : first.begin;
  polyops_add_f32(reinterpret_cast<float*>(first.begin), reinterpret_cast<float*>(addend),
                  reinterpret_cast<float*>(sum.begin), bytes / sizeof(float));
  return true;
}

void bare_add(const DLTensor* a, const DLTensor* b, const DLTensor* out, bool is_whole) {
  size_t count;
  const float *first = read(*a, count), *second = read(*b, count);
  float* sum = read(*out, count);
  polyops_add_f32(first, is_whole ? second : first, sum, count);
}
