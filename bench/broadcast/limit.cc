// Loops that only load and store.

#include <algorithm>
#include <cstring>

#include "harness/register.h"
#include "peers.h"

namespace {

using bench::put;
using bench::Register;
constexpr size_t kLanes = sizeof(Register) / sizeof(float), kLine = 64 / sizeof(float);

// `kWhole` inputs are as large as the output.
template <int kWhole, bool kStream>
void move(const Register* a, const Register* b, Register* out, size_t vectors) {
#pragma GCC unroll 4
  for (size_t i = 0; i < vectors; ++i) {
    const Register one = Register{} + 1;
    put<kStream>(out + i, (kWhole > 0 ? a[i] : one) + (kWhole > 1 ? b[i] : one));
  }
}

template <int kWhole>
bench::Contestant traffic(const Case& sum, Arrays arrays) {
  const auto *a = bench::aligned<Register>(arrays.a), *b = bench::aligned<Register>(arrays.b);
  auto* out = bench::aligned<Register>(arrays.out);
  const size_t count = count_of(sum.out()), vectors = count / kLanes - 1;
  if (!sum.in_memory)
    return bench::limit("traffic", [=] { move<kWhole, false>(a, b, out, vectors); });

  // An input that is only a few times smaller must come from memory too.
  const size_t times = count / count_of(kWhole == 0 ? sum.a : sum.b);
  const size_t part = kWhole < 2 && times < 16 ? 8 : 0, piece = part != 0 ? part * times : vectors;
  return bench::limit("traffic", [=] {
    const Register* smaller = kWhole == 0 ? a : b;
    for (size_t at = 0; at + piece <= vectors; at += piece) {
      for (size_t i = 0; i < part; ++i) bench::hold(*smaller++);
      move<kWhole, true>(a + at, b + at, out + at, piece);
    }
  });
}

// A row of `b` starts `b_pitch` elements after the last.
struct Plane {
  const float *a, *b;
  float* out;
  size_t rows, length, b_pitch;
};

// Eight rows of one vector at a time, each where it lies.
void move_blocks(Plane plane) {
  constexpr size_t kRows = std::min<size_t>(kLanes, 8);
  using Column [[gnu::vector_size(kRows * sizeof(float)), gnu::aligned(4)]] = float;
  using Row [[gnu::vector_size(sizeof(Register)), gnu::aligned(4)]] = float;
  const auto [a, b, out, rows, length, b_pitch] = plane;
  for (size_t top = 0; top < rows; top += kRows) {
    top = std::min(top, rows - kRows);
    for (size_t left = 0; left < length; left += kLanes) {
      left = std::min(left, length - kLanes);
      const float *column = a + left * rows + top, *row = b + top * b_pitch + left;
      float* to = out + top * length + left;
      for (size_t i = 0; i < kLanes; ++i, column += rows) {
        [[maybe_unused]] const Column unused = *reinterpret_cast<const volatile Column*>(column);
        asm("" : "+r"(column));  // Or each multiple of a pitch would want a register.
      }
      for (size_t i = 0; i < kRows; ++i, row += b_pitch, to += length) {
        *reinterpret_cast<Row*>(to) = *reinterpret_cast<const Row*>(row);
        asm("" : "+r"(row), "+r"(to));
      }
    }
  }
}

// Bands of whole, aligned cache lines, each prefetched.
void move_bands(Plane plane) {
  constexpr size_t kPanel = 2048;
  const auto [a, b, out, rows, length, b_pitch] = plane;
  const auto line = [](const float* at) {
    return reinterpret_cast<Register*>((reinterpret_cast<uintptr_t>(at) + 63) / 64 * 64);
  };
  for (size_t panel = 0; panel < length; panel += kPanel) {
    const size_t right = std::min(panel + kPanel, length - kLine);
    for (size_t top = 0; top + kLine < rows; top += kLine) {
      for (size_t left = panel; left < right; left += kLine) {
        for (size_t i = 0; i < kLine; ++i) {
          const Register* column = line(a + (left + i) * rows + top);
          const Register* row = line(b + (top + i) * b_pitch + left);
          Register* to = line(out + (top + i) * length + left);
          __builtin_prefetch(column + kLine / kLanes, 0, 2);
          __builtin_prefetch(row + 4 * kLine / kLanes);
          for (size_t j = 0; j < kLine / kLanes; ++j) put<true>(to + j, column[j] + row[j]);
        }
      }
    }
  }
}

}  // namespace

bench::Contestant traffic_limit(const Case& sum, Arrays arrays) {
  if (sum.a != sum.out()) return traffic<0>(sum, arrays);
  return sum.b != sum.out() ? traffic<1>(sum, arrays) : traffic<2>(sum, arrays);
}

std::optional<bench::Contestant> transposed_limit(const Case& sum, Arrays arrays) {
  const auto length = static_cast<size_t>(sum.a.back()),
             rows = static_cast<size_t>(sum.a.end()[-2]);
  const size_t count = count_of(sum.a), b_pitch = sum.b == sum.a ? length : 0;
  if (std::min(rows, length) < kLanes || (sum.in_memory && sum.a.size() > 2)) return {};
  const auto move_plane = sum.in_memory ? move_bands : move_blocks;
  return bench::limit("in blocks", [=] {
    for (size_t at = 0; at < count; at += rows * length) {
      move_plane({arrays.a + at, arrays.b, arrays.out + at, rows, length, b_pitch});
    }
  });
}
