// What the vector layer knows about element types and the target's registers.

#ifndef POLYISA_SIMD_TRAITS_H_
#define POLYISA_SIMD_TRAITS_H_

#include <polyisa/element.h>
#include <polyisa/simd/instruction.h>

#include <type_traits>

namespace polyisa::simd {
namespace {

template <class T>
constexpr bool kIsHalf = std::is_same_v<T, f16> || std::is_same_v<T, bf16>;
template <class T>
constexpr bool kIsComplex = std::is_same_v<T, c64> || std::is_same_v<T, c128>;
template <class T>
constexpr bool kIsInteger = std::is_integral_v<T>;
template <class T>
constexpr bool kIsSigned = kIsInteger<T>&& std::is_signed_v<T>;
template <class T>
constexpr bool kIsFloat = std::is_floating_point_v<T>;

template <size_t Bytes>
using UnsignedOfSize =
    std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, uint8_t, uint16_t>,
                       std::conditional_t<Bytes == 4, uint32_t, uint64_t>>;
template <size_t Bytes>
using SignedOfSize = std::make_signed_t<UnsignedOfSize<Bytes>>;

template <class T>
using Unsigned = UnsignedOfSize<sizeof(T)>;
template <class T>
using Signed = SignedOfSize<sizeof(T)>;

// The integers of twice and half the size, with T's sign.
template <class T>
using Wider =
    std::conditional_t<kIsSigned<T>, SignedOfSize<sizeof(T) * 2>, UnsignedOfSize<sizeof(T) * 2>>;
template <class T>
using Narrower =
    std::conditional_t<kIsSigned<T>, SignedOfSize<sizeof(T) / 2>, UnsignedOfSize<sizeof(T) / 2>>;

template <class T>
constexpr unsigned kBits = 8 * sizeof(T);
template <class T>
constexpr T kHighest = static_cast<T>(~uint64_t{0} >> (64 - kBits<T> + kIsSigned<T>));
template <class T>
constexpr T kLowest = static_cast<T>(~kHighest<T>);

namespace detail {

template <class T>
struct LaneOf {
  using type = std::conditional_t<kIsHalf<T>, uint16_t, T>;
};
template <class Real>
struct LaneOf<Complex<Real>> {
  using type = Real;
};

template <class T, size_t Bytes>
struct RawOf {
  typedef T type __attribute__((vector_size(Bytes)));
};

template <class T>
struct Itself {
  using type = T;
};

// As std::index_sequence, whose header is slow to parse for the smallest units.
template <size_t... I>
struct Indices {};
template <size_t N, size_t... I>
struct Counting : Counting<N - 1, N - 1, I...> {};
template <size_t... I>
struct Counting<0, I...> : Itself<Indices<I...>> {};
template <size_t N>
using IndicesBelow = typename Counting<N>::type;

}  // namespace detail

// What a register holds of T: the bits of a 16-bit float, or the parts of a complex number.
template <class T>
using Lane = typename detail::LaneOf<T>::type;

// The compiler's own vector.
template <class T, size_t Bytes>
using Raw = typename detail::RawOf<T, Bytes>::type;

// A parameter that takes its type from the others, so that `v * 2` works on floats.
template <class T>
using Scalar = typename detail::Itself<T>::type;

template <class T>
#if POLYISA_SIMD_AVX512
constexpr size_t kRegisterBytes = 64;
#elif POLYISA_HAS_AVX2
constexpr size_t kRegisterBytes = 32;
#elif POLYISA_HAS_AVX
constexpr size_t kRegisterBytes = kIsFloat<Lane<T>> ? 32 : 16;
#else
constexpr size_t kRegisterBytes = 16;
#endif

template <class T>
constexpr size_t kLanes = kRegisterBytes<T> / sizeof(T);

template <class T, size_t N>
constexpr bool kIsSplit = (N > kLanes<T>);

}  // namespace
}  // namespace polyisa::simd

#endif  // POLYISA_SIMD_TRAITS_H_
