// The expression language on one element at a time, as the manual words it.

#ifndef POLYISA_TESTING_OPERATIONS_H_
#define POLYISA_TESTING_OPERATIONS_H_

#include <polyisa/testing/formula.h>

namespace polyisa::testing {

// Any operation whose result is defined to the bit: all but exp, log and tanh.
Number compute(Op op, Type type, const Number& a, const Number& b = {}, const Number& c = {});

Number convert(Type from, Type to, const Number& number);

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_OPERATIONS_H_
