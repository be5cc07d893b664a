#include "choice.h"

template <class T>
int gemm([[maybe_unused]] const void* product) {
#if POLYOPS_CUSTOM_GEMM
  using namespace polyops::gemm;
  return run_product<FloatStep<T>>(*static_cast<const Product*>(product));
#else
  return 0;
#endif
}
