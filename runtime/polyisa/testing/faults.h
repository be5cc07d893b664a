// Runs code that may crash or hang, and carries on.

#ifndef POLYISA_TESTING_FAULTS_H_
#define POLYISA_TESTING_FAULTS_H_

namespace polyisa::testing {

struct Fault {
  const char* what = nullptr;  // As in "executed an illegal instruction".
  const void* address = nullptr;
  bool is_access = false;

  explicit operator bool() const { return what != nullptr; }
};

// Call this once first. A guarded call is stopped after `seconds` of processor time (not on
// Windows).
void catch_faults(int seconds);

// Also puts back the default floating-point environment.
Fault guarded(void (*action)(void*), void* context);

template <class Action>
Fault guarded(Action action) {
  return guarded([](void* context) { (*static_cast<Action*>(context))(); }, &action);
}

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_FAULTS_H_
