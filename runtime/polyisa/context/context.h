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

class Context {
 public:
  static Context* create(const char* function) {
    if (void* memory = malloc(sizeof(Context))) return new (memory) Context;
    Message().add("%s: out of memory", function).fail(kNoMemory);
    return nullptr;
  }

  static void destroy(Context* context) {
    if (context == nullptr) return;
    context->set_state(nullptr, nullptr);
    free(context->scratch_);
    context->~Context();
    free(context);
  }

  static int set_max_threads(const char* function, Context* context, int count) {
    constexpr int kMost = threads::kMaxThreads;
    if (context == nullptr)
      return Message().add("%s: context is NULL", function).fail(kBadArgument);
    if (count < 0 || count > kMost) {
      return Message()
          .add("%s: count is %d; it must be from 1 to %d, or 0 for every CPU", function, count,
               kMost)
          .fail(kBadArgument);
    }
    if (count == 0) count = threads::usable_cpus();
    context->pool_.set_max_threads(count < kMost ? count : kMost);
    return kOk;
  }

  static threads::Pool* pool(Context* context) {
    return context != nullptr ? &context->pool_ : nullptr;
  }

  static int max_threads(const Context* context) {
    return context != nullptr ? context->pool_.max_threads() : 1;
  }

  static void* scratch(Context* context, size_t bytes) {
    if (context == nullptr) return thread_scratch(bytes);
    context->scratch_ = Scratch::reserve(context->scratch_, bytes);
    return context->scratch_ != nullptr ? context->scratch_->data() : nullptr;
  }

  static void* state(const Context* context) {
    return context != nullptr ? context->state_ : nullptr;
  }

  void set_state(void* state, void (*destroy_state)(void*)) {
    if (destroy_state_ != nullptr && state_ != state) destroy_state_(state_);
    state_ = state;
    destroy_state_ = state != nullptr ? destroy_state : nullptr;
  }

 private:
  threads::Pool pool_;
  Scratch* scratch_ = nullptr;
  void* state_ = nullptr;
  void (*destroy_state_)(void*) = nullptr;
};

}  // namespace
}  // namespace polyisa

#endif  // POLYISA_CONTEXT_CONTEXT_H_
