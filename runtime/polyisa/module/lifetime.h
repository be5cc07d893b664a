// Runs the constructors and destructors of the one copy of a module that was chosen.

#ifndef POLYISA_MODULE_LIFETIME_H_
#define POLYISA_MODULE_LIFETIME_H_

namespace polyisa::module {
namespace {

using Initialiser = void (*)();

// Sealing moves a copy's initialisers out of the loader's sight, into one array.
struct Copy {
  const Initialiser* constructors;
  const Initialiser* destructors;
  const Initialiser* end;
};

// Marks the module as started first, since a constructor may call back into it. Later callers do
// not wait, just as they would not for an ordinary library that is being loaded. The flag is an
// int because RISC-V needs libatomic to exchange a byte.
inline void start(int& started, const Copy& copy) {
  if (__atomic_exchange_n(&started, 1, __ATOMIC_ACQ_REL)) return;
  for (const Initialiser* next = copy.constructors; next != copy.destructors; ++next) (*next)();
}

// C++ objects have registered their own destructors. These are the `destructor` functions.
inline void stop(int started, const Copy& copy) {
  if (!started) return;
  for (const Initialiser* next = copy.end; next != copy.destructors;) (*--next)();
}

}  // namespace
}  // namespace polyisa::module

#endif  // POLYISA_MODULE_LIFETIME_H_
