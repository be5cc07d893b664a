// What stands behind a library's opaque context.

#ifndef POLYISA_CONTEXT_CONTEXT_H_
#define POLYISA_CONTEXT_CONTEXT_H_

#include <polyisa/context/error.h>
#include <polyisa/context/scratch.h>
#include <polyisa/threads/pool.h>
#include <stddef.h>
#include <stdlib.h>

#include <new>

namespace polyisa {
namespace {

// Each library has its own name for the handle, so the functions take it untyped. It may be NULL.
class Context {
 public:
  static void* create(const char* function) {
    if (void* memory = malloc(sizeof(Context))) return new (memory) Context;
    Message().add("%s: out of memory", function).fail(kNoMemory);
    return nullptr;
  }

  static void destroy(void* handle) {
    if (handle == nullptr) return;
    set_state(handle, nullptr, nullptr);
    Scratch::destroy(of(handle).scratch_);
    of(handle).~Context();
    free(handle);
  }

  static int set_max_threads(const char* function, void* handle, int count) {
    constexpr int kMost = threads::kMaxThreads;
    if (handle == nullptr) return Message().add("%s: context is NULL", function).fail(kBadArgument);
    if (count < 0 || count > kMost) {
      return Message()
          .add("%s: count is %d; it must be from 1 to %d, or 0 for every CPU", function, count,
               kMost)
          .fail(kBadArgument);
    }
    if (count == 0) count = threads::usable_cpus();
    of(handle).pool_.set_max_threads(count < kMost ? count : kMost);
    return kOk;
  }

  static threads::Pool* pool(void* handle) {
    return handle != nullptr ? &of(handle).pool_ : nullptr;
  }

  static int max_threads(const void* handle) {
    return handle != nullptr ? of(handle).pool_.max_threads() : 1;
  }

  static void* scratch(void* handle, size_t bytes) {
    if (handle == nullptr) return Scratch::data_of(Scratch::reserve(spare_scratch.take(), bytes));
    Scratch*& block = of(handle).scratch_;
    block = Scratch::reserve(block, bytes);
    return Scratch::data_of(block);
  }

  static void release_scratch(const void* handle, void* memory) {
    if (handle == nullptr && memory != nullptr) spare_scratch.put(Scratch::of(memory));
  }

  static void* state(const void* handle) { return handle != nullptr ? of(handle).state_ : nullptr; }

  // Only here may the handle not be NULL.
  static void set_state(void* handle, void* state, void (*destroy_state)(void*)) {
    Context& context = of(handle);
    if (context.destroy_state_ != nullptr && context.state_ != state) {
      context.destroy_state_(context.state_);
    }
    context.state_ = state;
    context.destroy_state_ = state != nullptr ? destroy_state : nullptr;
  }

 private:
  static Context& of(void* handle) { return *static_cast<Context*>(handle); }
  static const Context& of(const void* handle) { return *static_cast<const Context*>(handle); }

  threads::Pool pool_;
  Scratch* scratch_ = nullptr;
  void* state_ = nullptr;
  void (*destroy_state_)(void*) = nullptr;
};

}  // namespace
}  // namespace polyisa

#endif  // POLYISA_CONTEXT_CONTEXT_H_
