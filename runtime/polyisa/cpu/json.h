// Writes JSON into a buffer, or only measures it.

#ifndef POLYISA_CPU_JSON_H_
#define POLYISA_CPU_JSON_H_

#include <polyisa/cpu/explain.h>

namespace polyisa::cpu {
namespace {

struct Json {
  char* data;
  size_t capacity;
  size_t size;  // Goes on counting past the capacity.
};

inline void put(Json& json, char c) {
  if (json.size < json.capacity) json.data[json.size] = c;
  ++json.size;
}

struct Quoted {
  const char* string;
};

inline void print_one(Json& json, Quoted quoted) {
  put(json, '"');
  for (const char* c = quoted.string; *c != '\0'; ++c) {
    if (static_cast<unsigned char>(*c) < ' ') {
      print(json, *c < 16 ? "\\u000" : "\\u001");
      put(json, "0123456789abcdef"[*c & 15]);
      continue;
    }
    if (*c == '"' || *c == '\\') put(json, '\\');
    put(json, *c);
  }
  put(json, '"');
}

inline void print_one(Json& json, size_t number) {
  if (number >= 10) print_one(json, number / 10);
  put(json, static_cast<char>('0' + number % 10));
}

}  // namespace
}  // namespace polyisa::cpu

#endif  // POLYISA_CPU_JSON_H_
