// Maps arrays that are too long for the caches.
//
// An ordinary store reads its cache line before it writes it. Here a kernel writes short runs to a
// buffer, from which they are streamed out. So kernels need no second loop, and all those with one
// signature share this one. Of a kernel's arguments, pointers to const are inputs, other pointers
// are outputs, and the rest are scalars.

#ifndef POLYISA_SIMD_STREAMING_H_
#define POLYISA_SIMD_STREAMING_H_

#include <polyisa/simd/memory.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

template <class Argument>
constexpr size_t kItemBytes = std::is_pointer_v<Argument> ? sizeof(std::remove_pointer_t<Argument>)
                                                          : 0;

template <class Argument>
constexpr bool kIsOutput =
    std::is_pointer_v<Argument> && !std::is_const_v<std::remove_pointer_t<Argument>>;

// So many elements fit in any last cache, and need not ask how large it is.
template <class... Arguments>
constexpr size_t kCachedLength = (size_t{2} << 20) / (kItemBytes<Arguments> + ...) / 64 * 64;

constexpr size_t kLineBytes = 64;

template <class Argument>
POLYISA_INLINE Argument advanced(Argument argument, size_t count) {
  if constexpr (std::is_pointer_v<Argument>) argument += count;
  return argument;
}

template <class Argument>
POLYISA_INLINE uintptr_t address([[maybe_unused]] Argument argument) {
  if constexpr (std::is_pointer_v<Argument>) return reinterpret_cast<uintptr_t>(argument);
  return 0;
}

// The output's line has been read already, so streaming it would save nothing.
template <class Argument, class... All>
POLYISA_INLINE bool is_in_place(Argument argument, All... all) {
  return kIsOutput<Argument> && ((address(argument) == address(all)) + ...) > 1;
}

template <class Argument>
POLYISA_INLINE Argument redirected(Argument argument, size_t at, [[maybe_unused]] float* buffer) {
  if constexpr (kIsOutput<Argument>) return reinterpret_cast<Argument>(buffer);
  return advanced(argument, at);
}

template <size_t Count, class Argument>
POLYISA_INLINE void flush([[maybe_unused]] Argument output, [[maybe_unused]] const float* buffer) {
  if constexpr (kIsOutput<Argument>) {
    constexpr size_t N = kLanes<float>;
    auto* to = reinterpret_cast<float*>(output);
    const bool is_aligned = address(to) % kRegisterBytes<float> == 0;
#pragma GCC unroll 1
    for (size_t i = 0; i < Count * kItemBytes<Argument> / sizeof(float); i += N) {
      is_aligned ? stream(to + i, load<N>(buffer + i)) : store(to + i, load<N>(buffer + i));
    }
  }
}

template <class Kernel, size_t... I, class... Arguments>
POLYISA_INLINE void map_streamed(Kernel kernel, size_t n, std::index_sequence<I...>,
                                 Arguments... arguments) {
  constexpr size_t kOutputBytes = ((kIsOutput<Arguments> * kItemBytes<Arguments>)+...);
  // Much longer runs would leave the memory idle, for reading or for writing, between turns.
  constexpr size_t kRun = kLineBytes * (kOutputBytes < 8 ? 8 / kOutputBytes : 1);
  float memory[(kRun * kOutputBytes + kLineBytes) / sizeof(float)];
  float* next = memory + -address(memory) % kLineBytes / sizeof(float);  // MinGW cannot align it.
  float* buffers[sizeof...(I)];
  ((buffers[I] = next, next += kIsOutput<Arguments> * kRun * kItemBytes<Arguments> / sizeof(float)),
   ...);

  size_t at = 0;
  ((at = kIsOutput<Arguments>
             ? -address(arguments) % kLineBytes / sizeof(std::remove_pointer_t<Arguments>)
             : at),
   ...);
  kernel(arguments..., at);
  for (; n - at >= kRun; at += kRun) {
    kernel(redirected(arguments, at, buffers[I])..., kRun);
    (flush<kRun>(advanced(arguments, at), buffers[I]), ...);
  }
  finish_streaming();
  kernel(advanced(arguments, at)..., n - at);
}

}  // namespace detail

// Whether a kernel should hand this call to map_long.
template <class... Arguments>
POLYISA_INLINE bool is_long(size_t n, Arguments...) {
  return kHasStreaming && __builtin_expect(n > detail::kCachedLength<Arguments...>, false);
}

// Calls `kernel(arguments..., count)` on pieces that are not long.
template <auto Hardware, class Kernel, class... Arguments>
__attribute__((noinline)) void map_long(size_t n, Kernel kernel, Arguments... arguments) {
  using namespace detail;
  if (n > Hardware()->last_cache_bytes() / (kItemBytes<Arguments> + ...) &&
      !(is_in_place(arguments, arguments...) || ...)) {
    return map_streamed(kernel, n, std::index_sequence_for<Arguments...>{}, arguments...);
  }
  constexpr size_t kPiece = kCachedLength<Arguments...>;
  for (size_t at = 0; at < n; at += kPiece) {
    kernel(advanced(arguments, at)..., n - at < kPiece ? n - at : kPiece);
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_STREAMING_H_
