#include <xnnpack.h>

#include <cmath>
#include <memory>

#include "peers.h"

std::function<void()> xnnpack(const Function& function, const void* a, const void* b, void* out,
                              size_t n) {
  if (xnn_initialize(nullptr) != xnn_status_success) return {};
  const std::string name = function.operation + "_" + function.type;
  const auto* x = static_cast<const float*>(a);
  const auto* y = static_cast<const float*>(b);
  xnn_operator_t made = nullptr;
  bool ready = false;
#define PREPARE(ours, theirs, ...)                                                             \
  if (name == (ours)) {                                                                        \
    ready = xnn_create_##theirs(__VA_ARGS__, &made) == xnn_status_success &&                   \
            xnn_setup_##theirs(made, 1, &n, 1, &n, x, y, static_cast<float*>(out), nullptr) == \
                xnn_status_success;                                                            \
  }
  PREPARE("add_f32", add_nd_f32, -INFINITY, INFINITY, 0)
  PREPARE("sub_f32", subtract_nd_f32, -INFINITY, INFINITY, 0)
  PREPARE("mul_f32", multiply_nd_f32, -INFINITY, INFINITY, 0)
  PREPARE("maximum_f32", maximum_nd_f32, 0)
  PREPARE("squared_difference_f32", squared_difference_nd_f32, 0)
  PREPARE("add_f16", add_nd_f16, -INFINITY, INFINITY, 0)
  PREPARE("mul_f16", multiply_nd_f16, -INFINITY, INFINITY, 0)
#undef PREPARE
  const std::shared_ptr<xnn_operator> owned(made, [](xnn_operator_t op) {
    if (op != nullptr) xnn_delete_operator(op);
  });
  if (!ready) return {};
  return [owned] { xnn_run_operator(owned.get(), nullptr); };
}
