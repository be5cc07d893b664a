// A functor's loop over rows, for the current target.

#ifndef POLYISA_TENSOR_ROWS_H_
#define POLYISA_TENSOR_ROWS_H_

#include <polyisa/simd/map.h>
#include <polyisa/target.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>

POLYISA_BEGIN_TARGET
namespace polyisa::tensor {
namespace {

// An input that is an array or a splat, without a branch: a splat is one vector, read over and
// over.
template <class T>
struct Either {
  const T* data;
  size_t index_mask;
};

// simd::map finds these two by their argument.
template <size_t N, class T>
POLYISA_INLINE simd::Vec<T, N> fetch(Either<T> input, size_t at) {
  return simd::load<N>(input.data + (at & input.index_mask));
}

template <size_t N, class T>
POLYISA_INLINE simd::Vec<T, N> fetch_first(Either<T> input, size_t at, size_t count) {
  return simd::load_first<N>(input.data + (at & input.index_mask), count);
}

// A set of splats has a bit for each input that is one. With this, each row looks for itself.
constexpr unsigned kAnySplats = ~0u;

// An operand's type, and the index of its strip.
template <class T, size_t I>
struct At {
  POLYISA_INLINE static T* array(const Strip* strips) {
    return reinterpret_cast<T*>(strips[I].data);
  }

  POLYISA_INLINE static T value(const Strip* strips) {
    T first;
    __builtin_memcpy(static_cast<void*>(&first), strips[I].data, sizeof first);
    return first;
  }

  template <size_t N, unsigned kSplats>
  POLYISA_INLINE static auto input(const Strip* strips, void* spare) {
    if constexpr (kSplats == kAnySplats) {
      if (!strips[I].splat) return Either<T>{array(strips), ~size_t{0}};
      simd::store(static_cast<T*>(spare), simd::broadcast<N>(value(strips)));
      return Either<T>{static_cast<T*>(spare), 0};
    } else if constexpr ((kSplats >> I & 1) != 0) {
      return value(strips);
    } else {
      return static_cast<const T*>(array(strips));
    }
  }
};

template <class... Operands>
struct List {};

template <class Functor, class Inputs, class Scalars, class Outputs>
class Rows;

template <class Functor, class... In, size_t... I, class... Scalars, class... Outputs>
class Rows<Functor, List<At<In, I>...>, List<Scalars...>, List<Outputs...>> {
 public:
  static constexpr Variant variant(const Movers& movers) { return {run, kLanes, &movers}; }

 private:
  static constexpr size_t kLanes = Functor::kLanes;
  static constexpr size_t kCount = sizeof...(In) + sizeof...(Scalars) + sizeof...(Outputs);
  static constexpr size_t kSpareBytes = kLanes * 16 < 64 ? 64 : kLanes * 16;

  // Keeping a splat in a register takes a loop for each case. That pays only where loads are
  // the bottleneck, and there are few cases.
  static void run(const Strip* strips, size_t rows, size_t length) {
    if constexpr (sizeof...(In) < 2) {
      loop<0>(strips, rows, length);
    } else if constexpr (sizeof...(In) > 2 || Functor::kIsHeavy) {
      loop<kAnySplats>(strips, rows, length);
    } else if (strips[0].splat) {
      loop<1>(strips, rows, length);
    } else if (strips[1].splat) {
      loop<2>(strips, rows, length);
    } else {
      loop<0>(strips, rows, length);
    }
  }

  template <unsigned kSplats>
  POLYISA_INLINE static void loop(const Strip* first, size_t rows, size_t length) {
    // A copy that no store can change. Wider loads than the caller's stores would wait for them.
    Strip strips[kCount];
    for (size_t i = 0; i < kCount; ++i) {
      strips[i] = {first[i].data, first[i].row_stride, first[i].splat};
      __asm__("" : "+r"(strips[i].data));
    }
    // Aligned by hand, since MinGW cannot align the stack.
    char memory[(sizeof...(In) + 1) * kSpareBytes];
    [[maybe_unused]] char* spare = memory + -reinterpret_cast<uintptr_t>(memory) % 64;
    do {
      simd::map<Functor>(
          length, simd::tuple(Outputs::array(strips)...),
          At<In, I>::template input<kLanes, kSplats>(strips, spare + I * kSpareBytes)...,
          Scalars::value(strips)...);
      for (size_t i = 0; i < kCount; ++i) strips[i].data += strips[i].row_stride;
    } while (--rows > 0);
  }
};

}  // namespace
}  // namespace polyisa::tensor
POLYISA_END_TARGET

#endif  // POLYISA_TENSOR_ROWS_H_
