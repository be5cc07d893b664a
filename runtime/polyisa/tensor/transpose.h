// Turns columns into rows, for the current target.
//
// Shuffles are cheapest within 16 bytes. So each register is loaded 16 bytes at a time from
// different columns, and its parts are then transposed side by side.

#ifndef POLYISA_TENSOR_TRANSPOSE_H_
#define POLYISA_TENSOR_TRANSPOSE_H_

#include <polyisa/simd/memory.h>
#include <polyisa/target.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>
#include <stdint.h>

POLYISA_BEGIN_TARGET
namespace polyisa::tensor {
namespace {

// Within each 16 bytes, takes from one half of two registers in turn.
template <size_t kSide, size_t kLanes, size_t kHalf>
struct Zipped {
  static constexpr int at(size_t i) {
    return static_cast<int>(i / kSide * kSide + kHalf * kSide / 2 + i % kSide / 2 + i % 2 * kLanes);
  }
};

// Takes the even or the odd parts of 16 bytes, from one register of words and then from another.
template <size_t kOdd>
struct AlternateParts {
  static constexpr int at(size_t i) { return static_cast<int>((i / 4 * 2 + kOdd) * 4 + i % 4); }
};

// Elements of kSize bytes, in registers of kBytes.
template <size_t kSize, size_t kBytes>
struct Transposer {
  static constexpr size_t kSide = kBlockBytes / kSize, kColumns = kBytes / kSize;
  using Register = simd::Vec<uint32_t, kBytes / 4>;

  // Compilers would load each part into a register of its own first.
  POLYISA_INLINE static Register load_parts(const char* from, [[maybe_unused]] ptrdiff_t apart) {
    if constexpr (kBytes == 16) {
      return simd::reinterpret<uint32_t>(simd::load<16>(reinterpret_cast<const uint8_t*>(from)));
    } else {
      using Part = const char(*)[16];
      typename Register::Register parts;
      __asm__("vmovups %1, %x0" : "=" POLYISA_REGISTER(parts) : "m"(*Part(from)));
#define POLYISA_INSERT(name, index)       \
  __asm__(name " $" #index ", %1, %0, %0" \
          : "+" POLYISA_REGISTER(parts)   \
          : "m"(*Part(from + (index)*apart)))
#if POLYISA_SIMD_AVX512
      POLYISA_INSERT("vinserti32x4", 1);
      POLYISA_INSERT("vinserti32x4", 2);
      POLYISA_INSERT("vinserti32x4", 3);
#else
      POLYISA_INSERT("vinserti128", 1);
#endif
#undef POLYISA_INSERT
      return {parts};
    }
  }

  // The same for parts of 32 bytes.
  POLYISA_INLINE static Register load_pairs(const char* from, [[maybe_unused]] ptrdiff_t apart) {
    typename Register::Register pairs;
    using Pair = const char(*)[32];
    __asm__("vmovups %1, %t0" : "=" POLYISA_REGISTER(pairs) : "m"(*Pair(from)));
    if constexpr (kBytes == 64) {
      __asm__("vinserti32x8 $1, %1, %0, %0"
              : "+" POLYISA_REGISTER(pairs)
              : "m"(*Pair(from + apart)));
    }
    return {pairs};
  }

  template <size_t kHalf>
  POLYISA_INLINE static Register zip(Register a, Register b) {
    using Lane = simd::UnsignedOfSize<kSize>;
    using simd::detail::as;
    return {as<uint32_t>(
        simd::detail::shuffle<Zipped<kSide, kColumns, kHalf>>(as<Lane>(a.raw), as<Lane>(b.raw)))};
  }

  template <size_t kRounds = kSide>
  POLYISA_INLINE static void zip_lines(Register (&lines)[kSide]) {
    if constexpr (kRounds > 1) {
      Register zipped[kSide];
#pragma GCC unroll 16
      for (size_t i = 0; i < kSide / 2; ++i) {
        zipped[2 * i] = zip<0>(lines[i], lines[i + kSide / 2]);
        zipped[2 * i + 1] = zip<1>(lines[i], lines[i + kSide / 2]);
      }
#pragma GCC unroll 16
      for (size_t i = 0; i < kSide; ++i) lines[i] = zipped[i];
      zip_lines<kRounds / 2>(lines);
    }
  }

  // Reads kSide rows. If they are shorter than 16 bytes, their last column repeats.
  POLYISA_INLINE static void load_rows(Register (&lines)[kSide], const char* source,
                                       ptrdiff_t stride, size_t length = kColumns) {
#pragma GCC unroll 16
    for (size_t i = 0; i < kSide; ++i) {
      __asm__("" : "+r"(source));  // Or each of its multiples would want a register.
      lines[i] = load_parts(source, ptrdiff_t{kSide} * stride);
      if (i + 1 < kSide && (kBytes > 16 || i + 1 < length)) source += stride;
    }
    zip_lines(lines);
  }

  // Reads twice as many rows, with as many loads.
  POLYISA_INLINE static void load_rows(Register (&lines)[2 * kSide], const char* source,
                                       ptrdiff_t stride) {
    const ptrdiff_t apart = ptrdiff_t{kSide} * stride;
    Register upper[kSide], lower[kSide];
#pragma GCC unroll 16
    for (size_t i = 0; i < kSide; ++i, source += stride) {
      __asm__("" : "+r"(source));
      const auto left = load_pairs(source, apart).raw;
      const auto right = load_pairs(source + ptrdiff_t{kBytes / 32} * apart, apart).raw;
      upper[i] = {simd::detail::shuffle<AlternateParts<0>>(left, right)};
      lower[i] = {simd::detail::shuffle<AlternateParts<1>>(left, right)};
    }
    zip_lines(upper);
    zip_lines(lower);
#pragma GCC unroll 16
    for (size_t i = 0; i < kSide; ++i) lines[i] = upper[i], lines[kSide + i] = lower[i];
  }

  // The hardware does not follow a stream on every page. These lines are for a later tile.
  static constexpr ptrdiff_t kFarApart = 2048;
  POLYISA_INLINE static void prefetch_columns(const char* first, ptrdiff_t stride) {
    uintptr_t line = reinterpret_cast<uintptr_t>(first) + 128;
#pragma GCC unroll 4
    for (size_t i = 0; i < kColumns; ++i, line += static_cast<uintptr_t>(stride)) {
      __builtin_prefetch(reinterpret_cast<const void*>(line), 0, 2);
    }
  }

  static void run(char* to, const char* from, Columns columns) {
    if constexpr (kBytes > 16) {
      if constexpr (kSize == 4 || kSize == 8) {
        if (columns.planes > 2) {
          Transposer<kSize, 16>::run_whole_planes(to, from, columns);
          Transposer<kSize, 32>::run_whole_planes(to, from, columns);
        }
      }
      if (columns.length < kColumns) return Transposer<kSize, 16>::run(to, from, columns);
    }
    for (; columns.planes > 0; --columns.planes) {
      run_plane(to, from, columns.stride, columns.rows, columns.length);
      if (columns.planes > 1) from += columns.step;
      to += columns.rows * columns.length * kSize;
    }
  }

  // Takes each plane as one block, if it fits and there are no gaps. A block reaches into the next
  // two planes, whose own stores then overwrite the excess. So it leaves the last two.
  POLYISA_INLINE static void run_whole_planes(char*& to, const char*& from, Columns& columns) {
    const size_t rows = columns.rows, pitch = columns.length * kSize;
    if (rows > kColumns || pitch > kBytes || static_cast<size_t>(columns.stride) != rows * kSize ||
        static_cast<size_t>(columns.step) != rows * pitch) {
      return;
    }
    for (; columns.planes > 2; --columns.planes, from += columns.step, to += columns.step) {
      Register lines[kColumns];
      load_rows(lines, from, columns.stride);
      auto* sink = reinterpret_cast<uint8_t*>(to);
#pragma GCC unroll 8
      for (size_t i = 0; i < kColumns; ++i) {
        simd::store(sink + i * pitch, simd::reinterpret<uint8_t>(lines[i]));
      }
    }
  }

  // The last block each way overlaps the one before it. Where rows are shorter than 16 bytes, the
  // next overwrites the excess.
  POLYISA_INLINE static void run_plane(char* to, const char* from, ptrdiff_t stride, size_t rows,
                                       size_t length) {
    const size_t pitch = length * kSize, last_row = rows - kSide;
    const size_t last_column = length > kColumns ? length - kColumns : 0;
    for (size_t column = 0;; column += kColumns) {
      if (column > last_column) column = last_column;
      const char* first = from + static_cast<ptrdiff_t>(column) * stride;
      if (stride > kFarApart || stride < -kFarApart) prefetch_columns(first, stride);
      for (size_t row = 0;; row += kSide) {
        if (row > last_row) row = last_row;
        Register lines[kSide];
        load_rows(lines, first + row * kSize, stride, length);
        auto* sink = reinterpret_cast<uint8_t*>(to + row * pitch + column * kSize);
#pragma GCC unroll 16
        for (size_t i = 0; i < kSide; ++i) {
          simd::store(sink + i * pitch, simd::reinterpret<uint8_t>(lines[i]));
        }
        if (row == last_row) break;
      }
      if (column == last_column) break;
    }
  }
};

inline void transpose(char* to, const char* from, const Columns& columns) {
  constexpr size_t kBytes = simd::kLanes<uint8_t>;
  switch (columns.size) {
    case 1:
      return Transposer<1, kBytes>::run(to, from, columns);
    case 2:
      return Transposer<2, kBytes>::run(to, from, columns);
    case 4:
      return Transposer<4, kBytes>::run(to, from, columns);
    case 8:
      return Transposer<8, kBytes>::run(to, from, columns);
    default:
      return Transposer<16, kBytes>::run(to, from, columns);
  }
}

}  // namespace
}  // namespace polyisa::tensor
POLYISA_END_TARGET

#endif  // POLYISA_TENSOR_TRANSPOSE_H_
