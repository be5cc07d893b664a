// Writes to stderr without stdio, which a resolver cannot use.

#ifndef POLYISA_CPU_ERROR_LINE_H_
#define POLYISA_CPU_ERROR_LINE_H_

#include <polyisa/cpu/early.h>

#if POLYISA_USES_IFUNC
#include <sys/syscall.h>
#elif defined(_WIN32)
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace polyisa::cpu {
namespace {

#if POLYISA_USES_IFUNC

POLYISA_EARLY inline void write_error(const char* data, size_t size) {
#ifdef __x86_64__
  long number = SYS_write;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(2), "S"(data), "d"(size)
                   : "rcx", "r11", "memory");
#else
  register long descriptor __asm__("x0") = 2;
  register const char* bytes __asm__("x1") = data;
  register size_t count __asm__("x2") = size;
  register long number __asm__("x8") = SYS_write;
  __asm__ volatile("svc 0" : "+r"(descriptor) : "r"(bytes), "r"(count), "r"(number) : "memory");
#endif
}

#elif defined(_WIN32)

inline void write_error(const char* data, size_t size) {
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), data, static_cast<DWORD>(size), &written, nullptr);
}

#else

POLYISA_EARLY inline void write_error(const char* data, size_t size) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, data, size);
}

#endif

// Gathers a line, so that it reaches stderr in one piece.
struct ErrorLine {
  size_t size;
  char data[1024];
};

POLYISA_EARLY inline void put(ErrorLine& line, char c) {
  line.data[line.size++] = c;
  if (c == '\n' || line.size == sizeof line.data) {
    write_error(line.data, line.size);
    line.size = 0;
  }
}

}  // namespace
}  // namespace polyisa::cpu

#endif  // POLYISA_CPU_ERROR_LINE_H_
