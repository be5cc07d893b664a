# The module examples, against the same sources built with -march.

find_package(Eigen3 QUIET NO_MODULE)
find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
if(NOT Eigen3_FOUND OR NOT XSIMD_INCLUDE_DIR OR NOT XXHASH_INCLUDE_DIR)
  message(STATUS "The comparison of modules is left out: it needs Eigen, xsimd and xxHash")
  return()
endif()

set(examples "${PROJECT_SOURCE_DIR}/examples/modules")
if(NOT TARGET linalg)
  add_subdirectory("${examples}" examples EXCLUDE_FROM_ALL)
endif()

# A library of its own, bound to itself, or it would share the -march build's templates.
add_library(portable_linalg SHARED "${examples}/eigen/linalg.cc")
target_compile_definitions(portable_linalg PRIVATE multiply=portable_multiply)
target_link_libraries(portable_linalg PRIVATE Eigen3::Eigen)
target_link_options(portable_linalg PRIVATE LINKER:-Bsymbolic)

polyisa_add_comparison(compare_modules
  SOURCES compare_modules.cc
  NATIVE_SOURCES
    "${examples}/eigen/linalg.cc" "${examples}/xxhash/checksum.c" "${examples}/xsimd/gravity.cc"
  LIBRARIES linalg checksum gravity portable_linalg Eigen3::Eigen)
target_include_directories(compare_modules_settings SYSTEM
  INTERFACE "${XSIMD_INCLUDE_DIR}" "${XXHASH_INCLUDE_DIR}")
# A compiler that is older than the CPU guesses its tuning, and may make the peer far slower.
target_compile_options(compare_modules_native PRIVATE -mtune=generic)
