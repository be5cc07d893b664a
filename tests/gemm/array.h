// Strided tensors in guarded memory.

#ifndef POLYISA_TESTS_GEMM_ARRAY_H_
#define POLYISA_TESTS_GEMM_ARRAY_H_

#include <polyops.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace gemm_test {

using Dims = std::vector<int64_t>;

constexpr DLDataType kF32{kDLFloat, 32, 1}, kF64{kDLFloat, 64, 1};
constexpr DLDataType kI8{kDLInt, 8, 1}, kU8{kDLUInt, 8, 1}, kI32{kDLInt, 32, 1};

// The same numbers with every standard library.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % static_cast<uint64_t>(high - low + 1));
  }
  bool one_in(int count) { return between(1, count) == 1; }

 private:
  std::mt19937_64 engine_;
};

enum class Order {
  kRows,     // Dense and row-major.
  kColumns,  // The same, with the last two dimensions exchanged.
  kPaddedRows,
  kPaddedColumns,
  kScattered,  // Any order, with gaps and reversals.
};
Dims strides_for(const Dims& shape, Order order, Random& random);

// Its last byte, or its first, lies against a page that faults. Gaps hold bytes that read as NaN.
class Array {
 public:
  Array(DLDataType type, Dims shape, Dims strides = {}, bool guard_start = false);
  Array(const Array&) = delete;
  ~Array();

  DLTensor* tensor() { return &tensor_; }
  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(origin_);
  }
  const Dims& shape() const { return shape_; }
  const Dims& strides() const { return strides_; }
  DLDataType type() const { return tensor_.dtype; }

  // Elements in row-major order. A double holds each of the types exactly.
  std::vector<double> values() const;
  void assign(const std::vector<double>& values);
  void fill(double value) { assign(std::vector<double>(offsets_.size(), value)); }
  void randomise(Random& random);

  bool gaps_are_untouched() const;
  std::string describe() const;

 private:
  Dims shape_, strides_;
  std::vector<int64_t> offsets_;  // Of each element, in bytes.
  DLTensor tensor_{};
  char *mapping_, *begin_, *origin_;
  size_t mapping_bytes_, bytes_;
};

}  // namespace gemm_test

#endif  // POLYISA_TESTS_GEMM_ARRAY_H_
