// Memory that is kept from call to call, so that the steady state allocates nothing.

#ifndef POLYISA_CONTEXT_SCRATCH_H_
#define POLYISA_CONTEXT_SCRATCH_H_

#include <polyisa/threads/system.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

namespace polyisa {
namespace {

// The head of one block from malloc, which `free` alone releases.
struct Scratch {
  static constexpr size_t kAlignment = 64;

  // Takes over `old`, which may be NULL, and returns it or a larger block; NULL if there is none.
  static Scratch* reserve(Scratch* old, size_t bytes) {
    if (old != nullptr && old->capacity >= bytes) return old;
    free(old);
    if (bytes > PTRDIFF_MAX / 2) return nullptr;
    const size_t capacity = bytes + bytes / 8;  // Sizes that creep up do not allocate each time.
    auto* block = static_cast<Scratch*>(malloc(sizeof(Scratch) + kAlignment + capacity));
    if (block != nullptr) block->capacity = capacity;
    return block;
  }

  void* data() {
    char* start = reinterpret_cast<char*>(this + 1);
    return start + -reinterpret_cast<uintptr_t>(start) % kAlignment;
  }

  size_t capacity;
};

inline void* thread_scratch(size_t bytes) {
  threads::ThreadSlot& slot = threads::scratch_slot();
  auto* block = static_cast<Scratch*>(slot.get());
  if (block != nullptr && block->capacity >= bytes) return block->data();
  block = Scratch::reserve(block, bytes);
  if (slot.set(block) && block != nullptr) return block->data();
  free(block);
  return nullptr;
}

}  // namespace
}  // namespace polyisa

#endif  // POLYISA_CONTEXT_SCRATCH_H_
