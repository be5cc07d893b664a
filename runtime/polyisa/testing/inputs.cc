#include <polyisa/testing/faults.h>
#include <polyisa/testing/inputs.h>
#include <polyisa/testing/number.h>
#include <polyisa/testing/scalars.h>

#include <algorithm>

namespace polyisa::testing {
namespace {

constexpr int64_t kMostItems = int64_t{1} << 28;
constexpr int kMostPreparations = 4;

// Gives each array its extent. False if one had to grow or cannot be made.
bool fit_arrays(const Subject& subject, Arguments& arguments) {
  const Frame frame(subject, arguments);
  bool fits = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!subject.is_array(i)) continue;
    int64_t extent = -1;
    guarded([&] { extent = subject.function.parameters[i].extent(frame.slots()); });
    if (extent < 0 || extent > kMostItems) return false;
    const size_t size = static_cast<size_t>(extent) * subject.layouts[i].size;
    fits &= size <= arguments[i].size();
    arguments[i].resize(size);
  }
  return fits;
}

void fill_arrays(const Subject& subject, Style style, Random& random, Arguments& arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!subject.is_array(i)) continue;
    // An expression never reads its outputs, which must not hold the right result beforehand.
    const bool only_written = subject.is_written(i) && !subject.function.steps.empty();
    if (only_written) {
      std::fill(arguments[i].begin(), arguments[i].end(), 0x5b);
    } else {
      fill(arguments[i], subject.layouts[i], style, subject.function.tolerance, random);
    }
  }
}

// `prepare` may change sizes too. If an array grew, it has to see the new items.
void fill_and_prepare(const Subject& subject, Style style, Random& random, Inputs& inputs) {
  for (int round = 0; round < kMostPreparations; ++round) {
    fill_arrays(subject, style, random, inputs.arguments);
    if (!subject.function.prepare) return;
    const Frame frame(subject, inputs.arguments);
    if (const Fault fault = guarded([&] { subject.function.prepare(frame.slots()); })) {
      inputs.mistake = format("its `prepare` %s", fault.what);
      return;
    }
    if (fit_arrays(subject, inputs.arguments)) return;
  }
  inputs.obstacle = "its `prepare` keeps making an array longer";
}

}  // namespace

Inputs make_inputs(const Subject& subject, const Trial& trial, Random& random) {
  Inputs inputs;
  inputs.obstacle = choose_scalars(subject, trial, random, inputs.arguments);
  if (!inputs.obstacle.empty()) return inputs;
  fit_arrays(subject, inputs.arguments);
  fill_and_prepare(subject, trial.style, random, inputs);
  if (trial.alias.output != kNone) {
    // So that the results are the same in place as apart, even where the output is read.
    Bytes& output = inputs.arguments[static_cast<size_t>(trial.alias.output)];
    const Bytes& input = inputs.arguments[static_cast<size_t>(trial.alias.input)];
    std::copy_n(input.begin(), std::min(input.size(), output.size()), output.begin());
  }
  return inputs;
}

}  // namespace polyisa::testing
