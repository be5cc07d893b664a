#include "limit.h"

#include <cstdint>
#include <cstring>
#include <map>
#include <type_traits>
#include <utility>

#include "harness/register.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace {

using bench::aligned;
using bench::kRegisterBytes;
using bench::Register;

template <class Piece>
void move_piece(const void* a, const void* b, void* out, size_t at) {
  Piece x, y;
  std::memcpy(&x, static_cast<const char*>(a) + at, sizeof(x));
  std::memcpy(&y, static_cast<const char*>(b) + at, sizeof(y));
  x ^= y;
  std::memcpy(static_cast<char*>(out) + at, &x, sizeof(x));
}

// The last piece overlaps the one before.
template <class Piece, size_t Leading>
__attribute__((aligned(64))) void move_pieces(const void* a, const void* b, void* out,
                                              size_t bytes) {
#pragma GCC unroll 64
  for (size_t i = 0; i != Leading; ++i) move_piece<Piece>(a, b, out, i * sizeof(Piece));
  move_piece<Piece>(a, b, out, bytes - sizeof(Piece));
}

using Bytes16 = long long __attribute__((vector_size(16)));
using Bytes32 = long long __attribute__((vector_size(32)));

// For less than a register: two of the largest pieces that fit.
Kernel narrow_mover(size_t bytes) {
  if (bytes >= 32) return move_pieces<Bytes32, 1>;
  if (bytes >= 16) return move_pieces<Bytes16, 1>;
  if (bytes >= 8) return move_pieces<uint64_t, 1>;
  return bytes >= 4 ? move_pieces<uint32_t, 1> : do_nothing;
}

template <size_t... Leading>
Kernel mover_with(size_t leading, std::index_sequence<Leading...>) {
  static constexpr Kernel kMovers[] = {move_pieces<Register, Leading>...};
  return kMovers[leading];
}

// It leaves out pieces of less than 4 bytes.
template <size_t Bytes>
__attribute__((always_inline)) inline void move_part(const void* a, const void* b, void* out,
                                                     size_t bytes) {
#ifdef __AVX512BW__
  const __mmask64 mask = _bzhi_u64(~0ull, static_cast<unsigned>(bytes));
  _mm512_mask_storeu_epi8(out, mask,
                          _mm512_maskz_loadu_epi8(mask, a) ^ _mm512_maskz_loadu_epi8(mask, b));
#else
  using Piece =
      std::conditional_t<Bytes == 16, Bytes16, std::conditional_t<Bytes == 8, uint64_t, uint32_t>>;
  if (__builtin_expect(bytes >= Bytes, true)) {
    move_piece<Piece>(a, b, out, 0);
    move_piece<Piece>(a, b, out, bytes - Bytes);
  } else if constexpr (Bytes > 4) {
    move_part<Bytes / 2>(a, b, out, bytes);
  }
#endif
}

template <size_t Copy>
__attribute__((aligned(64), noinline)) void move_any(const void* a, const void* b, void* out,
                                                     size_t bytes) {
  constexpr size_t kStep = kRegisterBytes;
  asm("" : : "i"(Copy));  // Or the compiler would merge the copies.
  if (bytes < kStep) return move_part<kStep / 2>(a, b, out, bytes);
  move_piece<Register>(a, b, out, 0);
  move_piece<Register>(a, b, out, bytes - kStep);
  size_t at = kStep;
  if (bytes > 3 * kStep) {
#pragma GCC unroll 1
    do {
      move_piece<Register>(a, b, out, at);
      move_piece<Register>(a, b, out, at + kStep);
      at += 2 * kStep;
      asm("" : "+r"(at));  // Or the compiler works it out again after the loop.
    } while (at < bytes - 2 * kStep);
  }
  if (at < bytes - kStep) move_piece<Register>(a, b, out, at);
}

template <size_t... Copy>
Kernel copy_of_mover(size_t copy, std::index_sequence<Copy...>) {
  static constexpr Kernel kCopies[] = {move_any<Copy>...};
  return kCopies[copy % sizeof...(Copy)];
}

template <bool Stream>
void combine(const void* a, const void* b, void* out, size_t bytes) {
  const auto* x = aligned<Register>(a);
  const auto* y = aligned<Register>(b);
  auto* to = aligned<Register>(out);
#pragma GCC unroll 4
  for (size_t i = 0; i < bytes / kRegisterBytes; ++i) bench::put<Stream>(to + i, x[i] ^ y[i]);
}

#if defined(__AVX2__) && defined(__F16C__)
using Halves = long long __attribute__((vector_size(kRegisterBytes / 2)));

// A product, because the conversions leave the multipliers idle.
void through_floats(Halves a, Halves b, Halves& to) {
#ifdef __AVX512F__
  const auto product = _mm512_cvtph_ps(a) * _mm512_cvtph_ps(b);
#else
  const auto product = _mm256_cvtph_ps(a) * _mm256_cvtph_ps(b);
#endif
  // The intrinsic may convert straight to memory, which is slower.
  asm("vcvtps2ph $0, %1, %0" : "=v"(to) : "v"(product));
}

void convert_halves(const void* a, const void* b, void* out, size_t bytes) {
  const auto* x = aligned<Halves>(a);
  const auto* y = aligned<Halves>(b);
  auto* to = aligned<Halves>(out);
#pragma GCC unroll 4
  for (size_t i = 0; i < bytes / sizeof(Halves); ++i) through_floats(x[i], y[i], to[i]);
}
#else
constexpr Kernel convert_halves = nullptr;
#endif

}  // namespace

const Kernel kConvertHalves = convert_halves;

void do_nothing(const void*, const void*, void*, size_t) {}

Kernel straight_line_moves(size_t bytes) {
  if (bytes < kRegisterBytes) return narrow_mover(bytes);
  return mover_with((bytes - 1) / kRegisterBytes,
                    std::make_index_sequence<1024 / kRegisterBytes>{});
}

Kernel branching_moves(const std::string& function) {
  static std::map<std::string, size_t> copies;
  const size_t copy = copies.emplace(function, copies.size()).first->second;
  return copy_of_mover(copy, std::make_index_sequence<32>{});
}

void move_bytes(const void* a, const void* b, void* out, size_t bytes) {
  combine<false>(a, b, out, bytes);
}

void stream_bytes(const void* a, const void* b, void* out, size_t bytes) {
  combine<true>(a, b, out, bytes);
#ifdef __x86_64__
  _mm_sfence();
#endif
}
