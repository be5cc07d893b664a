#include "array.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <stdexcept>

#if defined(_WIN32)
#include <windows.h>
#else
#include <sys/mman.h>
#endif

namespace gemm_test {
namespace {

constexpr size_t kGuard = 65536;  // A whole number of pages on every system.
constexpr char kFiller = '\xff';

// QEMU reads a whole vector for some scalar instructions, so the matrix asks for room there.
size_t slack() {
  const char* bytes = std::getenv("POLYISA_TEST_SLACK");
  return bytes ? std::strtoul(bytes, nullptr, 10) : 0;
}

char* map_guarded(size_t bytes) {
#if defined(_WIN32)
  auto* start = static_cast<char*>(VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_NOACCESS));
  const bool done =
      start && VirtualAlloc(start + kGuard, bytes - 2 * kGuard, MEM_COMMIT, PAGE_READWRITE);
#else
  auto* start = static_cast<char*>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));
  const bool done = start != MAP_FAILED &&
                    mprotect(start + kGuard, bytes - 2 * kGuard, PROT_READ | PROT_WRITE) == 0;
#endif
  if (!done) throw std::runtime_error("cannot map memory for a test");
  return start;
}

template <class Visit>
void with_type(DLDataType type, Visit visit) {
  if (type.code == kDLFloat) return type.bits == 32 ? visit(float{}) : visit(double{});
  if (type.bits == 32) return visit(int32_t{});
  return type.code == kDLInt ? visit(int8_t{}) : visit(uint8_t{});
}

std::string text_of(const Dims& dims) {
  std::string text;
  for (const int64_t dim : dims) text += (text.empty() ? "" : ", ") + std::to_string(dim);
  return "(" + text + ")";
}

}  // namespace

Dims strides_for(const Dims& shape, Order order, Random& random) {
  std::vector<size_t> inner_first(shape.size());
  std::iota(inner_first.rbegin(), inner_first.rend(), 0);
  const bool scattered = order == Order::kScattered;
  if (order == Order::kColumns || order == Order::kPaddedColumns) {
    std::swap(inner_first[0], inner_first[1]);
  }
  for (size_t i = 1; scattered && i < shape.size(); ++i) {
    std::swap(inner_first[i], inner_first[random.between(0, static_cast<int64_t>(i))]);
  }
  Dims strides(shape.size());
  int64_t next = scattered ? random.between(1, 2) : 1;
  for (const size_t axis : inner_first) {
    strides[axis] = scattered && random.one_in(3) ? -next : next;
    next *= std::max<int64_t>(shape[axis], 1);
    if (order != Order::kRows && order != Order::kColumns) next += random.between(0, 5);
  }
  return strides;
}

Array::Array(DLDataType type, Dims shape, Dims strides, bool guard_start)
    : shape_(std::move(shape)), strides_(std::move(strides)), offsets_{0} {
  const bool has_strides = !strides_.empty();
  if (!has_strides) {
    Random unused(0);
    strides_ = strides_for(shape_, Order::kRows, unused);
  }
  const int64_t size = type.bits / 8;
  for (size_t axis = 0; axis < shape_.size(); ++axis) {
    std::vector<int64_t> longer;
    longer.reserve(offsets_.size() * shape_[axis]);
    for (const int64_t offset : offsets_) {
      for (int64_t i = 0; i < shape_[axis]; ++i)
        longer.push_back(offset + i * strides_[axis] * size);
    }
    offsets_.swap(longer);
  }
  const auto [lowest, highest] = std::minmax_element(offsets_.begin(), offsets_.end());
  bytes_ = offsets_.empty() ? 0 : *highest - *lowest + size;
  mapping_bytes_ = ((bytes_ + slack()) / kGuard + 3) * kGuard;
  mapping_ = map_guarded(mapping_bytes_);
  begin_ = guard_start ? mapping_ + kGuard : mapping_ + mapping_bytes_ - kGuard - slack() - bytes_;
  origin_ = begin_ - (offsets_.empty() ? 0 : *lowest);
  std::memset(begin_, kFiller, bytes_);
  tensor_ = {begin_,
             {kDLCPU, 0},
             static_cast<int>(shape_.size()),
             type,
             shape_.data(),
             has_strides ? strides_.data() : nullptr,
             static_cast<uint64_t>(origin_ - begin_)};
}

Array::~Array() {
#if defined(_WIN32)
  VirtualFree(mapping_, 0, MEM_RELEASE);
#else
  munmap(mapping_, mapping_bytes_);
#endif
}

std::vector<double> Array::values() const {
  std::vector<double> values(offsets_.size());
  with_type(type(), [&](auto zero) {
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = *reinterpret_cast<decltype(zero)*>(origin_ + offsets_[i]);
    }
  });
  return values;
}

void Array::assign(const std::vector<double>& values) {
  with_type(type(), [&](auto zero) {
    using T = decltype(zero);
    for (size_t i = 0; i < offsets_.size(); ++i) {
      *reinterpret_cast<T*>(origin_ + offsets_[i]) = static_cast<T>(values.at(i));
    }
  });
}

void Array::randomise(Random& random) {
  auto state = static_cast<uint32_t>(random.between(0, UINT32_MAX));
  with_type(type(), [&](auto zero) {
    using T = decltype(zero);
    for (const int64_t offset : offsets_) {
      state = state * 1664525 + 1013904223;
      T& element = *reinterpret_cast<T*>(origin_ + offset);
      if constexpr (std::is_floating_point_v<T>) {
        element = static_cast<T>(static_cast<int32_t>(state) * 0x1p-31);
      } else {
        element = static_cast<T>(static_cast<int32_t>(state) >> (sizeof(T) == 1 ? 24 : 16));
      }
    }
  });
}

bool Array::gaps_are_untouched() const {
  std::string bytes(begin_, bytes_);
  const size_t size = type().bits / 8;
  if (bytes_ == offsets_.size() * size) return true;
  for (const int64_t offset : offsets_)
    std::memset(&bytes[origin_ - begin_ + offset], kFiller, size);
  return bytes.find_first_not_of(kFiller) == std::string::npos;
}

std::string Array::describe() const {
  const char* kind = type().code == kDLFloat ? "f" : type().code == kDLInt ? "i" : "u";
  return kind + std::to_string(type().bits) + " " + text_of(shape_) + " by " + text_of(strides_);
}

}  // namespace gemm_test
