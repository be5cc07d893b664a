#include <polyisa/testing/layout.h>

#include <algorithm>
#include <memory>

namespace polyisa::testing {

Layout element_layout(Type type) {
  const Type part = part_of(type);
  Layout layout{size_of(type), size_of(part), {{0, part, Meaning::kNumber}}};
  if (is_complex(type)) layout.fields.push_back({size_of(part), part, Meaning::kNumber});
  return layout;
}

Layout byte_layout(size_t size, size_t alignment) {
  Layout layout{size, alignment, {}};
  for (size_t i = 0; i < size; ++i) layout.fields.push_back({i, Type::kU8, Meaning::kByte});
  return layout;
}

Layout reflection::probe_layout(size_t size, size_t alignment, size_t count,
                                void (*initialise)(void*, Probe&)) {
  std::vector<unsigned char> storage(size + alignment);
  void* start = storage.data();
  size_t room = storage.size();
  auto* bytes = static_cast<unsigned char*>(std::align(alignment, size, start, room));

  Layout layout{size, alignment, {}};
  for (size_t i = 0; i < count; ++i) {
    Probe probe{i};
    std::fill_n(bytes, size, 0);
    initialise(bytes, probe);
    Field field = probe.field;
    while (field.offset < size && bytes[field.offset] == 0) ++field.offset;
    const size_t width = size_of(field.type);
    const auto filled = static_cast<size_t>(std::count(bytes, bytes + size, 0xff));
    if (field.meaning == Meaning::kFlag) {
      field.offset -= field.offset % width;
    } else if (filled < width) {
      return byte_layout(size, alignment);  // A bit-field.
    }
    layout.fields.push_back(field);
  }
  return layout;
}

}  // namespace polyisa::testing
