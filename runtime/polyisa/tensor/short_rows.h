// A functor's loop over rows that are shorter than a vector, for the current target.
//
// It takes as many whole rows at once as a vector holds. The outputs have no gaps. No stride is
// negative, and an input's part of such a group spans no more than a vector.

#ifndef POLYISA_TENSOR_SHORT_ROWS_H_
#define POLYISA_TENSOR_SHORT_ROWS_H_

#include <polyisa/simd/map.h>
#include <polyisa/target.h>
#include <polyisa/tensor/operands.h>
#include <polyisa/tensor/shuffles.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>
#include <stdint.h>

POLYISA_BEGIN_TARGET
namespace polyisa::tensor {
namespace {

// Which row and column each 32-bit word of a group belongs to.
template <size_t N, size_t kSize>
struct Group {
  static constexpr size_t kWords = N * kSize / 4;
  static constexpr uint32_t kWordsInElement = kSize / 4;
  using Words = typename simd::Vec<uint32_t, kWords>::Register;

  POLYISA_INLINE explicit Group(size_t row_length) : length(row_length) {
    static constexpr uint32_t kCounting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const Words word = simd::load<kWords>(kCounting).raw, element = word / kWordsInElement;
    // Exact for numbers this small.
    const uint32_t reciprocal = 256 / static_cast<uint32_t>(length) + 1;
    rows = static_cast<uint32_t>(N) / static_cast<uint32_t>(length);
    row = element * reciprocal >> 8;
    column = element - row * static_cast<uint32_t>(length);
    part = word % kWordsInElement;
  }

  size_t rows, length;
  Words row, column, part;
};

// Spreads one input's elements to the lanes where they belong.
template <class T, size_t N>
class Spreader {
 public:
  // `spare` has room for a vector.
  POLYISA_INLINE Spreader(const Strip& strip, const Group<N, sizeof(T)>& group, size_t rows,
                          void* spare) {
    const auto row_stride = static_cast<size_t>(strip.row_stride);
    const auto stride = static_cast<size_t>(strip.stride);
    const size_t span = ((rows - 1) * row_stride + (group.length - 1) * stride) / sizeof(T) + 1;
    data_ = reinterpret_cast<const T*>(strip.data);
    step_ = group.rows * row_stride / sizeof(T);
    edge_ = span >= N ? span - N : 0;
    last_ = span >= N ? simd::load<N>(data_ + edge_) : simd::load_first<N>(data_, span);
    index_ = {group.row * static_cast<uint32_t>(row_stride / 4) +
              group.column * static_cast<uint32_t>(stride / 4) + group.part};
    in_order_ = step_ == 0 || (stride == sizeof(T) && row_stride == group.length * sizeof(T));
    if (step_ != 0) return;
    // Such a span fits one vector, so `last_` is all of it.
    simd::store(static_cast<T*>(spare), pick_words(last_, index_));
    data_ = static_cast<T*>(spare);
  }

  // While at least N rows are left. Shuffles bound this loop, so it makes none that it can avoid.
  POLYISA_INLINE simd::Vec<T, N> next_of_many() {
    const auto window = simd::load<N>(data_ + at_);
    at_ += step_;
    return in_order_ ? window : pick_words(window, index_);
  }

  // A vector must not be read past the input's end, so the last groups all come from `last_`.
  POLYISA_INLINE simd::Vec<T, N> next() {
    if (at_ < edge_) return next_of_many();
    index_.raw += static_cast<uint32_t>((at_ - edge_) * sizeof(T) / 4);
    edge_ = at_;
    at_ += step_;
    return pick_words(last_, index_);
  }

 private:
  const T* data_;
  size_t at_ = 0, step_;
  size_t edge_;  // Where the index counts from, in `last_`.
  bool in_order_;
  simd::Vec<T, N> last_;
  simd::Vec<uint32_t, N * sizeof(T) / 4> index_;
};

// Each store runs into the next group, which then overwrites it.
template <class Functor, class Outputs, class... Spreaders>
inline void map_groups(size_t rows, size_t length, size_t step, Outputs outputs,
                       Spreaders... inputs) {
  constexpr size_t N = Functor::kLanes;
  const size_t n = rows * length;
  size_t at = 0;
  for (const size_t end = rows > N ? n - N * length : 0; at < end; at += step) {
    simd::detail::put(outputs, at, Functor{}(inputs.next_of_many()...));
  }
  for (; at < n; at += step) {
    const auto results = Functor{}(inputs.next()...);
    if (n - at < N) return simd::detail::put_first(outputs, at, results, n - at);
    simd::detail::put(outputs, at, results);
  }
}

template <class Functor, size_t kSize, class Inputs, class Outputs>
struct ShortRows;

template <class Functor, size_t kSize, class... In, class... Out>
struct ShortRows<Functor, kSize, List<In...>, List<Out...>> {
  static void run(const Strip* strips, size_t rows, size_t length) {
    constexpr size_t N = Functor::kLanes;
    const Group<N, kSize> group(length);
    alignas(kSize) char spare[sizeof...(In)][N * kSize];
    map_groups<Functor>(
        rows, length, group.rows * length, simd::tuple(Out::array(strips)...),
        Spreader<typename In::Type, N>(strips[In::kIndex], group, rows, spare[In::kIndex])...);
  }
};

}  // namespace
}  // namespace polyisa::tensor
POLYISA_END_TARGET

#endif  // POLYISA_TENSOR_SHORT_ROWS_H_
