// The function of calls.cc, behind Highway's dispatcher.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "highway.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace peer::HWY_NAMESPACE {
int Add1(int x) { return x + 1; }
}  // namespace peer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peer {
HWY_EXPORT(Add1);

extern "C" __attribute__((visibility("default"))) int highway_add1(int x) {
  return HWY_DYNAMIC_DISPATCH(Add1)(x);
}
}  // namespace peer
#endif
