// Checks an expression kernel's results against a scalar evaluation of its formula.

#ifndef POLYISA_TESTING_REFERENCE_H_
#define POLYISA_TESTING_REFERENCE_H_

#include <polyisa/testing/arguments.h>

#include <string>

namespace polyisa::testing {

// Whether an expression kernel must also give the same bits on every target.
bool must_match_baseline(const Function& function);

// Describes the first result that the formula does not allow, or gives nothing.
std::string check_formula(const Subject& subject, const Arguments& given, const Arguments& actual);

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_REFERENCE_H_
