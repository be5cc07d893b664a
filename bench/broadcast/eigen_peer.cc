// Eigen gets the expression that an expert would write: dimensions merged by hand, and no
// broadcast that is not needed.

#include <unsupported/Eigen/CXX11/Tensor>

#include "harness/eigen_version.h"
#include "peers.h"

namespace {

template <int kRank>
using Extents = Eigen::array<Eigen::Index, kRank>;
template <int kRank, class T = const float>
using Map = Eigen::TensorMap<
    std::conditional_t<std::is_const_v<T>, const Eigen::Tensor<float, kRank, Eigen::RowMajor>,
                       Eigen::Tensor<float, kRank, Eigen::RowMajor>>>;

struct Shapes {
  Shape a, b, out;
};

Shapes merged(const Case& sum) {
  const Shape out = sum.out(), b = padded(sum.b, out.size());
  Shapes shapes;
  for (size_t d = 0; d < out.size(); ++d) {
    const bool joins = d > 0 && !sum.a_transposed &&
                       (sum.a[d] == out[d]) == (shapes.a.back() == shapes.out.back()) &&
                       (b[d] == out[d]) == (shapes.b.back() == shapes.out.back());
    if (!joins) {
      for (Shape* shape : {&shapes.a, &shapes.b, &shapes.out}) shape->push_back(1);
    }
    shapes.a.back() *= sum.a[d];
    shapes.b.back() *= b[d];
    shapes.out.back() *= out[d];
  }
  return shapes;
}

template <int kRank>
bench::Contestant of_rank(const Shapes& shapes, bool transposed, Arrays arrays) {
  Extents<kRank> a_shape, b_shape, shape, a_times, b_times, order;
  for (int d = 0; d < kRank; ++d) {
    shape[d] = shapes.out[d];
    a_times[d] = shape[d] / (a_shape[d] = shapes.a[d]);
    b_times[d] = shape[d] / (b_shape[d] = shapes.b[d]);
    order[d] = d;
  }
  if (transposed) {
    std::swap(a_shape[kRank - 2], a_shape[kRank - 1]);
    std::swap(order[kRank - 2], order[kRank - 1]);
  }
  const Map<kRank> a(arrays.a, a_shape), b(arrays.b, b_shape);
  Map<kRank, float> out(arrays.out, shape);
  if constexpr (kRank == 2) {
    if (shapes.b == shapes.out) {
      return bench::peer("Eigen", [=]() mutable { out = a.shuffle(order) + b; });
    }
    if (shapes.a != shapes.out) {
      return bench::peer("Eigen",
                         [=]() mutable { out = a.broadcast(a_times) + b.broadcast(b_times); });
    }
  } else if (transposed) {
    return bench::peer("Eigen", [=]() mutable { out = a.shuffle(order) + b.broadcast(b_times); });
  }
  return bench::peer("Eigen", [=]() mutable { out = a + b.broadcast(b_times); });
}

}  // namespace

bench::Contestant eigen_peer(const Case& sum, Arrays arrays) {
  bench::note_eigen_version();
  const Shapes shapes = merged(sum);
  if (shapes.out.size() == 2) return of_rank<2>(shapes, sum.a_transposed, arrays);
  if (shapes.out.size() == 3) return of_rank<3>(shapes, sum.a_transposed, arrays);
  const Map<1> a(arrays.a, shapes.a[0]), b(arrays.b, shapes.b[0]);
  Map<1, float> out(arrays.out, shapes.out[0]);
  if (shapes.b == shapes.out) return bench::peer("Eigen", [=]() mutable { out = a + b; });
  return bench::peer("Eigen", [=]() mutable { out = a + b(0); });
}
