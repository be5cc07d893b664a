// <name>_tests: one GoogleTest case for each function and target.

#include <gtest/gtest.h>
#include <polyisa/testing/check.h>
#include <polyisa/testing/worker.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

namespace polyisa::testing {
namespace {

constexpr std::string_view kEfforts[] = {"quick", "normal", "thorough"};
constexpr const char* kUsage = R"(Options of the generated tests:
  --seed=NUMBER                    Chooses the arguments. The default is 1.
  --effort=quick|normal|thorough   POLYISA_TEST_QUICK=1 makes quick the default.
  --trial=NUMBER                   Makes only this trial's calls, as a failure names it.
  --timeout=SECONDS                Fails a call that runs longer. The default is 20.
)";

struct Session {
  const char* program;
  Settings settings;
  int timeout = 20;
  std::map<std::string, std::string> not_verified{};
};

template <class T>
bool parse_number(std::string_view text, T& number) {
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end;
}

bool parse_option(std::string_view option, Session& session) {
  const std::string_view name = option.substr(0, option.find('='));
  const std::string_view value = option.substr(std::min(name.size() + 1, option.size()));
  if (name == "--seed") return parse_number(value, session.settings.seed);
  if (name == "--trial") return parse_number(value, session.settings.only_trial.emplace());
  if (name == "--timeout") return parse_number(value, session.timeout) && session.timeout > 0;
  const auto* effort = std::find(std::begin(kEfforts), std::end(kEfforts), value);
  if (name != "--effort" || effort == std::end(kEfforts)) return false;
  session.settings.effort = static_cast<Effort>(effort - kEfforts);
  return true;
}

class Case : public ::testing::Test {
 public:
  Case(Session& session, const Function& function, const Variant& variant)
      : session_(session), function_(function), variant_(variant) {}

  void TestBody() override {
    const Verdict verdict = check(function_, variant_, session_.settings);
    const std::string name = std::string(function_.name) + " on " + variant_.target->name;
    if (verdict.kind == Verdict::kFailed) {
      ADD_FAILURE() << name << ": " << verdict.message << "\n  replay:    " << replay(verdict);
    } else if (verdict.kind == Verdict::kSkipped) {
      GTEST_SKIP() << verdict.message;
    } else if (verdict.kind == Verdict::kNotVerified) {
      session_.not_verified[function_.name] = verdict.message;
      GTEST_SKIP() << "not verified: " << verdict.message;
    } else if (!verdict.message.empty()) {
      std::printf("%s: %s\n", name.c_str(), verdict.message.c_str());
    }
  }

 private:
  std::string replay(const Verdict& verdict) const {
    const Settings& settings = session_.settings;
    std::string command = session_.program;
    if (command.find(' ') != std::string::npos) command = '"' + command + '"';
    command += std::string(" --gtest_filter=") + function_.name + "." + variant_.target->identifier;
    command += " --seed=" + std::to_string(settings.seed) + " --effort=";
    command += kEfforts[static_cast<int>(settings.effort)];
    return verdict.trial ? command + " --trial=" + std::to_string(*verdict.trial) : command;
  }

  Session& session_;
  const Function& function_;
  const Variant& variant_;
};

void register_cases(Session& session) {
  for (const Function* function : kLibrary.functions) {
    for (const Variant& variant : function->variants) {
      ::testing::RegisterTest(function->name, variant.target->identifier, nullptr, nullptr,
                              __FILE__, __LINE__, [&session, function, &variant]() -> Case* {
                                return new Case(session, *function, variant);
                              });
    }
  }
}

int run_tests(int argc, char** argv) {
  serve_if_worker(argc, argv);
  ::testing::InitGoogleTest(&argc, argv);
  Session session{argv[0], {}};
  const char* quick = std::getenv("POLYISA_TEST_QUICK");
  if (quick && std::string_view(quick) == "1") session.settings.effort = Effort::kQuick;
  for (int i = 1; i < argc; ++i) {
    if (parse_option(argv[i], session)) continue;
    const bool asked = std::string_view(argv[i]) == "--help";
    if (!asked) std::fprintf(stderr, "%s: bad option '%s'\n", argv[0], argv[i]);
    std::fputs(kUsage, asked ? stdout : stderr);
    return asked ? 0 : 2;
  }

  prepare_to_run(argv[0], session.timeout);
  register_cases(session);
  const int status = RUN_ALL_TESTS();
  for (const auto& [function, reason] : session.not_verified) {
    std::printf("not verified: %s: %s\n", function.c_str(), reason.c_str());
  }
  return status;
}

}  // namespace
}  // namespace polyisa::testing

int main(int argc, char** argv) { return polyisa::testing::run_tests(argc, argv); }
