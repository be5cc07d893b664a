// Chooses scalar arguments that meet a kernel's `requires` and keep its arrays within a budget.

#ifndef POLYISA_TESTING_SCALARS_H_
#define POLYISA_TESTING_SCALARS_H_

#include <polyisa/testing/arguments.h>
#include <polyisa/testing/random.h>
#include <polyisa/testing/trials.h>

#include <string>

namespace polyisa::testing {

// Sets every scalar and leaves the arrays empty. Gives what stood in the way, or nothing.
std::string choose_scalars(const Subject& subject, const Trial& trial, Random& random,
                           Arguments& arguments);

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_SCALARS_H_
