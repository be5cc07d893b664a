_polyisa_find_googletest(polyops)
# In a cross build GoogleTest comes from its sources, and the generated tests need no main of it.
if(NOT TARGET GTest::gtest_main)
  add_library(googletest_main STATIC "${POLYISA_GOOGLETEST_DIR}/googletest/src/gtest_main.cc")
  target_link_libraries(googletest_main PUBLIC GTest::gtest)
  add_library(GTest::gtest_main ALIAS googletest_main)
endif()
include(GoogleTest)
# Windows looks for a DLL beside the program.
if(WIN32)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/kernels")
endif()

polyisa_add_subdirectories()
