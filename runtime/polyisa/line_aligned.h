// Memory on the stack that starts a cache line.

#ifndef POLYISA_LINE_ALIGNED_H_
#define POLYISA_LINE_ALIGNED_H_

#include <stddef.h>
#include <stdint.h>

namespace polyisa {
namespace {

constexpr size_t kLineBytes = 64;

// Aligned by hand, since MinGW cannot align the stack.
template <size_t kBytes>
class LineAligned {
 public:
  __attribute__((always_inline)) char* data() {
    return memory_ + -reinterpret_cast<uintptr_t>(memory_) % kLineBytes;
  }

 private:
  char memory_[kBytes + kLineBytes];
};

}  // namespace
}  // namespace polyisa

#endif  // POLYISA_LINE_ALIGNED_H_
