// What 1,000 functions cost at start-up: loading the library, and binding and calling each once.
// Each round unloads it again, so that it detects the CPU and chooses anew.

#include <dlfcn.h>

#include <memory>
#include <string>

#include "harness/compare.h"

namespace {

constexpr int kSum = 999 * 1000 / 2;

int start(const char* path, int binding) {
  void* caller = dlopen(path, binding);
  if (caller == nullptr) return -1;
  const int sum = reinterpret_cast<int (*)()>(dlsym(caller, "call_all"))();
  dlclose(caller);
  return sum;
}

void add_case(const std::string& name, const char* path, int binding) {
  bench::compare("Start-up with 1,000 functions, against a plain library", name, [=] {
    const auto sum = std::make_shared<int>();
    bench::Match match;
    match.contestants = {bench::ours([=] { *sum = start(path, binding); }),
                         bench::limit("plain", [=] { *sum = start(PLAIN_CALLER, binding); })};
    match.agrees = [=](const bench::Contestant& contestant) {
      contestant.repeat(1);
      return *sum == kSum && dlopen(path, RTLD_LAZY | RTLD_NOLOAD) == nullptr;
    };
    match.seconds = 0.1;
    return match;
  });
}

}  // namespace

int main(int argc, char** argv) {
  add_case("ifunc, lazy binding", IFUNC_CALLER, RTLD_LAZY);
  add_case("ifunc, immediate binding", IFUNC_CALLER, RTLD_NOW);
  add_case("table, lazy binding", TABLE_CALLER, RTLD_LAZY);
  add_case("table, immediate binding", TABLE_CALLER, RTLD_NOW);
  return bench::run(argc, argv);
}
