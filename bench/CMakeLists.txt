find_package(benchmark REQUIRED)

add_library(bench_harness STATIC harness/compare.cc)
target_include_directories(bench_harness PUBLIC .)
target_link_libraries(bench_harness PUBLIC benchmark::benchmark)

add_custom_target(comparisons)

# polyisa_add_comparison(<name> SOURCES <file>... [NATIVE_SOURCES <file>...] [LIBRARIES <target>...])
#
# Makes bench/native/<name>, whose NATIVE_SOURCES are peers built for this very CPU, and on x86-64
# bench/avx2/<name>, where they stop at AVX2. Both link the interface library <name>_settings.
function(polyisa_add_comparison name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;NATIVE_SOURCES;LIBRARIES")
  add_library(${name}_settings INTERFACE)
  target_link_libraries(${name}_settings INTERFACE bench_harness ${arg_LIBRARIES})
  add_library(${name}_common OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_common PUBLIC ${name}_settings)

  set(levels native)
  set(native_flags -march=native)
  if(_POLYISA_ARCHITECTURE STREQUAL "x86_64")
    list(APPEND levels avx2)
    list(APPEND native_flags -mprefer-vector-width=512)
    set(avx2_flags -march=x86-64-v3)
  endif()
  foreach(level IN LISTS levels)
    add_executable(${name}_${level} ${arg_NATIVE_SOURCES})
    target_link_libraries(${name}_${level} PRIVATE ${name}_common)
    target_compile_options(${name}_${level} PRIVATE -O3 ${${level}_flags})
    set_target_properties(${name}_${level} PROPERTIES
      OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench/${level}")
    add_dependencies(comparisons ${name}_${level})
  endforeach()
endfunction()

polyisa_add_subdirectories()
