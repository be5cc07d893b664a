// Threads that help one caller at a time with a list of tasks.
//
// The caller opens a gate and starts on the tasks itself. Helpers come in when they can, and the
// caller waits only for those that did, so a helper that is asleep or has no CPU delays nobody.

#ifndef POLYISA_THREADS_CREW_H_
#define POLYISA_THREADS_CREW_H_

#include <polyisa/threads/processor.h>
#include <polyisa/threads/system.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <atomic>
#include <new>

namespace polyisa::threads {
namespace {

constexpr int kMaxThreads = 4096;

using Task = void (*)(void* data, size_t index, int thread);

// One thread's way to wait: it spins, since waking takes longer than many whole calls, then sleeps.
class Waiter {
 public:
  template <class Condition>
  void wait_until(Condition holds) {
    if (spin_until(holds)) return;
    asleep_ = true;
    bell_.sleep_until(holds);
    asleep_ = false;
  }

  // Call it after making the condition true, with a sequentially consistent write.
  void wake() {
    if (asleep_) bell_.ring();
  }

 private:
  static constexpr int64_t kSpinMicroseconds = 100;

  template <class Condition>
  static bool spin_until(Condition holds) {
    for (int64_t deadline = 0;; yield()) {  // The awaited thread may need this very CPU.
      for (int i = 0; i < 128; ++i) {
        if (holds()) return true;
        relax();
      }
      const int64_t now = microseconds();
      if (deadline == 0) deadline = now + kSpinMicroseconds;
      if (now >= deadline) return false;
    }
  }

  std::atomic<bool> asleep_{false};
  Bell bell_;
};

class Crew {
 public:
  // Starts no thread yet. NULL if there is no memory.
  static Crew* create(int capacity) {
    void* memory = malloc(sizeof(Crew) + static_cast<size_t>(capacity) * sizeof(Member));
    return memory != nullptr ? new (memory) Crew : nullptr;
  }

  static void destroy(Crew* crew) {
    crew->gate_ = kDismissed;
    for (int i = 1; i < crew->size_; ++i) crew->member(i).waiter.wake();
    for (int i = 1; i < crew->size_; ++i) crew->member(i).thread.join();
    for (int i = 0; i < crew->size_; ++i) crew->member(i).~Member();
    free(crew);
  }

  // For the child of a fork: there is nobody to join, and the locks may be held for ever.
  static void abandon(Crew* crew) { free(crew); }

  void run(size_t count, int threads, Task task, void* data) {
    threads = hire(threads);
    job_ = {task, data, count, float_mode()};
    next_.store(0, std::memory_order_relaxed);
    gate_ = ++round_ << kRoundShift | static_cast<uint64_t>(threads) << kInvitedShift | kOpen;
    work(0, threads);
    if ((gate_.fetch_and(~kOpen) & kInsideMask) == 0) return;
    member(0).waiter.wait_until([this] { return (gate_ & kInsideMask) == 0; });
  }

 private:
  // The gate holds the round, the threads invited, whether it is open, and the helpers inside.
  static constexpr int kInvitedShift = 16, kRoundShift = 32;
  static constexpr uint64_t kOpen = 1 << 15, kInsideMask = kOpen - 1;
  static constexpr uint64_t kDismissed = ~kOpen;
  static_assert(kMaxThreads < kInsideMask);

  struct Member {
    Crew* crew;
    int index;
    Thread thread{};
    Waiter waiter{};
  };

  struct Job {
    Task task;
    void* data;
    size_t count;
    uint64_t float_mode;
  };

  Crew() { new (&member(0)) Member{this, 0}; }

  Member& member(int index) { return reinterpret_cast<Member*>(this + 1)[index]; }

  static int invited(uint64_t gate) { return static_cast<uint16_t>(gate >> kInvitedShift); }

  // Returns how many threads there are for the job: fewer if the system refuses more.
  int hire(int threads) {
    for (; size_ < threads; ++size_) {
      Member* helper = new (&member(size_)) Member{this, size_};
      if (!helper->thread.start<serve>(helper)) {
        helper->~Member();
        return size_;
      }
    }
    return threads;
  }

  static void serve(void* argument) {
    Member& self = *static_cast<Member*>(argument);
    self.crew->help(self);
  }

  void help(Member& self) {
    for (uint64_t seen = 0, gate = 0;; seen = gate >> kRoundShift) {
      // A round that was missed counts too: the next may well follow at once.
      self.waiter.wait_until([&] {
        gate = gate_;
        return gate == kDismissed || (gate >> kRoundShift != seen && invited(gate) > self.index);
      });
      while ((gate & kOpen) != 0 && invited(gate) > self.index) {
        if (!gate_.compare_exchange_weak(gate, gate + 1)) continue;
        if (float_mode() != job_.float_mode) set_float_mode(job_.float_mode);
        work(self.index, invited(gate));
        if ((gate_.fetch_sub(1) & (kOpen | kInsideMask)) == 1) member(0).waiter.wake();
        break;
      }
      if (gate == kDismissed) return;
    }
  }

  void work(int thread, int threads) {
    // Each wakes two more, so that none pays for them all.
    for (int i = 2 * thread + 1; i <= 2 * thread + 2 && i < threads; ++i) member(i).waiter.wake();
    const Job job = job_;
    for (size_t i; (i = next_.fetch_add(1, std::memory_order_relaxed)) < job.count;) {
      job.task(job.data, i, thread);
    }
  }

  // Together, so that a helper gets all three with one cache miss.
  std::atomic<uint64_t> gate_{0};
  std::atomic<size_t> next_{0};
  Job job_{};
  uint64_t round_ = 0;
  int size_ = 1;
};

}  // namespace
}  // namespace polyisa::threads

#endif  // POLYISA_THREADS_CREW_H_
