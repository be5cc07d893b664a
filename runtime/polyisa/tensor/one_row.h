// Recognises the commonest call in a few steps: every operand is a whole array of the same shape,
// or has no dimensions. It refuses nothing, since what it does not recognise gets the full checks.

#ifndef POLYISA_TENSOR_ONE_ROW_H_
#define POLYISA_TENSOR_ONE_ROW_H_

#include <dlpack/dlpack.h>
#include <polyisa/tensor/types.h>
#include <polyisa/tensor/variant.h>
#include <polyisa/tensor/view.h>
#include <stddef.h>
#include <stdint.h>

namespace polyisa::tensor {
namespace {

template <class A>
class OneRow {
 public:
  // For tensors whose types are a function's.
  bool read(const DLTensor* const* tensors) {
    return read_shapes(tensors) && read_data(tensors) && is_free_of_overlap(tensors);
  }

  Strip strips[A::kCount];
  size_t length;
  bool has_splat;

 private:
  // So few that no product or address below can overflow.
  static constexpr uint64_t kMostElements = (uint64_t{1} << (sizeof(void*) < 8 ? 26 : 31)) - 1;

  bool read_shapes(const DLTensor* const* tensors) {
    const DLTensor& out = *tensors[A::kFirstOutput];
    const int rank = out.ndim;
    if (rank < 1 || rank > kMaxDimensions) return false;
    size_t arrays = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < A::kCount; ++i) {
      const DLTensor& tensor = *tensors[i];
      if (tensor.ndim == 0 && i < A::kFirstOutput) continue;
      if (A::is_scalar(i) || tensor.ndim != rank || tensor.shape == nullptr) return false;
      arrays += i < A::kFirstScalar;
    }
    has_splat = arrays < A::kFirstScalar;

    uint64_t count = 1;
    for (int d = rank - 1; d >= 0; --d) {
      const auto extent = static_cast<uint64_t>(out.shape[d]);
#pragma GCC unroll 8
      for (size_t i = 0; i < A::kCount; ++i) {
        const DLTensor& tensor = *tensors[i];
        if (i < A::kFirstOutput && tensor.ndim == 0) continue;
        if (tensor.shape[d] != out.shape[d]) return false;
        if (tensor.strides != nullptr && static_cast<uint64_t>(tensor.strides[d]) != count &&
            extent != 1)
          return false;
      }
      count *= extent;
      if (((extent - 1) | count) > kMostElements) return false;
    }
    length = static_cast<size_t>(count);
    return arrays > 0;
  }

  bool read_data(const DLTensor* const* tensors) {
#pragma GCC unroll 8
    for (size_t i = 0; i < A::kCount; ++i) {
      const DLTensor& tensor = *tensors[i];
      const size_t size = size_of(type_of(tensor)), stride = tensor.ndim != 0 ? size : 0;
      uintptr_t first;
      if (device_of(tensor) != kDLCPU || tensor.data == nullptr ||
          __builtin_add_overflow(reinterpret_cast<uintptr_t>(tensor.data), tensor.byte_offset,
                                 &first) ||
          (first & (size - 1)) != 0 ||
          __builtin_add_overflow(first, stride != 0 ? length * size : size, &ends_[i])) {
        return false;
      }
      strips[i] = {reinterpret_cast<char*>(first), 0, static_cast<ptrdiff_t>(stride)};
    }
    return true;
  }

  // The loops read splats and scalars before they write, and may work in place.
  bool is_free_of_overlap(const DLTensor* const* tensors) const {
    for (size_t out = A::kFirstOutput; out < A::kCount; ++out) {
      const auto begin = reinterpret_cast<uintptr_t>(strips[out].data);
#pragma GCC unroll 8
      for (size_t i = 0; i < out; ++i) {
        const auto other = reinterpret_cast<uintptr_t>(strips[i].data);
        if (other >= ends_[out] || begin >= ends_[i] || strips[i].stride == 0) continue;
        if (i >= A::kFirstOutput || other != begin ||
            type_of(*tensors[i]) != type_of(*tensors[out]))
          return false;
      }
    }
    return true;
  }

  uintptr_t ends_[A::kCount];
};

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_ONE_ROW_H_
