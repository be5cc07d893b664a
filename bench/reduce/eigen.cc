#include <Eigen/Core>

#include "peers.h"

namespace eigen {
namespace {

template <typename T, typename Stored>
auto view(const Stored* x, size_t n) {
  return Eigen::Map<const Eigen::VectorX<T>>(reinterpret_cast<const T*>(x),
                                             static_cast<Eigen::Index>(n));
}

template <typename Result, typename T, typename Stored>
Result sum(const Stored* x, size_t n) {
  return view<T>(x, n).template cast<Result>().sum();
}

template <typename Result, typename T, typename Stored>
Result dot(const Stored* a, const Stored* b, size_t n) {
  return view<T>(a, n).template cast<Result>().dot(view<T>(b, n).template cast<Result>());
}

}  // namespace

float sum_f32(const float* x, size_t n) { return sum<float, float>(x, n); }
double sum_f64(const double* x, size_t n) { return sum<double, double>(x, n); }
float sum_f16(const uint16_t* x, size_t n) { return sum<float, Eigen::half>(x, n); }
float sum_bf16(const uint16_t* x, size_t n) { return sum<float, Eigen::bfloat16>(x, n); }
int32_t sum_i8(const int8_t* x, size_t n) { return sum<int32_t, int8_t>(x, n); }
float max_f32(const float* x, size_t n) {
  return view<float>(x, n).maxCoeff<Eigen::PropagateNaN>();
}
float dot_f32(const float* a, const float* b, size_t n) { return dot<float, float>(a, b, n); }
double dot_f64(const double* a, const double* b, size_t n) { return dot<double, double>(a, b, n); }
float dot_f16(const uint16_t* a, const uint16_t* b, size_t n) {
  return dot<float, Eigen::half>(a, b, n);
}
float dot_bf16(const uint16_t* a, const uint16_t* b, size_t n) {
  return dot<float, Eigen::bfloat16>(a, b, n);
}
int32_t dot_i8(const int8_t* a, const int8_t* b, size_t n) { return dot<int32_t, int8_t>(a, b, n); }
int32_t dot_u8(const uint8_t* a, const uint8_t* b, size_t n) {
  return dot<int32_t, uint8_t>(a, b, n);
}

int32_t squared_distance_u8(const uint8_t* a, const uint8_t* b, size_t n) {
  return (view<uint8_t>(a, n).cast<int32_t>() - view<uint8_t>(b, n).cast<int32_t>()).squaredNorm();
}

}  // namespace eigen
