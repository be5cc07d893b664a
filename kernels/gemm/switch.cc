// The switch between the tuned product and the reference one.

#include <strings.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "product.h"

namespace polyops::gemm {
namespace {

enum class Choice { kUnread, kTuned, kReference };
std::atomic<Choice> choice{POLYOPS_CUSTOM_GEMM ? Choice::kUnread : Choice::kReference};

bool is_among(const char* text, std::initializer_list<const char*> words) {
  for (const char* word : words) {
    if (strcasecmp(text, word) == 0) return true;
  }
  return false;
}

Choice read_environment() {
  const char* value = std::getenv("POLYOPS_CUSTOM_GEMM");
  if (!value || is_among(value, {"", "1", "true", "on"})) return Choice::kTuned;
  if (is_among(value, {"0", "false", "off"})) return Choice::kReference;
  std::fprintf(stderr, "polyops: ignoring POLYOPS_CUSTOM_GEMM=%s; use 0, false, 1 or true\n",
               value);
  return Choice::kTuned;
}

}  // namespace

bool tuned_product_is_on() {
  Choice current = choice.load(std::memory_order_relaxed);
  if (current == Choice::kUnread) {
    current = read_environment();
    choice.store(current, std::memory_order_relaxed);
  }
  return current == Choice::kTuned;
}

}  // namespace polyops::gemm

extern "C" POLYOPS_HIDDEN const char* polyops_gemm_report_option(size_t index) {
  if (index > 0) return nullptr;
  return polyops::gemm::tuned_product_is_on() ? "matrix product: tuned"
                                              : "matrix product: reference";
}
