// What one call into a shared library costs, where the function does next to nothing.

#include <ifunc.h>
#include <table.h>

#include <memory>
#include <string>

#include "harness/compare.h"

extern "C" int plain_add1(int x);
extern "C" int highway_add1(int x);

namespace {

template <int (*Function)(int)>
auto call(const std::shared_ptr<int>& result) {
  return [out = result.get()] { *out = Function(41); };
}

template <int (*Function)(int)>
void add_case(const std::string& name) {
  bench::compare("One call into a shared library", name, [] {
    const auto result = std::make_shared<int>();
    bench::Match match;
    match.contestants = {bench::ours(call<Function>(result)),
                         bench::limit("plain", call<plain_add1>(result))};
#ifdef HAVE_HIGHWAY
    match.contestants.push_back(bench::peer("Highway", call<highway_add1>(result)));
#endif
    match.agrees = [result](const bench::Contestant& contestant) {
      *result = 0;
      contestant.repeat(1);
      return *result == 42;
    };
    match.seconds = 0.1;
    return match;
  });
}

}  // namespace

int main(int argc, char** argv) {
  add_case<ifunc_add1>("ifunc");
  add_case<table_add1>("table");
  return bench::run(argc, argv);
}
