// Computes a range of tiles on one thread.

#ifndef POLYISA_TENSOR_WALK_H_
#define POLYISA_TENSOR_WALK_H_

#include <polyisa/tensor/layout.h>
#include <polyisa/tensor/pattern.h>
#include <polyisa/tensor/streamer.h>
#include <polyisa/tensor/tiling.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>
#include <stdint.h>

// The count of operands is the kernel's, so no fixed array would do.
#define POLYISA_ON_STACK(Type, count) static_cast<Type*>(__builtin_alloca(sizeof(Type) * (count)))

namespace polyisa::tensor {
namespace {

struct Loops {
  FlatLoop* flat;
  const Variant& variant;
};

// One operand, as one thread walks it.
struct Cursor {
  char* plane;
  char* tile;
  char* buffer;
  const char* held;  // Where the buffer was filled from, and with how much.
  size_t held_rows, held_length;
  Streamer streamer;
};

class Walk {
 public:
  Walk(const Layout& layout, const Tiling& tiling, const Loops& loops)
      : layout_(layout), tiling_(tiling), loops_(loops), movers_(*loops.variant.movers) {}

  size_t tiles() const {
    size_t tiles = tiling_.tiles_across * tiling_.tiles_down;
    for (int d = tiling_.row_dimension + 1; d < layout_.rank; ++d) tiles *= layout_.extents[d];
    return tiles;
  }

  __attribute__((noinline)) void run(size_t first, size_t count) const {
    auto* cursors = POLYISA_ON_STACK(Cursor, layout_.count);
    auto* strips = POLYISA_ON_STACK(Strip, layout_.count);
    for (size_t i = 0; i < layout_.count; ++i) {
      const Operand& operand = layout_.operands[i];
      const Route& route = tiling_.routes[i];
      cursors[i] = {operand.data, nullptr, nullptr, nullptr, 0, 0, {}};
      const ptrdiff_t stride =
          route.buffered() ? static_cast<ptrdiff_t>(operand.size) : operand.strides[0];
      strips[i] = {nullptr, operand.strides[tiling_.row_dimension], stride};
      if (!route.buffered()) continue;
      const size_t bytes = tiling_.buffer_elements * operand.size + kSpillBytes;
      char* buffer = POLYISA_ON_STACK(char, bytes + 2 * kLineBytes);
      cursors[i].buffer = buffer + -reinterpret_cast<uintptr_t>(buffer) % kLineBytes;
      // As far from alignment as the arrays beside it, so that one loop can align them all.
      if (tiling_.packed && i < layout_.first_output) cursors[i].buffer += skew(operand.size);
    }

    size_t across = take(first, tiling_.tiles_across), down = take(first, tiling_.tiles_down);
    size_t position[kMaxDimensions];
    for (int d = tiling_.row_dimension + 1; d < layout_.rank; ++d) {
      position[d] = take(first, layout_.extents[d]);
      if (position[d] != 0) advance(cursors, d, static_cast<ptrdiff_t>(position[d]));
    }
    for (size_t i = layout_.first_output; i < layout_.count; ++i) {
      if (tiling_.routes[i].method != Method::kStream) continue;
      cursors[i].streamer.open(cursors[i].buffer, locate(i, cursors[i], down, across));
    }
    const int plane = tiling_.row_dimension + 1;
    while (true) {
      compute(cursors, strips, down, across);
      if (--count == 0) break;
      if (++across < tiling_.tiles_across) continue;
      across = 0;
      if (++down < tiling_.tiles_down) continue;
      down = 0;
      int d = plane;
      for (; ++position[d] == layout_.extents[d]; position[d++] = 0) {
        advance(cursors, d, 1 - static_cast<ptrdiff_t>(layout_.extents[d]));
      }
      advance(cursors, d, 1);
    }
    for (size_t i = layout_.first_output; i < layout_.count; ++i) {
      if (tiling_.routes[i].method == Method::kStream) cursors[i].streamer.close();
    }
    if (tiling_.streams) movers_.fence();
  }

 private:
  // Splits the lowest digit off a number.
  static size_t take(size_t& number, size_t base) {
    if (number == 0) return 0;
    const size_t digit = number % base;
    number /= base;
    return digit;
  }

  // That of the first input that is read in place, or else of the first output.
  size_t skew(size_t size) const {
    size_t i = 0;
    while (i < layout_.first_scalar && tiling_.routes[i].buffered()) ++i;
    if (i == layout_.first_scalar) i = layout_.first_output;
    return reinterpret_cast<uintptr_t>(layout_.operands[i].data) % kLineBytes & -size;
  }

  void advance(Cursor* cursors, int d, ptrdiff_t steps) const {
    for (const Operand& operand : layout_) (cursors++)->plane += operand.strides[d] * steps;
  }

  char* locate(size_t index, const Cursor& cursor, size_t down, size_t across) const {
    const ptrdiff_t* strides = layout_.operands[index].strides;
    return cursor.plane +
           static_cast<ptrdiff_t>(down * tiling_.tile_rows) * strides[tiling_.row_dimension] +
           static_cast<ptrdiff_t>(across * tiling_.tile_length) * strides[0];
  }

  // Keeps the memory reading while tiles are being written. Leaves one input to the streamer, which
  // spreads its lines out, and returns that one's address, or 0.
  uintptr_t prefetch_inputs(const Cursor* cursors, size_t rows, size_t length) const {
    const Operand& output = layout_.operands[layout_.count - 1];
    const auto written = static_cast<size_t>(cursors[layout_.count - 1].tile - output.data);
    const size_t done = written >> __builtin_ctzll(output.size);
    uintptr_t left = 0;
    for (size_t i = 0; i < layout_.first_scalar; ++i) {
      const Route& route = tiling_.routes[i];
      if (route.lookahead == 0) continue;
      const Operand& input = layout_.operands[i];
      uintptr_t ahead = route.lookahead + reinterpret_cast<uintptr_t>(cursors[i].tile);
      if (roams(route, input)) ahead += done * input.size - uintptr_t(cursors[i].tile - input.data);
      const size_t bytes = rows * (input.strides[0] != 0 ? length : 1) * input.size;
      const bool is_left = left == 0 && bytes == rows * length * output.size;
      is_left ? void(left = ahead) : prefetch(ahead, bytes);
    }
    return left;
  }

  void compute(Cursor* cursors, Strip* strips, size_t down, size_t across) const {
    const size_t row = down * tiling_.tile_rows, column = across * tiling_.tile_length;
    const size_t rows = down + 1 < tiling_.tiles_down ? tiling_.tile_rows : tiling_.rows - row;
    const size_t length =
        across + 1 < tiling_.tiles_across ? tiling_.tile_length : tiling_.length - column;
    const size_t period = tiling_.period;
    bool drains = false;
    for (size_t i = 0; i < layout_.count; ++i) {
      Cursor& cursor = cursors[i];
      strips[i].data = cursor.tile = locate(i, cursor, down, across);
      const size_t pitch = length * layout_.operands[i].size;
      if (cursor.buffer == nullptr) continue;
      strips[i].data = cursor.buffer;
      strips[i].row_stride = static_cast<ptrdiff_t>(pitch);
      if (i < layout_.first_output) {
        fill(i, cursor, strips[i], period != 0 ? smaller(rows, period) : rows, length);
      } else {
        if (tiling_.routes[i].method == Method::kStream) strips[i].data = cursor.streamer.tile();
        drains = true;
      }
    }
    if (period != 0 && rows > period) return compute_periods(strips, rows);
    tiling_.packed ? loops_.flat(strips, rows * length) : tiling_.loop(strips, rows, length);
    for (size_t i = layout_.first_output; drains && i < layout_.count; ++i) {
      if (cursors[i].buffer != nullptr) drain(i, cursors, rows, length);
    }
  }

  // Each period is one long row to the loop.
  void compute_periods(Strip* strips, size_t rows) const {
    const size_t periods = rows / tiling_.period, length = tiling_.period * tiling_.length;
    for (size_t i = 0; i < layout_.count; ++i) {
      const ptrdiff_t row_stride = layout_.operands[i].strides[tiling_.row_dimension];
      strips[i].row_stride = row_stride * static_cast<ptrdiff_t>(tiling_.period);
    }
    loops_.variant.rows(strips, periods, length);
    for (size_t i = 0; i < layout_.count; ++i) {
      strips[i].data += strips[i].row_stride * static_cast<ptrdiff_t>(periods);
    }
    loops_.flat(strips, rows * tiling_.length - periods * length);
  }

  void fill(size_t index, Cursor& cursor, Strip& strip, size_t rows, size_t length) const {
    const Operand& operand = layout_.operands[index];
    const Route& route = tiling_.routes[index];
    const ptrdiff_t row_stride = operand.strides[tiling_.row_dimension];
    const ptrdiff_t pitch = strip.row_stride;
    char* from = cursor.tile;
    if (route.method == Method::kTranspose && rows * operand.size < kBlockBytes) {
      // Too few rows are left to transpose, so take some of the last tile's again.
      const size_t again = kBlockBytes / operand.size - rows;
      from -= again * operand.size;
      strip.data += static_cast<ptrdiff_t>(again) * pitch;
      rows += again;
    } else if (!tiling_.packed && row_stride == 0) {
      strip.row_stride = 0;
      rows = 1;
    }

    // A broadcast operand often brings the same elements as last time.
    if (from == cursor.held && rows <= cursor.held_rows && length == cursor.held_length) return;
    cursor.held = from;
    cursor.held_rows = rows;
    cursor.held_length = length;

    char* to = cursor.buffer;
    if (route.method == Method::kTranspose) {
      movers_.transpose(to, from, {operand.size, rows, length, 1, operand.strides[0], 0});
    } else if (tiling_.packed) {
      gather(to, from, rows, route.pattern, movers_);
    } else {
      for (; rows > 0; --rows, to += pitch, from += row_stride) {
        gather(to, from, length, route.pattern, movers_);
      }
    }
  }

  void drain(size_t index, Cursor* cursors, size_t rows, size_t length) const {
    Cursor& cursor = cursors[index];
    const Operand& operand = layout_.operands[index];
    const Route& route = tiling_.routes[index];
    const ptrdiff_t row_stride = operand.strides[tiling_.row_dimension];
    const size_t pitch = length * operand.size;
    char *from = cursor.buffer, *to = cursor.tile;
    if (route.method == Method::kStream) {
      const bool prefetches = index + 1 == layout_.count;
      return cursor.streamer.send(rows * pitch,
                                  prefetches ? prefetch_inputs(cursors, rows, length) : 0, movers_);
    }
    if (tiling_.packed) return scatter(from, to, rows, route.pattern, movers_);
    for (; rows > 0; --rows, from += pitch, to += row_stride) {
      scatter(from, to, length, route.pattern, movers_);
    }
  }

  const Layout& layout_;
  const Tiling& tiling_;
  const Loops& loops_;
  const Movers& movers_;
};

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_WALK_H_
