#include <polyisa/testing/faults.h>

#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <initializer_list>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/time.h>
#endif

namespace polyisa::testing {
namespace {

constexpr const char* kBadAccess = "made an invalid memory access";
constexpr const char* kIllegal = "executed an illegal instruction";
constexpr const char* kDivided = "divided by zero, or overflowed a division";
constexpr const char* kAborted = "aborted";

// Only the thread that makes the guarded call can jump back to it.
thread_local volatile bool is_guarding = false;
std::jmp_buf landing;
Fault caught;
volatile int seconds_running = 0;

void leave_call(const Fault& fault) {
  if (!is_guarding) return;
  caught = fault;
  std::longjmp(landing, 1);
}

#ifdef _WIN32

// Without a frame, longjmp does not try to unwind.
#define POLYISA_SET_LANDING() _setjmp(landing, nullptr)

LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  const EXCEPTION_RECORD& record = *exception->ExceptionRecord;
  const DWORD code = record.ExceptionCode;
  if (code == EXCEPTION_ACCESS_VIOLATION) {
    leave_call({kBadAccess, reinterpret_cast<const void*>(record.ExceptionInformation[1]), true});
  }
  if (code == EXCEPTION_ILLEGAL_INSTRUCTION) leave_call({kIllegal});
  if (code == EXCEPTION_PRIV_INSTRUCTION) leave_call({kIllegal});
  if (code == EXCEPTION_INT_DIVIDE_BY_ZERO) leave_call({kDivided});
  if (code == EXCEPTION_INT_OVERFLOW) leave_call({kDivided});
  if (code == EXCEPTION_BREAKPOINT) leave_call({kAborted});
  return EXCEPTION_CONTINUE_SEARCH;
}

void on_abort(int) {
  std::signal(SIGABRT, on_abort);
  leave_call({kAborted});
}

void install_handlers(int) {
  AddVectoredExceptionHandler(1, on_exception);
  std::signal(SIGABRT, on_abort);
}

#else

#define POLYISA_SET_LANDING() setjmp(landing)

int seconds_allowed = 0;

void on_tick(int) {
  seconds_running = seconds_running + 1;
  if (seconds_running > seconds_allowed) {
    leave_call(
        {"did not return in time; if a scalar sets its running time, bound that in "
         "`requires`"});
  }
}

void on_signal(int signal, siginfo_t* info, void*) {
  if (signal == SIGSEGV || signal == SIGBUS) leave_call({kBadAccess, info->si_addr, true});
  leave_call({signal == SIGILL ? kIllegal : signal == SIGFPE ? kDivided : kAborted});
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void install_handlers(int seconds) {
  static char spare_stack[1 << 17];
  stack_t stack{};
  stack.ss_sp = spare_stack;
  stack.ss_size = sizeof spare_stack;
  sigaltstack(&stack, nullptr);

  // With SA_NODEFER there is no signal mask to restore, which would take a system call per call.
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  action.sa_sigaction = on_signal;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
    sigaction(signal, &action, nullptr);
  }

  seconds_allowed = seconds;
  action.sa_flags = SA_RESTART | SA_NODEFER;
  action.sa_handler = on_tick;
  sigaction(SIGVTALRM, &action, nullptr);
  const itimerval every_second{{1, 0}, {1, 0}};
  setitimer(ITIMER_VIRTUAL, &every_second, nullptr);
}

#endif

void reset_floats() {
  std::fesetenv(FE_DFL_ENV);
  // With MinGW, the default environment leaves SSE's rounding as it was.
  std::fesetround(FE_TONEAREST);
}

void call_catching(void (*action)(void*), void* context) {
  try {
    action(context);
  } catch (...) {
    caught = {"threw an exception"};
  }
}

}  // namespace

void catch_faults(int seconds) {
  install_handlers(seconds);
  // A program linked with -ffast-math starts with subnormals flushed to zero.
  reset_floats();
}

Fault guarded(void (*action)(void*), void* context) {
  caught = {};
  seconds_running = 0;
  if (POLYISA_SET_LANDING() == 0) {
    is_guarding = true;
    call_catching(action, context);
  }
  is_guarding = false;
  reset_floats();
  return caught;
}

}  // namespace polyisa::testing
