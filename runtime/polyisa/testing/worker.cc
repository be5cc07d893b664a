#include <polyisa/testing/faults.h>
#include <polyisa/testing/number.h>
#include <polyisa/testing/process.h>
#include <polyisa/testing/worker.h>

#include <cstdlib>
#include <optional>
#include <string_view>

namespace polyisa::testing {
namespace {

// A worker's command line, after the program.
enum WorkerArgument { kFlag = 1, kFunction, kVariant, kTimeout, kFrom, kTo, kArgumentCount };
constexpr std::string_view kWorkerFlag = "--worker";

const char* program_path = nullptr;
int call_timeout = 0;

std::string cpu_signature() {
  std::string signature = "cpu ";
  for (const char* feature : kLibrary.features) {
    signature += kLibrary.has_feature(feature) == 1 ? '1' : '0';
  }
  return signature;
}

void serve(const Subject& subject, const Variant& variant, Channel& channel) {
  const Started started = start_here(subject, variant);
  channel.send(cpu_signature());
  channel.send(started.reason);
  channel.flush();
  Arguments arguments(subject.parameter_count());
  while (started.runner) {
    Call call;
    channel.receive_bytes(&call, sizeof call);
    for (Bytes& bytes : arguments) channel.receive(bytes);
    if (!channel.is_open()) return;
    const Outcome outcome = started.runner->run(call, arguments);
    channel.send(outcome.problem);
    channel.send_bytes(&outcome.seconds, sizeof outcome.seconds);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (subject.is_written(i)) channel.send(arguments[i]);
    }
    channel.flush();
  }
}

void serve(char** argv) {
  Channel channel(std::atoi(argv[kFrom]), std::atoi(argv[kTo]));
  for (const Function* function : kLibrary.functions) {
    if (std::string_view(function->name) != argv[kFunction]) continue;
    for (const Variant& variant : function->variants) {
      if (std::string_view(variant.target->name) != argv[kVariant]) continue;
      serve(Subject(*function), variant, channel);
    }
  }
}

class Worker : public Runner {
 public:
  Worker(const Subject& subject, const Target& target)
      : subject_(subject),
        child_(spawn(program_path,
                     {std::string(kWorkerFlag), subject.function.name, target.name,
                      std::to_string(call_timeout)},
                     kLibrary.cap_variable, target.name)),
        channel_(std::in_place, child_.from, child_.to) {}

  ~Worker() override { stop(); }

  // Has no reason if the worker is ready.
  Started greet() {
    std::string cpu, refusal;
    channel_->receive(cpu);
    channel_->receive(refusal);
    if (!channel_->is_open() && stop()) return {nullptr, "ended its process while loading", true};
    if (cpu != cpu_signature()) {
      return {nullptr,
              "a module needs a child process on the same CPU; under an emulator, put the "
              "emulator's command in POLYISA_TEST_LAUNCHER"};
    }
    return {nullptr, refusal, !refusal.empty()};
  }

  Outcome run(const Call& call, Arguments& arguments) override {
    channel_->send_bytes(&call, sizeof call);
    for (const Bytes& bytes : arguments) channel_->send(bytes);
    channel_->flush();
    Outcome outcome;
    channel_->receive(outcome.problem);
    channel_->receive_bytes(&outcome.seconds, sizeof outcome.seconds);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (subject_.is_written(i)) channel_->receive(arguments[i]);
    }
    return channel_->is_open() ? outcome : Outcome{"ended its process"};
  }

 private:
  bool stop() {
    if (!channel_) return true;
    channel_.reset();
    return reap(child_);
  }

  const Subject& subject_;
  Child child_;
  std::optional<Channel> channel_;
};

}  // namespace

void serve_if_worker(int argc, char** argv) {
  if (argc != kArgumentCount || argv[kFlag] != kWorkerFlag) return;
  catch_faults(std::atoi(argv[kTimeout]));
  serve(argv);
  std::exit(0);
}

void prepare_to_run(const char* program, int timeout_seconds) {
  program_path = program;
  call_timeout = timeout_seconds;
  catch_faults(timeout_seconds);
}

std::string missing_features(const Target& target) {
  std::string missing;
  for (const char* feature : target.features) {
    if (kLibrary.has_feature(feature) != 1) missing += format(" %s", feature);
  }
  return missing;
}

Started start(const Subject& subject, const Variant& variant) {
  const std::string missing = missing_features(*variant.target);
  if (!missing.empty()) return {nullptr, "this CPU lacks" + missing};
  if (!subject.function.in_module) return start_here(subject, variant);

  auto worker = std::make_unique<Worker>(subject, *variant.target);
  Started started = worker->greet();
  if (started.reason.empty()) started.runner = std::move(worker);
  return started;
}

}  // namespace polyisa::testing
