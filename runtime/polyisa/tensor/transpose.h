// Turns columns into rows, for the current target.
//
// Shuffles are cheapest within 16 bytes. So each register is loaded 16 bytes at a time from
// different columns, and its parts are then transposed side by side.

#ifndef POLYISA_TENSOR_TRANSPOSE_H_
#define POLYISA_TENSOR_TRANSPOSE_H_

#include <polyisa/simd/memory.h>
#include <polyisa/target.h>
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

// Elements of kSize bytes, in registers of kBytes.
template <size_t kSize, size_t kBytes>
struct Transposer {
  static constexpr size_t kSide = 16 / kSize, kColumns = kBytes / kSize;
  using Register = simd::Vec<uint32_t, kBytes / 4>;

  template <size_t kPart>
  POLYISA_INLINE static simd::Vec<uint32_t, kPart / 4> load_parts(const char* from,
                                                                  ptrdiff_t apart) {
    if constexpr (kPart == 16) {
      return simd::reinterpret<uint32_t>(simd::load<16>(reinterpret_cast<const uint8_t*>(from)));
    } else {
      return simd::join(load_parts<kPart / 2>(from, apart),
                        load_parts<kPart / 2>(from + ptrdiff_t{kPart / 32} * apart, apart));
    }
  }

  template <size_t kHalf>
  POLYISA_INLINE static Register zip(Register a, Register b) {
    using Lane = simd::UnsignedOfSize<kSize>;
    using simd::detail::as;
    return {as<uint32_t>(
        simd::detail::shuffle<Zipped<kSide, kColumns, kHalf>>(as<Lane>(a.raw), as<Lane>(b.raw)))};
  }

  template <size_t kRounds = kSide>
  POLYISA_INLINE static void zip_and_store(char* to, size_t pitch, const Register (&lines)[kSide]) {
    if constexpr (kRounds == 1) {
#pragma GCC unroll 16
      for (size_t i = 0; i < kSide; ++i) {
        simd::store(reinterpret_cast<uint8_t*>(to + i * pitch),
                    simd::reinterpret<uint8_t>(lines[i]));
      }
    } else {
      Register zipped[kSide];
#pragma GCC unroll 16
      for (size_t i = 0; i < kSide / 2; ++i) {
        zipped[2 * i] = zip<0>(lines[i], lines[i + kSide / 2]);
        zipped[2 * i + 1] = zip<1>(lines[i], lines[i + kSide / 2]);
      }
      zip_and_store<kRounds / 2>(to, pitch, zipped);
    }
  }

  // The last block each way overlaps the one before it. Rows shorter than 16 bytes repeat their
  // last column, and the next row overwrites the excess.
  static void run(char* to, const char* from, ptrdiff_t stride, size_t rows, size_t length) {
    if constexpr (kBytes > 16) {
      if (length < kColumns) return Transposer<kSize, 16>::run(to, from, stride, rows, length);
    }
    const size_t pitch = length * kSize, last_row = rows - kSide;
    const size_t last_column = length > kColumns ? length - kColumns : 0;
    for (size_t column = 0;; column += kColumns) {
      if (column > last_column) column = last_column;
      for (size_t row = 0;; row += kSide) {
        if (row > last_row) row = last_row;
        const char* source = from + static_cast<ptrdiff_t>(column) * stride + row * kSize;
        Register lines[kSide];
#pragma GCC unroll 16
        for (size_t i = 0; i < kSide; ++i) {
          const size_t line = kBytes > 16 || i < length ? i : length - 1;
          lines[i] = load_parts<kBytes>(source + static_cast<ptrdiff_t>(line) * stride,
                                        ptrdiff_t{kSide} * stride);
        }
        zip_and_store(to + row * pitch + column * kSize, pitch, lines);
        if (row == last_row) break;
      }
      if (column == last_column) break;
    }
  }
};

inline void transpose(char* to, const char* from, ptrdiff_t stride, size_t rows, size_t length,
                      size_t size) {
  constexpr size_t kBytes = simd::kLanes<uint8_t>;
  switch (size) {
    case 1:
      return Transposer<1, kBytes>::run(to, from, stride, rows, length);
    case 2:
      return Transposer<2, kBytes>::run(to, from, stride, rows, length);
    case 4:
      return Transposer<4, kBytes>::run(to, from, stride, rows, length);
    case 8:
      return Transposer<8, kBytes>::run(to, from, stride, rows, length);
    default:
      return Transposer<16, kBytes>::run(to, from, stride, rows, length);
  }
}

}  // namespace
}  // namespace polyisa::tensor
POLYISA_END_TARGET

#endif  // POLYISA_TENSOR_TRANSPOSE_H_
