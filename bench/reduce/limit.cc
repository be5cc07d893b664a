// What bounds a reduction: aligned loads of the same bytes, with no head, tail or final fold. For
// 16-bit floats the arithmetic takes longer than the loads, so it is done too, but never summed up.

#include <cstdint>

#include "harness/register.h"
#include "peers.h"

namespace limit {
namespace {

using bench::Register, bench::hold, bench::loaded;
using Floats = float __attribute__((vector_size(sizeof(Register))));
using Words = uint32_t __attribute__((vector_size(sizeof(Register))));
using Halves = long long __attribute__((vector_size(sizeof(Register) / 2), may_alias));

// The last cache delivers faster when it is asked ahead of time, and so does memory for one array.
template <class Piece, class Step, class... Arrays>
__attribute__((noinline)) void for_each_prefetched(size_t bytes, size_t lines_ahead, Step step,
                                                   const Arrays*... arrays) {
  constexpr size_t kLine = 64 / sizeof(Piece);
#pragma GCC unroll 4
  for (size_t line = 0; line < bytes / 64; ++line) {
    (__builtin_prefetch(bench::aligned<Piece>(arrays) + (line + lines_ahead) * kLine), ...);
    for (size_t i = 0; i < kLine; ++i) step(bench::aligned<Piece>(arrays)[line * kLine + i]...);
  }
}

template <class Piece, class Step, class... Arrays>
void for_each(size_t bytes, Step step, const Arrays*... arrays) {
  const size_t total = bytes * sizeof...(Arrays);
  const bool in_memory = total >= 8 << 20;
  if (in_memory ? sizeof...(Arrays) == 1 : total >= 1 << 20) {
    return for_each_prefetched<Piece>(bytes, in_memory ? 128 : 32, step, arrays...);
  }
  // Unrolled, so that the steps never wait for the loop's branch.
#pragma GCC unroll 4
  for (size_t i = 0; i < bytes / sizeof(Piece); ++i) step(bench::aligned<Piece>(arrays)[i]...);
}

constexpr auto kHold = [](auto... values) { (hold((Register)values), ...); };

Floats from_f16(const Halves& halves) {
  Floats floats;
#ifdef __F16C__
  asm("vcvtph2ps %1, %0" : "=v"(floats) : "m"(halves));
#else
  // The load alone is a bound too, if a looser one.
  floats = Floats{};
  __builtin_memcpy(&floats, &halves, sizeof(halves));
#endif
  return floats;
}

Floats firsts(Words pairs) { return (Floats)(pairs << 16); }
Floats seconds(Words pairs) { return (Floats)(pairs & 0xffff0000); }

// The product is rounded before it is added, as it must be for the same bits on every target.
Floats unfused(Floats a, Floats b) { return (Floats)loaded((Register)(a * b)); }

}  // namespace

void load(const void* x, size_t bytes) { for_each<Register>(bytes, kHold, x); }
void load_both(const void* a, const void* b, size_t bytes) {
  for_each<Register>(bytes, kHold, a, b);
}

void convert_f16(const void* x, size_t bytes) {
  for_each<Halves>(
      bytes, [](const Halves& halves) { kHold(from_f16(halves)); }, x);
}

void multiply_f16(const void* a, const void* b, size_t bytes) {
  const auto step = [](const Halves& x, const Halves& y) { kHold(from_f16(x) * from_f16(y)); };
  for_each<Halves>(bytes, step, a, b);
}

void add_bf16(const void* x, size_t bytes) {
  const auto step = [](Register pairs) {
    const Words both = (Words)loaded(pairs);
    kHold(firsts(both) + seconds(both) + 1);
  };
  for_each<Register>(bytes, step, x);
}

void multiply_add_bf16(const void* a, const void* b, size_t bytes) {
  const auto step = [](Register first, Register second) {
    const Words x = (Words)loaded(first);
    const Words y = (Words)loaded(second);
    kHold(unfused(firsts(x), firsts(y)) + unfused(seconds(x), seconds(y)) + 1);
  };
  for_each<Register>(bytes, step, a, b);
}

}  // namespace limit
