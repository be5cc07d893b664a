find_package(hwy 1.1 QUIET)
find_library(SLEEF_LIBRARY sleef)
find_library(MVEC_LIBRARY mvec)
if(NOT hwy_FOUND OR NOT SLEEF_LIBRARY OR NOT MVEC_LIBRARY OR NOT _POLYISA_ARCHITECTURE STREQUAL "x86_64")
  message(STATUS "bench/math is left out: it needs Highway, SLEEF, libmvec and x86-64")
  return()
endif()

polyisa_add_library(functions SPEC kernels.yaml SHARED)
polyisa_add_comparison(compare_math SOURCES main.cc NATIVE_SOURCES peers.cc
  LIBRARIES functions hwy::hwy "${SLEEF_LIBRARY}" "${MVEC_LIBRARY}")
