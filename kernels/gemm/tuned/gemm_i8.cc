#include "choice.h"

int gemm_i8([[maybe_unused]] const void* product) {
#if POLYOPS_CUSTOM_GEMM
  using namespace polyops::gemm;
  return run_product<IntegerStep>(*static_cast<const Product*>(product));
#else
  return 0;
#endif
}
