#include <polyisa/testing/arguments.h>
#include <polyisa/testing/number.h>

namespace polyisa::testing {

Subject::Subject(const Function& described) : function(described) {
  for (const Parameter& parameter : function.parameters) layouts.push_back(parameter.layout());
}

bool Subject::is_size(size_t index) const {
  const std::vector<Field>& fields = layouts[index].fields;
  return role(index) == Role::kSize && fields.size() == 1 && is_integer(fields[0].type) &&
         fields[0].meaning == Meaning::kNumber;
}

std::string Subject::obstacle() const {
  if (function.obstacle) return function.obstacle;
  for (size_t i = 0; i < parameter_count(); ++i) {
    for (const Field& field : layouts[i].fields) {
      if (field.meaning == Meaning::kLongDouble) return format("'%s' holds a long double", name(i));
      if (field.meaning == Meaning::kByte && function.tolerance && is_written(i)) {
        return format("the tolerance cannot be applied, as the fields of '%s' are unknown",
                      name(i));
      }
      if (field.meaning != Meaning::kPointer || role(i) == Role::kResult) continue;
      if (function.in_module) {
        return format("'%s' holds a pointer, which cannot be sent to another process", name(i));
      }
      if (!function.prepare) return format("'%s' holds a pointer that no `prepare` sets", name(i));
    }
  }
  return {};
}

std::string Subject::describe(const Arguments& arguments) const {
  std::string text;
  for (size_t i = 0; i + 1 < parameter_count(); ++i) {
    text += format("%s%s", i ? ", " : "", name(i));
    if (is_array(i)) {
      text += "[" + std::to_string(arguments[i].size() / layouts[i].size) + "]";
      continue;
    }
    const char* separator = layouts[i].fields.size() > 1 ? " = {" : " = ";
    for (const Field& field : layouts[i].fields) {
      text += separator + to_text(field.type, read_number(field.type, &arguments[i][field.offset]));
      separator = ", ";
    }
    if (layouts[i].fields.size() > 1) text += "}";
  }
  return text;
}

Frame::Frame(const Subject& subject, Arguments& arguments)
    : arrays_(arguments.size()), slots_(arguments.size()) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    arrays_[i] = arguments[i].data();
    slots_[i] = subject.is_array(i) ? &arrays_[i] : arrays_[i];
  }
}

}  // namespace polyisa::testing
