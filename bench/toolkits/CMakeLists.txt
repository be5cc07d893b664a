find_package(hwy 1.1 QUIET)
if(NOT hwy_FOUND OR NOT _POLYISA_ARCHITECTURE STREQUAL "x86_64" OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  message(STATUS "Left out the comparison of toolkits, which needs Highway, GCC and x86-64")
  return()
endif()

add_subdirectory(libraries)
polyisa_add_comparison(toolkits SOURCES toolkits.cc NATIVE_SOURCES ../elementwise/limit.cc
  LIBRARIES toolkit_polyisa toolkit_highway toolkit_clones toolkit_capped_clones)
