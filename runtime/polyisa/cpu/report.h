// A library's _report.

#ifndef POLYISA_CPU_REPORT_H_
#define POLYISA_CPU_REPORT_H_

#include <polyisa/cpu/hardware.h>
#include <polyisa/cpu/json.h>
#include <polyisa/cpu/queries.h>

#include <stdlib.h>

namespace polyisa::cpu {
namespace {

// Gives the option at an index, or null past the last.
using OptionList = const char* (*)(size_t);

inline void print_compiler(Json& json) {
#if defined(__apple_build_version__)
  print(json, "\"AppleClang ", size_t{__clang_major__}, ".", size_t{__clang_minor__}, "\"");
#elif defined(__clang__)
  print(json, "\"Clang ", size_t{__clang_major__}, ".", size_t{__clang_minor__}, "\"");
#else
  print(json, "\"GCC ", size_t{__GNUC__}, ".", size_t{__GNUC_MINOR__}, "\"");
#endif
}

template <class Catalog>
void print_build(Json& json, OptionList options) {
  print(json, " \"build\": {\"compiler\": ");
  print_compiler(json);
  print(json, ", \"polyisa\": ", Quoted{Catalog::kGeneratorVersion},
        ", \"architecture\": ", Quoted{Catalog::kArchitecture}, ", \"options\": [");
  for (size_t i = 0; options != nullptr; ++i) {
    const char* option = options(i);
    if (option == nullptr) break;
    print(json, i == 0 ? "" : ", ", Quoted{option});
  }
  print(json, "]},\n");
}

inline void print_hardware(Json& json, const Hardware& cpu) {
  print(json, " \"cpu\": {\"name\": ", Quoted{cpu.name}, ", \"cores\": ", cpu.cores,
        ", \"l1_bytes\": ", cpu.l1_bytes, ", \"l2_bytes\": ", cpu.l2_bytes,
        ", \"l3_bytes\": ", cpu.l3_bytes, ", \"source\": ", Quoted{cpu.source}, "},\n");
}

template <class Catalog>
void print_features(Json& json, Features enabled) {
  print(json, " \"features\": [");
  for (size_t i = 0; i != Catalog::kFeatureCount; ++i) {
    print(json, i == 0 ? "" : ",", "\n  {\"name\": ", Quoted{Catalog::kFeatures[i].name},
          ", \"description\": ", Quoted{Catalog::kFeatureDescriptions[i]},
          ", \"available\": ", (enabled >> i & 1) != 0 ? "true}" : "false}");
  }
  print(json, "],\n");
}

template <class Catalog>
void print_kernels(Json& json, const Decisions<Catalog>& decisions) {
  print(json, " \"kernels\": [");
  for (size_t i = 0; i != Catalog::kFunctionCount; ++i) {
    print(json, i == 0 ? "" : ",", "\n  {\"name\": ", Quoted{Catalog::kFunctions[i].name},
          ", \"targets\": [");
    const auto& list = targets_of<Catalog>(i);
    for (uint8_t j = 0; j != list.count; ++j) {
      print(json, j == 0 ? "" : ", ", Quoted{Catalog::kTargets[list.rows[j]].name});
    }
    print(json, "], \"selected\": ", Quoted{selected_target(decisions, i)}, ", \"reason\": \"");
    print_reason<Catalog>(json, decisions.choice(i), decisions.enabled());
    print(json, "\"}");
  }
  print(json, "]");
}

// A static instance, which starts as zeros, writes the text when it is first asked.
template <class Catalog>
class Report {
 public:
  const char* get(const Decisions<Catalog>& decisions, const Hardware& cpu, OptionList options) {
    char* known = __atomic_load_n(&text_, __ATOMIC_ACQUIRE);
    if (known != nullptr) return known;
    // The first round only measures. A third is needed only if the options have grown meanwhile.
    Json json = {nullptr, 0, 0};
    for (write(json, decisions, cpu, options); json.size > json.capacity;
         write(json, decisions, cpu, options)) {
      free(json.data);
      json = {static_cast<char*>(malloc(json.size)), json.size, 0};
      if (json.data == nullptr) return "{\"error\": \"out of memory\"}";
    }
    if (__atomic_compare_exchange_n(&text_, &known, json.data, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE)) {
      return json.data;
    }
    free(json.data);
    return known;
  }

  void release() { free(__atomic_exchange_n(&text_, nullptr, __ATOMIC_ACQ_REL)); }

 private:
  static void write(Json& json, const Decisions<Catalog>& decisions, const Hardware& cpu,
                    OptionList options) {
    print(json, "{\"library\": ", Quoted{Catalog::kLibrary},
          ", \"dispatch\": ", Quoted{POLYISA_USES_IFUNC ? "ifunc" : "table"}, ",\n");
    print_build<Catalog>(json, options);
    print_hardware(json, cpu);
    print_features<Catalog>(json, decisions.enabled());
    print_kernels(json, decisions);
    print(json, "}");
    put(json, '\0');
  }

  char* text_;
};

}  // namespace
}  // namespace polyisa::cpu

#endif  // POLYISA_CPU_REPORT_H_
