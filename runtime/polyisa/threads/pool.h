// A limit on threads, and a crew that is made when first needed and again after a fork.

#ifndef POLYISA_THREADS_POOL_H_
#define POLYISA_THREADS_POOL_H_

#include <polyisa/threads/crew.h>
#include <polyisa/threads/system.h>
#include <stddef.h>

#include <atomic>

namespace polyisa::threads {
namespace {

class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  ~Pool() { dismiss(); }

  int max_threads() const { return max_threads_; }

  // Not while a call is running.
  void set_max_threads(int count) {
    if (count != max_threads_) dismiss();
    max_threads_ = count;
  }

  // Returns false, having run nothing, where the caller should work alone. That includes a call
  // made while another has the crew, from one of its tasks or from any other thread.
  bool try_run(size_t count, int threads, Task task, void* data) {
    if (threads > max_threads_) threads = max_threads_;
    if (threads < 2 || count < 2) return false;
    if (count < static_cast<size_t>(threads)) threads = static_cast<int>(count);

    const unsigned generation = process_generation();
    if (taken_in_.exchange(generation, std::memory_order_acquire) == generation) return false;
    if (made_in_ != generation) dismiss();
    if (crew_ == nullptr) crew_ = Crew::create(max_threads_);
    made_in_ = generation;
    const bool ready = crew_ != nullptr;
    if (ready) crew_->run(count, threads, task, data);
    taken_in_.store(0, std::memory_order_release);
    return ready;
  }

 private:
  void dismiss() {
    Crew* crew = crew_;
    if (crew == nullptr) return;
    crew_ = nullptr;
    made_in_ == process_generation() ? Crew::destroy(crew) : Crew::abandon(crew);
  }

  int max_threads_ = 1;
  Crew* crew_ = nullptr;
  // Generations rather than flags: what a parent's thread held means nothing in the child.
  unsigned made_in_ = 0;
  std::atomic<unsigned> taken_in_{0};
};

// `pool` may be NULL.
inline void parallel_for(Pool* pool, size_t count, int threads, Task task, void* data) {
  if (pool != nullptr && pool->try_run(count, threads, task, data)) return;
  for (size_t i = 0; i < count; ++i) task(data, i, 0);
}

}  // namespace
}  // namespace polyisa::threads

#endif  // POLYISA_THREADS_POOL_H_
