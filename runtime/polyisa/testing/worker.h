// A process only ever runs one copy of a module, so each copy is called in a child process.

#ifndef POLYISA_TESTING_WORKER_H_
#define POLYISA_TESTING_WORKER_H_

#include <polyisa/testing/runner.h>

namespace polyisa::testing {

// Call this first in main. If the process is a worker, it serves its parent and exits.
void serve_if_worker(int argc, char** argv);

// Call this before `start`.
void prepare_to_run(const char* program, int timeout_seconds);

// The target's features that this CPU lacks, each after a space.
std::string missing_features(const Target& target);

// Starts a worker if the variant needs one.
Started start(const Subject& subject, const Variant& variant);

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_WORKER_H_
