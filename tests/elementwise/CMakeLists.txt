add_executable(elementwise_test elementwise_test.cc ../../runtime/polyisa/testing/arena.cc)
target_include_directories(elementwise_test PRIVATE .. ../../runtime)
target_link_libraries(elementwise_test PRIVATE polyisa::polyops GTest::gtest_main)
add_test(NAME elementwise COMMAND elementwise_test)
