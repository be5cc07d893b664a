// Marks the code that is compiled for the current target.
//
// A generated source describes its target before it includes anything. Any other source gets the
// baseline. Include headers outside the region, and keep the code inside it in an unnamed
// namespace, so that the linker never takes one target's copy for another's.

#ifndef POLYISA_TARGET_H_
#define POLYISA_TARGET_H_

#ifndef POLYISA_TARGET_NAME
#define POLYISA_TARGET_NAME "baseline"
#define POLYISA_VECTOR_BYTES 16
#endif

#define POLYISA_PRAGMA_TEXT(text) _Pragma(#text)
#define POLYISA_PRAGMA(text) POLYISA_PRAGMA_TEXT(text)

#if !defined(POLYISA_TARGET_ATTRIBUTE)
#define POLYISA_BEGIN_TARGET
#define POLYISA_END_TARGET
#elif defined(__clang__)
// Clang would warn of a region that holds no function.
#define POLYISA_BEGIN_TARGET                                                             \
  POLYISA_PRAGMA(clang diagnostic push)                                                  \
  POLYISA_PRAGMA(clang diagnostic ignored "-Wpragma-clang-attribute")                    \
  POLYISA_PRAGMA(clang attribute push(__attribute__((target(POLYISA_TARGET_ATTRIBUTE))), \
                                      apply_to = function))                              \
  POLYISA_PRAGMA(clang diagnostic pop)
#define POLYISA_END_TARGET POLYISA_PRAGMA(clang attribute pop)
#else
#define POLYISA_BEGIN_TARGET \
  POLYISA_PRAGMA(GCC push_options) POLYISA_PRAGMA(GCC target(POLYISA_TARGET_ATTRIBUTE))
#define POLYISA_END_TARGET POLYISA_PRAGMA(GCC pop_options)
#endif

#endif  // POLYISA_TARGET_H_
