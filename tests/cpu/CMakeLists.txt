find_path(CPUINFO_INCLUDE_DIR cpuinfo.h)
find_library(CPUINFO_LIBRARY cpuinfo)
if(NOT CPUINFO_INCLUDE_DIR OR NOT CPUINFO_LIBRARY OR CMAKE_CROSSCOMPILING
   OR CMAKE_DISABLE_FIND_PACKAGE_cpuinfo)
  message(STATUS "Left out the tests that take a second opinion from cpuinfo")
  return()
endif()

add_executable(cpuinfo_test cpuinfo_test.cc)
target_include_directories(cpuinfo_test PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
target_include_directories(cpuinfo_test SYSTEM PRIVATE "${CPUINFO_INCLUDE_DIR}")
target_link_libraries(cpuinfo_test PRIVATE polyisa::polyops GTest::gtest_main "${CPUINFO_LIBRARY}")
gtest_discover_tests(cpuinfo_test DISCOVERY_MODE PRE_TEST)
