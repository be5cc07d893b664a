cmake_minimum_required(VERSION 3.21)
project(gravity LANGUAGES CXX)

if(NOT COMMAND polyisa_add_library)
  find_package(polyisa REQUIRED)
endif()
find_package(xsimd REQUIRED)

polyisa_add_library(gravity SPEC kernels.yaml SHARED)
target_link_libraries(gravity PRIVATE xsimd)

add_executable(gravity_app main.cc)
target_link_libraries(gravity_app PRIVATE gravity)
