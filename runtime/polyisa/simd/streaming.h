// Runs a kernel on arrays that the last cache cannot hold.
//
// An ordinary store reads its cache line before it writes it, which wastes a quarter or more of the
// memory's bandwidth. A streaming store does not, but is far slower on what would stay in a cache.
// The kernel writes a piece at a time to a small buffer, which is streamed out from there. So no
// kernel needs a second loop, and memory is slow enough to hide the copy.

#ifndef POLYISA_SIMD_STREAMING_H_
#define POLYISA_SIMD_STREAMING_H_

#include <polyisa/line_aligned.h>
#include <polyisa/simd/memory.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// Shorter arrays are taken to be cached.
constexpr size_t kLong = size_t{1} << 16;
// Of the widest array. Pieces are short so that reads and writes overlap.
constexpr size_t kPieceBytes = 1024;
constexpr size_t kPrefetchBytes = 4096;

// One of a kernel's C arguments. A scalar has no size.
struct Array {
  uintptr_t address;
  size_t item_bytes;
  bool is_output;
};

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

// What an argument passes for the piece that starts at an element, and does for each of its lines
// afterwards. This one is a scalar.
template <class T>
struct Argument {
  static constexpr size_t kItemBytes = 0;
  T value;

  POLYISA_INLINE Array array() const { return {}; }
  POLYISA_INLINE T passed(size_t /*at*/, bool /*streams*/) const { return value; }
  POLYISA_INLINE void move_line(size_t /*at*/, size_t /*byte*/) const {}
};

template <class T>
struct Argument<const T*> {
  static constexpr size_t kItemBytes = sizeof(T);
  const T* input;

  POLYISA_INLINE Array array() const {
    return {reinterpret_cast<uintptr_t>(input), sizeof(T), false};
  }
  POLYISA_INLINE const T* passed(size_t at, bool /*streams*/) const { return input + at; }
  POLYISA_INLINE void move_line(size_t at, size_t byte) const {
    const uintptr_t ahead = reinterpret_cast<uintptr_t>(input + at) + byte + kPrefetchBytes;
    __builtin_prefetch(reinterpret_cast<const void*>(ahead));
  }
};

template <class T>
struct Argument<T*> {
  static constexpr size_t kItemBytes = sizeof(T);
  T* output;
  char* buffer;

  POLYISA_INLINE Array array() const {
    return {reinterpret_cast<uintptr_t>(output), sizeof(T), true};
  }
  POLYISA_INLINE T* passed(size_t at, bool streams) const {
    return streams ? reinterpret_cast<T*>(buffer) : output + at;
  }
  POLYISA_INLINE void move_line(size_t at, size_t byte) const {
    stream(reinterpret_cast<char*>(output + at) + byte, load<kLineBytes>(buffer + byte));
  }
};

template <class T>
constexpr bool kIsOutput = std::is_pointer_v<T> && !std::is_const_v<std::remove_pointer_t<T>>;

// An output takes its buffer from `memory`.
template <class T>
POLYISA_INLINE Argument<T> argument(T value, [[maybe_unused]] char*& memory) {
  if constexpr (kIsOutput<T>) {
    memory += kPieceBytes;
    return {value, memory - kPieceBytes};
  } else {
    return {value};
  }
}

template <class... Sizes>
constexpr size_t greatest(size_t size, Sizes... others) {
  ((size = others > size ? others : size), ...);
  return size;
}

template <class Kernel, class... T>
POLYISA_INLINE void map_pieces(Kernel kernel, size_t n, size_t cache_bytes,
                               Argument<T>... arguments) {
  constexpr size_t kPiece = kPieceBytes / greatest(Argument<T>::kItemBytes...);
  const Array arrays[] = {arguments.array()...};
  const size_t first = first_streamed(n, arrays, sizeof...(T), cache_bytes);
  for (size_t at = 0, count = 0; at < n; at += count) {
    const size_t left = (at < first ? first : n) - at;
    const bool streams = at >= first && left >= kPiece;
    count = streams ? kPiece : left < kLong ? left : kLong;
    kernel(arguments.passed(at, streams)..., count);
    if (!streams) continue;
      // Prefetches take turns with the stores, so that memory stays busy both ways.
#pragma GCC unroll 1
    for (size_t byte = 0; byte < kPieceBytes; byte += kLineBytes) {
      ((byte < kPiece * Argument<T>::kItemBytes ? arguments.move_line(at, byte) : void()), ...);
    }
  }
  finish_streaming();
}

}  // namespace detail

// Whether a kernel should hand this call to map_long.
POLYISA_INLINE bool is_long(size_t n) { return __builtin_expect(n > detail::kLong, false); }

// Calls the kernel back on pieces that are not long. It takes the arguments and then a length.
// The arguments come first so that they stay in their registers, and so their types are given.
// This is kept out of the kernel itself, where it would cost every call a stack frame.
template <auto Hardware, class... Arguments>
__attribute__((noinline)) void map_long(Scalar<Arguments>... arguments, size_t n,
                                        Scalar<void (*)(Arguments..., size_t)> kernel) {
  using namespace detail;
  LineAligned<(size_t{kIsOutput<Arguments>} + ...) * kPieceBytes> memory;
  char* unused = memory.data();
  map_pieces(kernel, n, Hardware()->l3_bytes, argument(arguments, unused)...);
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_STREAMING_H_
