// XNNPACK's operator is made and set up beforehand, so only its run is timed.

#include <cpuinfo.h>
#include <xnnpack.h>

#include <cmath>
#include <memory>
#include <stdexcept>

#include "peers.h"

namespace {

void require(xnn_status status) {
  if (status != xnn_status_success) throw std::runtime_error("XNNPACK failed");
}

void initialize() {
  cpuinfo_initialize();
#ifdef __x86_64__
  // It has no setting for this, but chooses its kernels by what cpuinfo says.
  if (bench::capped_to_avx2()) cpuinfo_isa.avx512f = false;
#endif
  require(xnn_initialize(nullptr));
}

}  // namespace

bench::Contestant xnnpack_peer(const Case& sum, Arrays arrays) {
  initialize();
  xnn_operator_t made = nullptr;
  require(xnn_create_add_nd_f32(-INFINITY, INFINITY, 0, &made));
  const std::shared_ptr<xnn_operator> add(made, xnn_delete_operator);
  const std::vector<size_t> a(sum.a.begin(), sum.a.end()), b(sum.b.begin(), sum.b.end());
  require(xnn_setup_add_nd_f32(made, a.size(), a.data(), b.size(), b.data(), arrays.a, arrays.b,
                               arrays.out, nullptr));
  return bench::peer("XNNPACK", [add] { xnn_run_operator(add.get(), nullptr); });
}
