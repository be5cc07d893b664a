#include "blas.h"

#include <initializer_list>

namespace polyops::gemm {
namespace {

constexpr char kName[] = "polyops_sgemm";

int check_stride(const char* name, const Stored& matrix) {
  if (matrix.stride >= matrix.columns) return POLYOPS_OK;
  return polyops_set_error(POLYOPS_ERROR_ARGUMENT, "%s: ld%s is %zu, but must be at least %zu",
                           kName, name, matrix.stride, matrix.columns);
}

int check_memory(const char* name, const Stored& matrix) {
  if (!matrix.data) return polyops_set_error(POLYOPS_ERROR_ARGUMENT, "%s: %s is NULL", kName, name);
  Index bytes = 0;
  if (__builtin_mul_overflow(matrix.rows - 1, matrix.stride, &bytes) ||
      __builtin_add_overflow(bytes, matrix.columns, &bytes) ||
      __builtin_mul_overflow(bytes, sizeof(float), &bytes)) {
    return polyops_set_error(POLYOPS_ERROR_OVERFLOW, "%s: %s is beyond the address space", kName,
                             name);
  }
  return POLYOPS_OK;
}

// Blocks of one matrix interleave without sharing an element, which BLAS allows.
[[gnu::noinline]] bool share_elements(const Stored& first, const Stored& second) {
  int64_t layouts[2][4];
  DLTensor tensors[2];
  for (const int i : {0, 1}) {
    const Stored& matrix = i ? second : first;
    layouts[i][0] = static_cast<int64_t>(matrix.rows);
    layouts[i][1] = static_cast<int64_t>(matrix.columns);
    layouts[i][2] = static_cast<int64_t>(matrix.rows > 1 ? matrix.stride : matrix.columns);
    layouts[i][3] = 1;
    tensors[i] = {const_cast<float*>(matrix.data),
                  {kDLCPU, 0},
                  2,
                  {kDLFloat, 32, 1},
                  layouts[i],
                  layouts[i] + 2,
                  0};
  }
  return polyops_tensor_overlap(&tensors[0], &tensors[1]);
}

int check_input(const char* name, const Stored& input, const Stored& c) {
  if (int error = check_memory(name, input)) return error;
  if (input.bounds().lies_apart_from(c.bounds()) || !share_elements(input, c)) return POLYOPS_OK;
  return polyops_set_error(POLYOPS_ERROR_OVERLAP, "%s: c overlaps %s", kName, name);
}

void scale(float* c, size_t m, size_t n, size_t ldc, float beta) {
  for (size_t row = 0; row < m && beta != 1; ++row) {
    float* values = c + row * ldc;
    for (size_t i = 0; i < n; ++i) values[i] = beta == 0 ? 0 : beta * values[i];
  }
}

}  // namespace

int checked_sgemm(const Call& call, bool trans_a, bool trans_b, float alpha, float beta) {
  const auto [a, b, c] = Matrices(call, trans_a, trans_b);
  if (int error = check_stride("a", a)) return error;
  if (int error = check_stride("b", b)) return error;
  if (int error = check_stride("c", c)) return error;
  if (call.m == 0 || call.n == 0) return POLYOPS_OK;
  if (int error = check_memory("c", c)) return error;
  if (call.k == 0 || alpha == 0) {
    scale(call.c, c.rows, c.columns, c.stride, beta);
    return POLYOPS_OK;
  }
  if (int error = check_input("a", a, c)) return error;
  if (int error = check_input("b", b, c)) return error;

  Product p = plain_product(Type::kF32, Type::kF32, Type::kF32);
  p.m = call.m;
  p.n = call.n;
  p.k = call.k;
  p.a = a.matrix(trans_a);
  p.b = b.matrix(trans_b);
  p.c = {reinterpret_cast<char*>(call.c), c.matrix(false).row, sizeof(float)};
  p.alpha = alpha;
  p.beta = beta;
  return multiply(kName, p);
}

int refuse_transposes(int trans_a, int trans_b) {
  return polyops_set_error(POLYOPS_ERROR_ARGUMENT, "%s: trans_%s is %d, but must be 0 or 1", kName,
                           trans_a & ~1 ? "a" : "b", trans_a & ~1 ? trans_a : trans_b);
}

}  // namespace polyops::gemm
