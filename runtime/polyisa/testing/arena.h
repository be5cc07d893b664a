// Memory for one array, between pages that fault when touched.

#ifndef POLYISA_TESTING_ARENA_H_
#define POLYISA_TESTING_ARENA_H_

#include <polyisa/testing/arguments.h>

#include <cstddef>
#include <optional>

namespace polyisa::testing {

class Arena {
 public:
  static constexpr size_t kAgainstEnd = SIZE_MAX;

  Arena() = default;
  Arena(const Arena&) = delete;
  ~Arena() { release(); }

  // Copies an array to `offset` bytes after the first guard, and marks the bytes on either side.
  void place(const Bytes& array, size_t offset);

  unsigned char* data() const { return data_; }
  size_t size() const { return size_; }

  // These two count in bytes from the array's start.
  std::optional<ptrdiff_t> locate(const void* address) const;
  std::optional<ptrdiff_t> find_overwritten_mark() const;

 private:
  void reserve(size_t capacity);
  void release();
  size_t marked_before() const;
  size_t marked_after() const;

  unsigned char* start_ = nullptr;
  size_t capacity_ = 0;
  unsigned char* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_ARENA_H_
