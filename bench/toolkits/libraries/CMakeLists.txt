# The same library in each toolkit. It also builds alone, so that its builds can be timed.
cmake_minimum_required(VERSION 3.21)
project(toolkits LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
include(../../../cmake/Polyisa.cmake)

polyisa_add_library(toolkit_polyisa SPEC kernels.yaml SHARED)

add_library(toolkit_highway SHARED highway.cc)
find_package(hwy REQUIRED)
target_link_libraries(toolkit_highway PUBLIC hwy::hwy)
target_include_directories(toolkit_highway PRIVATE .)
target_compile_options(toolkit_highway PRIVATE -O3 -fvisibility=hidden)

foreach(name clones capped_clones)
  add_library(toolkit_${name} SHARED clones.cc)
  target_compile_options(toolkit_${name} PRIVATE -O3 -mprefer-vector-width=512)
endforeach()
target_compile_definitions(toolkit_capped_clones PRIVATE CAPPED_TO_AVX2)
