// Makes the arguments of one trial.

#ifndef POLYISA_TESTING_INPUTS_H_
#define POLYISA_TESTING_INPUTS_H_

#include <polyisa/testing/arguments.h>
#include <polyisa/testing/random.h>
#include <polyisa/testing/trials.h>

#include <string>

namespace polyisa::testing {

struct Inputs {
  Arguments arguments;
  std::string obstacle;  // Why this trial has no valid arguments, though others may.
  std::string mistake;   // What the kernel's `prepare` did wrong.
};

Inputs make_inputs(const Subject& subject, const Trial& trial, Random& random);

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_INPUTS_H_
