// A functor's loop over a plane with transposed inputs, for the current target.
//
// It takes a block of a few rows of one vector at a time. Each input is adjacent or a splat along
// the rows, or else adjacent along the columns, as one at least is. The plane has at least
// kBlockBytes each way.

#ifndef POLYISA_TENSOR_BLOCKS_H_
#define POLYISA_TENSOR_BLOCKS_H_

#include <polyisa/simd/map.h>
#include <polyisa/target.h>
#include <polyisa/tensor/operands.h>
#include <polyisa/tensor/transpose.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>
#include <stdint.h>

POLYISA_BEGIN_TARGET
namespace polyisa::tensor {
namespace {

template <class T, size_t N>
struct Block {
  static constexpr size_t kRows = kBlockBytes / sizeof(T);

  // These branches always go the same way, and save a loop for each case.
  POLYISA_INLINE Block(const Strip& strip, ptrdiff_t row, ptrdiff_t column) {
    const char* first = strip.data + row * strip.row_stride + column * strip.stride;
    if (strip.stride == sizeof(T)) {
#pragma GCC unroll 4
      for (size_t i = 0; i < kRows; ++i, first += strip.row_stride) {
        rows[i] = simd::load<N>(reinterpret_cast<const T*>(first));
      }
    } else if (strip.stride == 0) {
#pragma GCC unroll 4
      for (size_t i = 0; i < kRows; ++i, first += strip.row_stride) {
        rows[i] = simd::broadcast<N>(*reinterpret_cast<const T*>(first));
      }
    } else {
      using Columns = Transposer<sizeof(T), N * sizeof(T)>;
      typename Columns::Register lines[kRows];
      Columns::load_rows(lines, first, strip.stride);
#pragma GCC unroll 4
      for (size_t i = 0; i < kRows; ++i) rows[i] = simd::reinterpret<T>(lines[i]);
    }
  }

  simd::Vec<T, N> rows[kRows];
};

template <class Functor, size_t kSize, class Inputs, class Outputs>
class Blocks;

template <class Functor, size_t kSize, class... In, class... Out>
class Blocks<Functor, kSize, List<In...>, List<Out...>> {
 public:
  static void run(const Strip* strips, size_t rows, size_t length) {
    length < Functor::kLanes ? loop<kBlockBytes / kSize>(strips, rows, length)
                             : loop<Functor::kLanes>(strips, rows, length);
  }

 private:
  static constexpr ptrdiff_t kRows = kBlockBytes / kSize, kBand = kLineBytes / kSize;

  // Where the second of some steps of `step` elements starts. If all of an operand's lines start
  // alike, a short first step keeps the others from straddling cache lines.
  POLYISA_INLINE static ptrdiff_t second_step(const char* data, ptrdiff_t apart, size_t extent,
                                              size_t step) {
    if (extent < 4 * step || static_cast<size_t>(apart) % (step * kSize) != 0)
      return static_cast<ptrdiff_t>(step);
    return static_cast<ptrdiff_t>(step - reinterpret_cast<uintptr_t>(data) / kSize % step);
  }

  // Bands of blocks use whole cache lines of the columns. The last block each way overlaps the one
  // before it.
  template <size_t N>
  static void loop(const Strip* first, size_t rows, size_t length) {
    Strip strips[sizeof...(In) + sizeof...(Out)];
    copy_strips(strips, first);
    const Strip *turned = first, &output = strips[sizeof...(In)];
    while (turned->stride == 0 || turned->stride == kSize) ++turned;
    const ptrdiff_t last_row = static_cast<ptrdiff_t>(rows) - kRows;
    const auto last_column = static_cast<ptrdiff_t>(length - N);
    const ptrdiff_t second_column = second_step(output.data, output.row_stride, length, N);
    ptrdiff_t end = second_step(turned->data, turned->stride, rows, kBand);
    for (ptrdiff_t top = 0; top < last_row + kRows; top = end, end += kBand) {
      const ptrdiff_t lowest = end > kRows ? end - kRows : 0;
      const ptrdiff_t bottom = lowest < last_row ? lowest : last_row;
      for (ptrdiff_t column = 0;; column = column == 0 ? second_column : column + ptrdiff_t{N}) {
        if (column > last_column) column = last_column;
        for (ptrdiff_t row = top;; row += kRows) {
          if (row > bottom) row = bottom;
          compute(strips, row, column,
                  Block<typename In::Type, N>(strips[In::kIndex], row, column)...);
          if (row == bottom) break;
        }
        if (column == last_column) break;
      }
    }
  }

  template <class... Inputs>
  POLYISA_INLINE static void compute(const Strip* strips, ptrdiff_t row, ptrdiff_t column,
                                     const Inputs&... inputs) {
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < kRows; ++i) {
      simd::detail::put(simd::tuple(Out::array(strips, row + i)...), static_cast<size_t>(column),
                        Functor{}(inputs.rows[i]...));
    }
  }
};

}  // namespace
}  // namespace polyisa::tensor
POLYISA_END_TARGET

#endif  // POLYISA_TENSOR_BLOCKS_H_
