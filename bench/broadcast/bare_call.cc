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

}  // namespace

void bare_add(const DLTensor* a, const DLTensor* b, const DLTensor* out, bool is_whole) {
  size_t count;
  const float *first = read(*a, count), *second = read(*b, count);
  float* sum = read(*out, count);
  polyops_add_f32(first, is_whole ? second : first, sum, count);
}
