// Finds the numbers inside an argument's type, so that the floats of a struct are made and
// compared as floats, and its padding is left alone.

#ifndef POLYISA_TESTING_LAYOUT_H_
#define POLYISA_TESTING_LAYOUT_H_

#include <polyisa/testing/type.h>

#include <cstring>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

namespace polyisa::testing {

enum class Meaning : unsigned char {
  kNumber,
  kFlag,  // A bool or an enum: only 0 and 1 are taken to be valid.
  kPointer,
  kByte,        // Part of something that could not be looked into.
  kLongDouble,  // Its format and padding differ between platforms.
};

struct Field {
  size_t offset;
  Type type;
  Meaning meaning;
};

struct Layout {
  size_t size;
  size_t alignment;
  std::vector<Field> fields;
};

Layout element_layout(Type type);
Layout byte_layout(size_t size, size_t alignment);

namespace reflection {

constexpr size_t kMostFields = 4096;

template <class T>
constexpr bool kIsField = std::is_scalar_v<T> && (sizeof(T) <= 8 || std::is_floating_point_v<T>);

template <class T>
constexpr Field field_of() {
  constexpr int kWidth = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
  constexpr auto kUnsigned = static_cast<Type>(static_cast<int>(Type::kU8) + kWidth);
  if (std::is_same_v<T, float>) return {0, Type::kF32, Meaning::kNumber};
  if (std::is_same_v<T, double>) return {0, Type::kF64, Meaning::kNumber};
  if (std::is_same_v<T, long double>) return {0, kUnsigned, Meaning::kLongDouble};
  if (std::is_same_v<T, bool> || std::is_enum_v<T>) return {0, kUnsigned, Meaning::kFlag};
  if (std::is_pointer_v<T>) return {0, kUnsigned, Meaning::kPointer};
  return {0, std::is_signed_v<T> ? static_cast<Type>(kWidth) : kUnsigned, Meaning::kNumber};
}

// Initialises any field. As it converts to nothing but scalars, brace elision leads it through
// nested structs and arrays. It gives zero to every field but the marked one.
struct Probe {
  size_t marked = 0;
  size_t seen = 0;
  Field field{};

  template <class T, std::enable_if_t<kIsField<T>, int> = 0>
  operator T() {
    T value{};
    if (seen++ != marked) return value;
    field = field_of<T>();
    if constexpr (field_of<T>().meaning == Meaning::kFlag) {
      value = static_cast<T>(1);
    } else {
      std::memset(&value, 0xff, sizeof value);
    }
    return value;
  }
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wconversion"

template <class T, size_t... kIndex>
auto takes(std::index_sequence<kIndex...>)
    -> decltype(T{(void(kIndex), std::declval<Probe&>())...}, std::true_type{});
template <class T>
std::false_type takes(...);

template <class T, size_t... kIndex>
void initialise(void* storage, Probe& probe) {
  new (storage) T{(void(kIndex), probe)...};
}

#pragma GCC diagnostic pop

template <class T, size_t kLeast, size_t kMost>
constexpr size_t count_fields() {
  constexpr size_t kMiddle = (kLeast + kMost + 1) / 2;
  if constexpr (kLeast == kMost) {
    return kLeast;
  } else if constexpr (decltype(takes<T>(std::make_index_sequence<kMiddle>()))::value) {
    return count_fields<T, kMiddle, kMost>();
  } else {
    return count_fields<T, kLeast, kMiddle - 1>();
  }
}

// Marks each field in turn, and sees which bytes change.
Layout probe_layout(size_t size, size_t alignment, size_t count, void (*initialise)(void*, Probe&));

template <class T, size_t... kIndex>
Layout aggregate_layout(std::index_sequence<kIndex...>) {
  return probe_layout(sizeof(T), alignof(T), sizeof...(kIndex), initialise<T, kIndex...>);
}

}  // namespace reflection

template <Type kType>
Layout element() {
  return element_layout(kType);
}

template <class T>
Layout layout_of() {
  using namespace reflection;
  if constexpr (std::is_void_v<T>) {
    return byte_layout(1, 1);
  } else if constexpr (kIsField<T>) {
    return {sizeof(T), alignof(T), {field_of<T>()}};
  } else if constexpr (std::is_aggregate_v<T> && std::is_class_v<T>) {
    constexpr size_t kCount = count_fields < T, 0,
                     sizeof(T) < kMostFields ? sizeof(T) : kMostFields > ();
    if constexpr (kCount == 0 || kCount == kMostFields) {
      return byte_layout(sizeof(T), alignof(T));
    } else {
      return aggregate_layout<T>(std::make_index_sequence<kCount>());
    }
  } else {
    return byte_layout(sizeof(T), alignof(T));
  }
}

// The result of a function that returns none.
inline Layout nothing() { return byte_layout(0, 1); }

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_LAYOUT_H_
