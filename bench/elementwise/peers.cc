// Eigen and plain loops. Their maximum propagates NaN, as ours does, but need not order -0 and +0.

#include "peers.h"

#include <Eigen/Core>
#include <complex>
#include <cstdint>
#include <random>

#include "harness/eigen_version.h"

namespace {

#ifdef __FLT16_MAX__
using PlainHalf = _Float16;
#else
using PlainHalf = Eigen::half;
#endif

// Defines the operation on Eigen's arrays and on single numbers.
#define OPERATION(Name, name, on_arrays, on_numbers) \
  struct Name {                                      \
    static constexpr const char* kName = name;       \
    template <class Array>                           \
    static auto arrays(Array& a, Array& b) {         \
      return on_arrays;                              \
    }                                                \
    template <class T>                               \
    static T numbers(T a, T b) {                     \
      return static_cast<T>(on_numbers);             \
    }                                                \
  }

template <class T>
T square(T x) {
  return x * x;
}

OPERATION(Add, "add", a + b, a + b);
OPERATION(Sub, "sub", a - b, a - b);
OPERATION(Mul, "mul", a* b, a* b);
template <class Array, class T = typename Array::Scalar>
using KeepingNan = Eigen::internal::scalar_max_op<T, T, Eigen::PropagateNaN>;

OPERATION(Maximum, "maximum", a.max(b), a > b ? a : b);
OPERATION(FloatMaximum, "maximum", a.binaryExpr(b, KeepingNan<Array>()),
          (a > b) | (a != a) ? a : b);
OPERATION(SquaredDifference, "squared_difference", (a - b).square(), square<T>(a - b));

template <class Op, class T>
void eigen(const void* a, const void* b, void* out, size_t n) {
  using Array = Eigen::Array<T, Eigen::Dynamic, 1>;
  const auto size = static_cast<Eigen::Index>(n);
  const Eigen::Map<const Array> x(static_cast<const T*>(a), size);
  const Eigen::Map<const Array> y(static_cast<const T*>(b), size);
  Eigen::Map<Array>(static_cast<T*>(out), size) = Op::arrays(x, y);
}

template <class Op, class T>
void plain_loop(const void* a, const void* b, void* out, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    static_cast<T*>(out)[i] = Op::numbers(static_cast<const T*>(a)[i], static_cast<const T*>(b)[i]);
  }
}

// Whole numbers, so small that every result is exact and the peers must agree to the bit.
template <class T>
void fill(void* to, size_t n, unsigned seed) {
  std::minstd_rand random(seed);
  for (size_t i = 0; i < n; ++i) static_cast<T*>(to)[i] = T(static_cast<float>(1 + random() % 15));
}

template <class T, class Op>
Function function(const char* type) {
  using Plain = std::conditional_t<std::is_same_v<T, Eigen::half>, PlainHalf, T>;
  Function made{Op::kName, type, sizeof(T), eigen<Op, T>, plain_loop<Op, Plain>, {}, {}, fill<T>};
  if constexpr (std::is_same_v<Op, FloatMaximum>) {
    made.eigen_losing_nan = eigen<Maximum, T>;
    made.plain_loop_losing_nan = plain_loop<Maximum, Plain>;
  }
  return made;
}

template <class T, class... Ops>
void add(std::vector<Function>& all, const char* type) {
  (all.push_back(function<T, Ops>(type)), ...);
}

}  // namespace

std::vector<Function> functions() {
  bench::note_eigen_version();
  std::vector<Function> all;
  add<Eigen::half, Add, Sub, Mul, FloatMaximum, SquaredDifference>(all, "f16");
  add<float, Add, Sub, Mul, FloatMaximum, SquaredDifference>(all, "f32");
  add<double, Add, Sub, Mul, FloatMaximum, SquaredDifference>(all, "f64");
  add<int32_t, Add, Sub, Mul, Maximum, SquaredDifference>(all, "i32");
  add<int64_t, Add, Sub, Maximum, SquaredDifference>(all, "i64");
  add<uint8_t, Mul>(all, "u8");
  add<std::complex<float>, Sub>(all, "c64");
  add<std::complex<double>, Sub>(all, "c128");
  return all;
}
