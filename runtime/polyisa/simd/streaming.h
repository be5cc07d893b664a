// Maps arrays that the last cache cannot hold.
//
// An ordinary store reads its cache line before it writes it, which wastes a quarter or more of the
// memory's bandwidth. A streaming store does not, but is far slower on what would stay in a cache.
// This is all kept out of the kernel itself, where it would cost every call a stack frame.

#ifndef POLYISA_SIMD_STREAMING_H_
#define POLYISA_SIMD_STREAMING_H_

#include <polyisa/simd/map.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// Shorter arrays are taken to be cached.
constexpr size_t kLong = size_t{1} << 16;
constexpr size_t kLineBytes = 64;

// One of a kernel's C arguments. A scalar has no size.
struct Array {
  uintptr_t address;
  size_t item_bytes;
  bool is_output;
};

template <class Argument>
POLYISA_INLINE Array array_of([[maybe_unused]] Argument argument) {
  if constexpr (std::is_pointer_v<Argument>) {
    return {reinterpret_cast<uintptr_t>(argument), sizeof(*argument),
            !std::is_const_v<std::remove_pointer_t<Argument>>};
  } else {
    return {};
  }
}

template <class Argument>
POLYISA_INLINE Argument advanced(Argument argument, [[maybe_unused]] size_t count) {
  if constexpr (std::is_pointer_v<Argument>) argument += count;
  return argument;
}

// The first element to stream, or n for none. The last array is an output.
__attribute__((noinline, cold)) inline size_t first_streamed(size_t n, const Array* arrays,
                                                             size_t count, size_t cache_bytes) {
  const Array& last = arrays[count - 1];
  const size_t first = -last.address % kLineBytes / last.item_bytes;
  size_t bytes = 0;
  for (size_t i = 0; i < count; ++i) {
    bytes += n * arrays[i].item_bytes;
    if (!arrays[i].is_output) continue;
    if ((arrays[i].address + first * arrays[i].item_bytes) % kLineBytes != 0) return n;
    for (size_t j = 0; j < i; ++j) {
      if (arrays[j].address == arrays[i].address) return n;  // Its lines are read in any case.
    }
  }
  return bytes > cache_bytes ? first : n;
}

template <class Outputs, class Results>
POLYISA_INLINE void put_streaming(Outputs outputs, size_t at, Results results) {
  stream(outputs.first + at, results.first);
  if constexpr (Outputs::kCount > 1) put_streaming(outputs.rest, at, results.rest);
}

}  // namespace detail

// Whether a kernel should hand this call to map_long.
POLYISA_INLINE bool is_long(size_t n) { return __builtin_expect(n > detail::kLong, false); }

// As map, where each output starts a cache line and n is a multiple of 64, but not 0.
template <class Functor, class Outputs, class... Operands>
POLYISA_INLINE void map_streaming(size_t n, Outputs outputs, Operands... operands) {
  size_t i = 0;
  do {
    detail::put_streaming(outputs, i, Functor{}(detail::fetch<Functor::kLanes>(operands, i)...));
    i += Functor::kLanes;
  } while (i != n);
}

// Shares a long call between a kernel and its twin that calls map_streaming. Both take the
// arguments and then a length, which for the kernel is never long.
// The arguments come first so that they stay in their registers, and so their types are given.
template <auto Hardware, class... Arguments>
__attribute__((noinline, cold)) void map_long(Scalar<Arguments>... arguments, size_t n,
                                              Scalar<void (*)(Arguments..., size_t)> kernel,
                                              Scalar<void (*)(Arguments..., size_t)> twin) {
  using namespace detail;
  const Array arrays[] = {array_of(arguments)...};
  const size_t first = first_streamed(n, arrays, sizeof...(Arguments), Hardware()->l3_bytes);
  for (size_t at = 0, count = 0; at < n; at += count) {
    const size_t left = (at < first ? first : n) - at;
    count = at == first ? left / 64 * 64 : left < kLong ? left : kLong;
    (at == first ? twin : kernel)(advanced(arguments, at)..., count);
  }
  finish_streaming();
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_STREAMING_H_
