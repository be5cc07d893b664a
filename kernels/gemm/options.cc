#include "options.h"

namespace polyops::gemm {
namespace {

constexpr int32_t kLowestExponent = -31, kHighestExponent = 7;

struct Range {
  int32_t low, high;
};

constexpr Range range_of(Type type) {
  return type == Type::kU8   ? Range{0, UINT8_MAX}
         : type == Type::kI8 ? Range{INT8_MIN, INT8_MAX}
                             : Range{INT32_MIN, INT32_MAX};
}

int check_zero_point(const char* name, int32_t value, Type type) {
  const Range range = range_of(type);
  if (value >= range.low && value <= range.high) return POLYOPS_OK;
  return polyops_set_error(POLYOPS_ERROR_ARGUMENT,
                           "polyops_matmul: %s_zero_point is %d, but %s holds %d to %d", name,
                           value, name, range.low, range.high);
}

// An array of the options is read while c is written.
int check_array(const char* name, const void* data, Index count, Index size, const Result& c) {
  if (reinterpret_cast<uintptr_t>(data) & static_cast<uintptr_t>(size - 1)) {
    return polyops_set_error(POLYOPS_ERROR_ARGUMENT,
                             "polyops_matmul: %s is not aligned to %td bytes", name, size);
  }
  if (c.bounds && c.bounds->lies_apart_from({data, static_cast<size_t>(count * size)})) {
    return POLYOPS_OK;
  }
  int64_t length = count;
  const DLDataType type{kDLInt, static_cast<uint8_t>(8 * size), 1};
  const DLTensor array{const_cast<void*>(data), c.tensor.device, 1, type, &length, nullptr, 0};
  if (!polyops_tensor_overlap(&array, &c.tensor)) return POLYOPS_OK;
  return polyops_set_error(POLYOPS_ERROR_OVERLAP, "polyops_matmul: c overlaps %s", name);
}

// No early exit, so that it vectorises.
bool all_up_to(int32_t highest, const int32_t* exponents, Index count) {
  uint32_t signs = 0;
  for (Index i = 0; i < count; ++i) {
    const auto exponent = static_cast<uint32_t>(exponents[i]);
    signs |= (exponent + -kLowestExponent) | (static_cast<uint32_t>(highest) - exponent);
  }
  return signs >> 31 == 0;
}

int check_exponents(const int32_t* exponents, Index count) {
  if (all_up_to(kHighestExponent, exponents, count)) return POLYOPS_OK;
  Index i = 0;
  while (exponents[i] >= kLowestExponent && exponents[i] <= kHighestExponent) ++i;
  return polyops_set_error(POLYOPS_ERROR_ARGUMENT,
                           "polyops_matmul: exponent[%td] is %d, but must be from %d to %d", i,
                           exponents[i], kLowestExponent, kHighestExponent);
}

int apply_requantisation(const polyops_matmul_options& options, const Result& c, Product& p) {
  if (!options.multiplier || !options.exponent) {
    return polyops_set_error(POLYOPS_ERROR_ARGUMENT,
                             "polyops_matmul: an 8-bit c needs a multiplier and an exponent");
  }
  p.per_channel = options.per_channel != 0;
  p.multiplier = options.multiplier;
  p.exponent = options.exponent;
  p.c_zero_point = options.c_zero_point;
  const Index count = p.per_channel ? p.n : 1;
  if (int error = check_zero_point("c", p.c_zero_point, p.c_type)) return error;
  if (int error = check_array("multiplier", p.multiplier, count, 4, c)) return error;
  if (int error = check_array("exponent", p.exponent, count, 4, c)) return error;
  p.has_large_exponent = !all_up_to(kHighestSmallExponent, p.exponent, count);
  return p.has_large_exponent ? check_exponents(p.exponent, count) : POLYOPS_OK;
}

// The nearest whole number inside the type, upwards or downwards. This spares a link to libm.
double whole(double bound, Range range, bool upwards) {
  if (bound <= range.low) return range.low;
  if (bound >= range.high) return range.high;
  const double truncated = static_cast<int32_t>(bound);
  return upwards ? truncated + (truncated < bound) : truncated - (truncated > bound);
}

int apply_clamp(const polyops_matmul_options& options, Product& p) {
  const Range range = range_of(p.c_type);
  p.clamp = options.clamp != 0;
  p.low = p.clamp ? options.clamp_min : range.low;
  p.high = p.clamp ? options.clamp_max : range.high;
  if (p.clamp && p.low <= p.high && !is_float(p.c_type)) {
    p.low = whole(p.low, range, true);
    p.high = whole(p.high, range, false);
  }
  if (p.low <= p.high) return POLYOPS_OK;
  return polyops_set_error(POLYOPS_ERROR_ARGUMENT,
                           "polyops_matmul: no value lies between clamp_min %g and clamp_max %g",
                           options.clamp_min, options.clamp_max);
}

}  // namespace

int apply_options(const polyops_matmul_options& options, const Result& c, Product& p) {
  if (int error = apply_clamp(options, p)) return error;
  p.bias = static_cast<const char*>(options.bias);
  if (p.bias) {
    if (int error = check_array("bias", p.bias, p.n, larger(size_of(p.c_type), 4), c)) return error;
  }
  if (is_float(p.c_type)) {
    const bool has_zero_point = options.a_zero_point | options.b_zero_point | options.c_zero_point;
    if (!has_zero_point && !options.multiplier && !options.exponent) return POLYOPS_OK;
    return polyops_set_error(
        POLYOPS_ERROR_ARGUMENT,
        "polyops_matmul: a zero point, a multiplier and an exponent are for integers only");
  }
  p.a_zero_point = options.a_zero_point;
  p.b_zero_point = options.b_zero_point;
  if (int error = check_zero_point("a", p.a_zero_point, p.a_type)) return error;
  if (int error = check_zero_point("b", p.b_zero_point, p.b_type)) return error;
  return p.c_type == Type::kI32 ? POLYOPS_OK : apply_requantisation(options, c, p);
}

}  // namespace polyops::gemm
