// Gives NumPy's result where an output overlaps an input: as if every input were read first.

#ifndef POLYISA_TENSOR_ALIASING_H_
#define POLYISA_TENSOR_ALIASING_H_

#include <polyisa/tensor/engine.h>
#include <polyisa/tensor/layout.h>
#include <polyisa/tensor/overlap.h>
#include <polyisa/tensor/view.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

namespace polyisa::tensor {
namespace {

enum class Aliasing { kNone, kInPlace, kHarmful };

inline bool same_elements(const Layout& layout, const Operand& a, const Operand& b) {
  bool same = a.data == b.data;
  for (int d = 0; d < layout.rank; ++d) same &= a.strides[d] == b.strides[d];
  return same;
}

inline Aliasing find_aliasing(const Layout& layout, const View* views, size_t input) {
  for (size_t i = layout.first_output; i < layout.count; ++i) {
    if (!spans_meet(views[input], views[i])) continue;
    if (type_of(*views[input].tensor) == type_of(*views[i].tensor) &&
        same_elements(layout, layout.operands[input], layout.operands[i])) {
      return Aliasing::kInPlace;  // And so clear of the other outputs.
    }
    if (find_overlap(views[input], views[i], kQuickSearch) != Overlap::kNo) {
      return Aliasing::kHarmful;
    }
  }
  return Aliasing::kNone;
}

// The loops of a kernel whose operands are the source, the size of an element, and the copy.
inline void copy_rows(const Strip* strips, size_t rows, size_t length) {
  size_t size;
  memcpy(&size, strips[1].data, sizeof size);
  for (ptrdiff_t row = 0; row < static_cast<ptrdiff_t>(rows); ++row) {
    memcpy(strips[2].data + row * strips[2].row_stride, strips[0].data + row * strips[0].row_stride,
           length * size);
  }
}

inline void copy_flat(const Strip* strips, size_t length) { copy_rows(strips, 1, length); }

// Private copies of inputs, which last as long as this does.
class Copies {
 public:
  Copies() = default;
  Copies(const Copies&) = delete;
  ~Copies() {
    while (Header* header = last_) {
      last_ = header->previous;
      free(header);
    }
  }

  // Points the input at a copy, in the output's order and with its broadcasts left as they are.
  // Returns 0, or the bytes that could not be had.
  __attribute__((noinline)) size_t replace(const Layout& layout, Operand& input,
                                           const Movers& movers, Resources resources) {
    size_t size = input.size, bytes = size;
    Operand operands[3] = {{input.data, size, {}},
                           {reinterpret_cast<char*>(&size), sizeof size, {}},
                           {nullptr, size, {}}};
    size_t extents[kMaxDimensions];
    Layout copy{operands, 1, 2, 3, 0, 0, extents};
    for (int d = 0; d < layout.rank; ++d) {
      if (input.strides[d] == 0 || layout.extents[d] == 1) continue;
      operands[0].strides[copy.rank] = input.strides[d];
      operands[2].strides[copy.rank] = input.strides[d] = static_cast<ptrdiff_t>(bytes);
      bytes *= copy.extents[copy.rank++] = layout.extents[d];
    }
    auto* header = static_cast<Header*>(malloc(sizeof(Header) + bytes));
    if (header == nullptr) return bytes;
    header->previous = last_;
    last_ = header;
    operands[2].data = input.data = reinterpret_cast<char*>(header + 1);
    copy.elements = bytes / size;
    merge_dimensions(copy);
    resources.threads = useful_threads(resources.pool, bytes, 2);
    run(copy, {copy_flat, {copy_rows, nullptr, nullptr, nullptr, kLineBytes / size, &movers}},
        resources);
    return 0;
  }

 private:
  struct Header {
    Header* previous;
    char padding[kLargestElement - sizeof(void*)];
  };

  Header* last_ = nullptr;
};

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_ALIASING_H_
