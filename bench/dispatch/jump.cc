// The function of calls.cc behind one jump through a pointer: the least that a table can cost.

namespace {

int add1(int x) { return x + 1; }

int (*volatile slot)(int) = add1;

}  // namespace

extern "C" int jump_add1(int x) { return slot(x); }
