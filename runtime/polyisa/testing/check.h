// Checks one variant of one function.

#ifndef POLYISA_TESTING_CHECK_H_
#define POLYISA_TESTING_CHECK_H_

#include <polyisa/testing/description.h>
#include <polyisa/testing/trials.h>

#include <optional>
#include <string>

namespace polyisa::testing {

struct Settings {
  uint64_t seed = 1;
  Effort effort = Effort::kNormal;
  std::optional<size_t> only_trial;
};

struct Verdict {
  enum Kind { kPassed, kFailed, kSkipped, kNotVerified };

  Kind kind;
  std::string message{};  // For a pass, what was left out.
  std::optional<size_t> trial{};
};

Verdict check(const Function& function, const Variant& variant, const Settings& settings);

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_CHECK_H_
