// What bounds a reduction: aligned loads of the same bytes, with no head, tail or final fold.

#include <cstdint>

#include "harness/register.h"
#include "peers.h"

namespace {

template <class... Arrays>
void load(size_t bytes, const Arrays*... arrays) {
  // Unrolled, so that the loads never wait for the loop's branch.
#pragma GCC unroll 4
  for (size_t i = 0; i < bytes / sizeof(bench::Register); ++i) {
    (bench::hold(bench::aligned<bench::Register>(arrays)[i]), ...);
  }
}

}  // namespace

void load_bytes(const void* x, size_t bytes) { load(bytes, x); }
void load_bytes(const void* a, const void* b, size_t bytes) { load(bytes, a, b); }
