#include "tiny_tiles.h"

const void* gemm_tiny() {
#if POLYOPS_CUSTOM_GEMM
  using namespace polyops::gemm;
  static constexpr TinyKernels kKernels =
      tiny_kernels(std::make_integer_sequence<int, kTinySide>{});
  return &kKernels;
#else
  return nullptr;
#endif
}
