// Puts choices, and mistakes in the settings, into words.
//
// `Out` is any type with a function `put(Out&, char)`.

#ifndef POLYISA_CPU_EXPLAIN_H_
#define POLYISA_CPU_EXPLAIN_H_

#include <polyisa/cpu/choose.h>

namespace polyisa::cpu {
namespace {

template <class Out>
POLYISA_EARLY void print_one(Out& out, const char* string) {
  while (*string != '\0') put(out, *string++);
}

// Users' text, which must not break the line.
template <class Out>
POLYISA_EARLY void print_one(Out& out, Text text) {
  for (size_t i = 0; i != text.size; ++i) {
    put(out, static_cast<unsigned char>(text.data[i]) < ' ' ? '?' : text.data[i]);
  }
}

template <class Out, class... Parts>
POLYISA_EARLY void print(Out& out, Parts... parts) {
  (print_one(out, parts), ...);
}

template <class Catalog, class Out>
POLYISA_EARLY void print_variable(Out& out, int scope, const char* suffix) {
  print(out, scope == kThisLibrary ? Catalog::kVariablePrefix : "POLYISA", suffix);
}

template <class Catalog, class Out>
POLYISA_EARLY void print_missing(Out& out, uint8_t target, Features present) {
  print(out, Catalog::kTargets[target].name, " needs");
  const Features missing = Catalog::kTargets[target].features & ~present;
  for (size_t i = 0; i != Catalog::kFeatureCount; ++i) {
    if ((missing >> i & 1) != 0) print(out, " ", Catalog::kFeatures[i].name);
  }
}

template <class Catalog, class Out>
POLYISA_EARLY void print_reason(Out& out, Choice choice, Features enabled) {
  if (choice.reason == Reason::kHighestBuilt) {
    print(out, "the highest target built");
  } else if (choice.reason == Reason::kCapped) {
    print(out, "capped at ", Catalog::kTargets[choice.other].name, " by ");
    print_variable<Catalog>(out, choice.scope, "_MAX_TARGET");
  } else {
    print(out, choice.reason == Reason::kDisabled ? "features are disabled: "
                                                  : "the highest that this CPU runs: ");
    print_missing<Catalog>(out, choice.other, enabled);
  }
}

template <class Catalog, class Out>
POLYISA_EARLY void print_choice(Out& out, size_t function, Choice choice, Features enabled) {
  const uint8_t target = targets_of<Catalog>(function).rows[choice.index];
  print(out, Catalog::kLibrary, ": ", Catalog::kFunctions[function].name, " -> ",
        Catalog::kTargets[target].name, " (");
  print_reason<Catalog>(out, choice, enabled);
  print(out, ")\n");
}

// Starts the one line that a mistake gets. The caller ends it with what is valid.
template <class Catalog, class Out>
POLYISA_EARLY void print_unknown(Out& out, int scope, const char* suffix, const char* kind,
                                 Text name) {
  print(out, Catalog::kLibrary, ": ignoring unknown ", kind, " '", name, "' in ");
  print_variable<Catalog>(out, scope, suffix);
  print(out, "; valid ", kind, "s:");
}

template <class Out, class Row, size_t N>
POLYISA_EARLY void print_names(Out& out, const Row (&rows)[N], size_t count) {
  for (size_t i = 0; i != count; ++i) print(out, i == 0 ? " " : ", ", rows[i].name);
  print(out, "\n");
}

template <class Catalog>
POLYISA_EARLY bool names_a_function(Text pattern) {
  for (size_t i = 0; i != Catalog::kFunctionCount; ++i) {
    if (closeness(pattern, Catalog::kFunctions[i]) != 0) return true;
  }
  return pattern.size == 0;
}

template <class Catalog, class Out>
POLYISA_EARLY void print_mistakes(Out& out, const Settings& settings) {
  for (int scope = 0; scope != kScopeCount; ++scope) {
    for (Text rest = text_of(settings.max_target[scope]); rest.size != 0;) {
      const Text text = take_until(rest, ',');
      if (text.size == 0) continue;
      CapItem item POLYISA_UNINITIALIZED;
      split_cap(text, item);
      if (find_row(Catalog::kTargetNames, item.target) < 0) {
        print_unknown<Catalog>(out, scope, "_MAX_TARGET", "target", item.target);
        print_names(out, Catalog::kTargets, Catalog::kTargetCount);
      } else if (!names_a_function<Catalog>(item.pattern)) {
        print_unknown<Catalog>(out, scope, "_MAX_TARGET", "kernel", item.pattern);
        print_names(out, Catalog::kFunctions, Catalog::kFunctionCount);
      }
    }
    for (Text rest = text_of(settings.disable_features[scope]); rest.size != 0;) {
      const Text name = take_until(rest, ',');
      if (name.size == 0 || find_row(Catalog::kFeatureNames, name) >= 0) continue;
      print_unknown<Catalog>(out, scope, "_DISABLE_FEATURES", "feature", name);
      print_names(out, Catalog::kFeatures, Catalog::kFeatureCount);
    }
    const Text level = text_of(settings.verbose[scope]);
    if (level.size != 0 && verbosity_in(level.data) < 0) {
      print_unknown<Catalog>(out, scope, "_VERBOSE", "level", level);
      print(out, " 0, 1, 2\n");
    }
  }
}

}  // namespace
}  // namespace polyisa::cpu

#endif  // POLYISA_CPU_EXPLAIN_H_
