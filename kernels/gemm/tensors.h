// The two ways from the tensors of polyops_matmul to a product.

#ifndef POLYOPS_GEMM_TENSORS_H_
#define POLYOPS_GEMM_TENSORS_H_

#include "options.h"

namespace polyops::gemm {

// Takes any tensors, and names what is wrong with them.
int checked_matmul(polyops_context* context, const DLTensor* a, const DLTensor* b, DLTensor* c,
                   const polyops_matmul_options& options);

constexpr char kMatmul[] = "polyops_matmul";

inline Type type_of(const DLTensor& tensor) {
  const DLDataType type = tensor.dtype;
  if (type.code == kDLFloat && type.bits == 32) return Type::kF32;
  if (type.code == kDLFloat && type.bits == 64) return Type::kF64;
  if (type.code == kDLInt && type.bits == 8) return Type::kI8;
  if (type.code == kDLUInt && type.bits == 8) return Type::kU8;
  if (type.code == kDLInt && type.bits == 32) return Type::kI32;
  return Type::kOther;
}

inline bool types_agree(Type a, Type b, Type c) {
  if (is_float(c)) return a == c && b == c;
  return size_of(a) == 1 && size_of(b) == 1 && c != Type::kOther;
}

inline bool keeps_b(const polyops_context* context, const polyops_matmul_options& options) {
  return options.b_key != 0 && polyops_context_caching(context);
}

inline int multiply_in(polyops_context* context, const DLTensor* b,
                       const polyops_matmul_options& options, Product& p) {
  p.context = context;
  if (keeps_b(context, options)) {
    p.keyed_b = b;
    p.b_key = options.b_key;
  }
  return multiply(kMatmul, p);
}

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_TENSORS_H_
