// Threads on Windows. posix.h has the same names, and says what each is for.

#ifndef POLYISA_THREADS_WIN32_H_
#define POLYISA_THREADS_WIN32_H_
#ifdef _WIN32

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif

#include <process.h>
#include <stdint.h>
#include <stdlib.h>
#include <windows.h>

namespace polyisa::threads {
namespace {

class Bell {
 public:
  template <class Condition>
  void sleep_until(Condition holds) {
    AcquireSRWLockExclusive(&lock_);
    while (!holds()) SleepConditionVariableSRW(&changed_, &lock_, INFINITE, 0);
    ReleaseSRWLockExclusive(&lock_);
  }

  void ring() {
    AcquireSRWLockExclusive(&lock_);
    ReleaseSRWLockExclusive(&lock_);
    WakeConditionVariable(&changed_);
  }

 private:
  SRWLOCK lock_{};
  CONDITION_VARIABLE changed_{};
};

class Thread {
 public:
  template <void (*kRun)(void*)>
  bool start(void* argument) {
    handle_ = _beginthreadex(nullptr, 0, run<kRun>, argument, 0, nullptr);
    return handle_ != 0;
  }

  void join() {
    WaitForSingleObject(reinterpret_cast<HANDLE>(handle_), INFINITE);
    CloseHandle(reinterpret_cast<HANDLE>(handle_));
  }

 private:
  template <void (*kRun)(void*)>
  static unsigned __stdcall run(void* argument) {
    kRun(argument);
    return 0;
  }

  uintptr_t handle_ = 0;
};

inline void yield() { SwitchToThread(); }

inline int64_t microseconds() {
  LARGE_INTEGER ticks, per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&per_second);
  return static_cast<int64_t>(static_cast<double>(ticks.QuadPart) * 1e6 /
                              static_cast<double>(per_second.QuadPart));
}

inline unsigned process_generation() { return 1; }

inline int usable_cpus() {
  DWORD_PTR process = 0, machine = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &process, &machine);
  // A mask describes one group of processors, and is 0 for a process that spans several.
  if (process == 0) return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
  int cpus = 0;
  for (; process != 0; process &= process - 1) ++cpus;  // The built-in would need libgcc's DLL.
  return cpus;
}

// For each thread, one pointer from malloc, which is freed when the thread ends.
class ThreadSlot {
 public:
  void* get() { return open() ? FlsGetValue(index_) : nullptr; }
  bool set(void* block) { return open() && FlsSetValue(index_, block); }

  void close() {
    if (index_ != FLS_OUT_OF_INDEXES) FlsFree(index_);
    index_ = FLS_OUT_OF_INDEXES;
  }

 private:
  static void WINAPI release(void* block) { free(block); }

  static BOOL WINAPI allocate(INIT_ONCE*, void* index, void**) {
    *static_cast<DWORD*>(index) = FlsAlloc(release);
    return TRUE;
  }

  bool open() {
    InitOnceExecuteOnce(&once_, allocate, &index_, nullptr);
    return index_ != FLS_OUT_OF_INDEXES;
  }

  INIT_ONCE once_{};
  DWORD index_ = FLS_OUT_OF_INDEXES;
};

ThreadSlot text_blocks;

// Threads that end later must not call into a DLL that is gone.
__attribute__((destructor)) void close_text_blocks() { text_blocks.close(); }

// MinGW's thread_local would need libgcc's DLL, and aborts where this gives NULL.
template <size_t kBytes>
char* thread_text() {
  void* text = text_blocks.get();
  if (text == nullptr && !text_blocks.set(text = calloc(kBytes, 1))) {
    free(text);
    return nullptr;
  }
  return static_cast<char*>(text);
}

}  // namespace
}  // namespace polyisa::threads

#endif  // _WIN32
#endif  // POLYISA_THREADS_WIN32_H_
