// Reads the environment variables' text. A name that is not known has no effect here.

#ifndef POLYISA_CPU_SETTINGS_H_
#define POLYISA_CPU_SETTINGS_H_

#include <polyisa/cpu/facts.h>
#include <polyisa/cpu/text.h>

namespace polyisa::cpu {
namespace {

// Each setting has two variables, as in DEMO_VERBOSE and POLYISA_VERBOSE. The first one wins.
enum Scope : uint8_t { kThisLibrary, kEveryLibrary, kScopeCount };

// Null where a variable is not set.
struct Settings {
  const char* max_target[kScopeCount];
  const char* disable_features[kScopeCount];
  const char* verbose[kScopeCount];
};

// The row that `name` stands for. Negative if it is unknown or of another architecture.
template <class Row, size_t N>
POLYISA_EARLY int row_called(const Row (&names)[N], Text name) {
  const int index = find_row(names, name);
  return index < 0 ? index : names[index].row;
}

// One item of MAX_TARGET: `target` or `pattern=target`.
struct CapItem {
  Text pattern;  // Empty where the cap is for every kernel.
  Text target;
};

POLYISA_EARLY inline void split_cap(Text text, CapItem& item) {
  const bool ends_in_equals = text.size != 0 && text.data[text.size - 1] == '=';
  item.pattern = take_until(text, '=');
  item.target = take_until(text, ',');
  if (item.target.size == 0 && !ends_in_equals) {
    item.target = item.pattern;
    item.pattern.size = 0;
  }
}

// How closely a pattern names a function: 0 if not at all, and more for a closer one.
template <class Function>
POLYISA_EARLY size_t closeness(Text pattern, const Function& function) {
  if (pattern.size == 0) return 1;
  const bool is_prefix = pattern.data[pattern.size - 1] == '*';
  if (is_prefix) --pattern.size;
  if (!starts_with_any_case(function.name, pattern)) return 0;
  if (is_prefix) return 2 + 2 * pattern.size;
  const bool is_whole =
      function.name[pattern.size] == '\0' || pattern.size == function.kernel_name_size;
  return is_whole ? 3 + 2 * pattern.size : 0;
}

struct Cap {
  int target;  // A row of kTargets; negative for no cap.
  Scope scope;
};

// The item that names the function most closely counts, and of equals the last.
template <class Catalog>
POLYISA_EARLY Cap cap_of(const Settings& settings, size_t function) {
  for (int scope = 0; scope != kScopeCount; ++scope) {
    Cap cap = {-1, static_cast<Scope>(scope)};
    size_t closest = 1;
    for (Text rest = text_of(settings.max_target[scope]); rest.size != 0;) {
      CapItem item POLYISA_UNINITIALIZED;
      split_cap(take_until(rest, ','), item);
      const size_t close = closeness(item.pattern, Catalog::kFunctions[function]);
      const int target = close < closest ? -1 : row_called(Catalog::kTargetNames, item.target);
      if (target >= 0) {
        cap.target = target;
        closest = close;
      }
    }
    if (cap.target >= 0) return cap;
  }
  return {-1, kEveryLibrary};
}

// What is left of `detected` without the disabled features and all that need them.
template <class Catalog>
POLYISA_EARLY Features enabled_features(const Settings& settings, Features detected) {
  Features disabled = 0;
  for (int scope = 0; scope != kScopeCount && disabled == 0; ++scope) {
    for (Text rest = text_of(settings.disable_features[scope]); rest.size != 0;) {
      const int row = row_called(Catalog::kFeatureNames, take_until(rest, ','));
      if (row >= 0) disabled |= Features{1} << row;
    }
  }
  return usable<Catalog>(detected & ~disabled);
}

// Negative unless the text is a level.
POLYISA_EARLY inline int verbosity_in(const char* value) {
  Text rest = text_of(value);
  if (rest.size == 0) return -1;
  const Text level = take_until(rest, '\0');
  return level.size == 1 && level.data[0] >= '0' && level.data[0] <= '2' ? level.data[0] - '0' : -1;
}

POLYISA_EARLY inline int verbosity_of(const Settings& settings) {
  for (const char* value : settings.verbose) {
    if (verbosity_in(value) >= 0) return verbosity_in(value);
  }
  return 0;
}

}  // namespace
}  // namespace polyisa::cpu

#endif  // POLYISA_CPU_SETTINGS_H_
