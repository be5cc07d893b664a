// One call's arguments, as bytes that can be copied, compared and sent to another process.

#ifndef POLYISA_TESTING_ARGUMENTS_H_
#define POLYISA_TESTING_ARGUMENTS_H_

#include <polyisa/testing/description.h>

#include <string>
#include <vector>

namespace polyisa::testing {

using Bytes = std::vector<unsigned char>;

// For each parameter, its value or its array's items. The result is last.
using Arguments = std::vector<Bytes>;

// A function with the layouts of its parameters.
struct Subject {
  explicit Subject(const Function& described);

  size_t parameter_count() const { return layouts.size(); }
  Role role(size_t index) const { return function.parameters[index].role; }
  const char* name(size_t index) const { return function.parameters[index].name; }
  bool is_array(size_t index) const { return function.parameters[index].extent != nullptr; }
  // A plain integer. The generator cannot tell those from structs and enums with the same role.
  bool is_size(size_t index) const;
  bool is_written(size_t index) const { return role(index) >= Role::kOutput; }

  // Why the function cannot be checked, or nothing.
  std::string obstacle() const;
  // As in "x[33], alpha = 0.5, n = 33".
  std::string describe(const Arguments& arguments) const;

  const Function& function;
  std::vector<Layout> layouts;
};

// The arguments as generated code takes them.
class Frame {
 public:
  Frame(const Subject& subject, Arguments& arguments);
  Frame(const Frame&) = delete;

  void move_array(size_t index, void* address) { arrays_[index] = address; }
  Slots slots() const { return slots_.data(); }

 private:
  std::vector<void*> arrays_;
  std::vector<void*> slots_;
};

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_ARGUMENTS_H_
