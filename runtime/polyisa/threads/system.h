// The few things that the pool needs from the operating system, under one set of names.

#ifndef POLYISA_THREADS_SYSTEM_H_
#define POLYISA_THREADS_SYSTEM_H_

#ifdef _WIN32
#include <polyisa/threads/win32.h>
#else
#include <polyisa/threads/posix.h>
#endif

#endif  // POLYISA_THREADS_SYSTEM_H_
