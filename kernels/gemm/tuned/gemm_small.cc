#include "small_table.h"

template <class T>
const void* gemm_small() {
#if POLYOPS_CUSTOM_GEMM
  return &polyops::gemm::kSmallTable<T>.all;
#else
  return nullptr;
#endif
}
